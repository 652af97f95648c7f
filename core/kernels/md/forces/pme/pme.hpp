#pragma once

// Smooth particle-mesh Ewald (Essmann et al., J. Chem. Phys. 103, 8577): charges are spread on a
// grid, Poisson's equation is solved in Fourier space, and forces are gathered from the potential.

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "roil/device/fft/fft.hpp"
#include "roil/md/forces/force.hpp"
#include "roil/md/forces/pme/parameters.hpp"
#include "roil/md/state/force_task.hpp"

namespace roil::md {

/// What spreading and gathering work on.
template <class Real>
struct MeshTask {
  AtomsView<Real> atoms;
  const Cell<Real>* cell;
  Vec3<int> size;
  int order;
  Real largest_charge;
  Real* charge_grid;
  const Real* potential_grid;
  /// If not zero, the GPU rounds what it adds to the grid to multiples of this, as for the forces.
  Real quantum;
  Clock* clock;
  int offset;

  ROIL_HD Real capacity() const { return exact_range(quantum); }
};

/// Spreading and gathering are hot, and are written once for each back end.
template <class Real>
struct CpuMesh {
  static void spread(Stream& stream, const MeshTask<Real>& task);
  static void gather(Stream& stream, const MeshTask<Real>& task);
};

template <class Real>
struct GpuMesh {
  static void spread(Stream& stream, const MeshTask<Real>& task);
  static void gather(Stream& stream, const MeshTask<Real>& task);
};

/// Calls `work` with one of `pme_orders` as a constant.
template <std::size_t Index = 0, class Work>
void with_order(int order, Work work) {
  if constexpr (Index < pme_orders.size()) {
    if (order == pme_orders[Index]) return work(std::integral_constant<int, pme_orders[Index]>{});
    with_order<Index + 1>(order, work);
  }
}

/// The reciprocal-space part of the Coulomb sum, under conducting boundaries. Its energy
/// includes the self term, and the uniform background that neutralises a net charge.
template <class Real>
class Pme final : public Force {
 public:
  /// The transforms are planned for `stream`, so steps must use that stream too.
  Pme(Stream& stream, const std::vector<double>& charges, const PmeParameters& parameters,
      bool fixed_point);

  static std::size_t bytes(const PmeParameters& parameters) {
    const auto& grid = parameters.grid;
    return 4 * sizeof(Real) * grid[0] * grid[1] * (grid[2] + 1);
  }

  std::vector<std::string> energy_terms() const override { return term::names_of({term::coulomb}); }
  void add_forces(const ForceStep& step) override;
  /// The potential that the last evaluation found at the grid points.
  const Real* potential_grid() const { return potential_grid_.data(); }

 private:
  template <class Mesh>
  void run(const ForceTask<Real>& task);
  /// Fills the potential grid, and clears the charge grid.
  void solve(const ForceTask<Real>& task);

  Stream& stream_;
  PmeParameters parameters_;
  Vec3<int> size_;
  double net_charge_ = 0, self_energy_ = 0, largest_charge_ = 0, quantum_ = 0;
  Buffer<Real> deconvolution_;
  Buffer<Real> charge_grid_, potential_grid_;
  Buffer<Complex<Real>> spectrum_;
  std::unique_ptr<RealFft<Real>> fft_;
};

}  // namespace roil::md
