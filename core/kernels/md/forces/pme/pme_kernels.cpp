#include <algorithm>
#include <cassert>
#include <limits>
#include <numbers>

#include "roil/md/forces/pme/pme.hpp"
#include "roil/md/forces/pme/small_grid.hpp"

namespace roil::md {
namespace {

using std::numbers::pi;

/// One over the splines' power at each wave number, summed with that of its aliases. Unlike the
/// interpolating factors of Essmann et al., these leave the mean energy unbiased.
template <class Real>
std::vector<Real> deconvolution(const PmeParameters& parameters) {
  std::vector<Real> factors;
  for (const int size : parameters.grid) {
    factors.push_back(1);
    for (int m = 1; m < size; ++m) {
      double power = 0;
      for (int alias = -40; alias < 40; ++alias) {
        const double angle = pi * (static_cast<double>(m) / size + alias);
        power += std::pow(std::sin(angle) / angle, 2 * parameters.order);
      }
      factors.push_back(1 / power);
    }
  }
  return factors;
}

/// Turns the spectrum of the charges into that of the potential, and clears the charge grid.
template <class Real>
struct SolvePoisson {
  Influence<Real> influence;
  /// That of the wave number zero, times the volume.
  double uniform_energy;
  double self_energy;
  Complex<Real>* spectrum;
  Real* charge_grid;

  template <bool Summing>
  ROIL_INLINE void apply(int index, PotentialSums& sums) const {
    const Vec3<int> size = influence.size;
    const unsigned depth = size.z / 2 + 1;
    const unsigned row = index / depth;
    const int z = index - row * depth, x = row / size.y, y = row - x * size.y;
    const Complex<Real> value = spectrum[index];
    if (2 * z < size.z) {
      reinterpret_cast<Complex<Real>*>(charge_grid)[index - row] = {};
    }
    if (index == 0) {
      const double background = uniform_energy * influence.inverse_volume();
      add_energy(background + self_energy, sums);
      sums.virial.add_diagonal(background);
      spectrum[0] = {};
      return;
    }

    const Real green = influence({x, y, z});
    spectrum[index] = {value.real * green, value.imaginary * green};

    // The real transform stores half of the spectrum, so most waves stand for their conjugates too.
    const Real share = z == 0 || 2 * z == size.z ? 0.5 : 1;
    const Real power = share * (square(value.real) + square(value.imaginary));
    add_energy(green * power, sums);
    sums.virial.add_diagonal(green * power);
    const Vec3<Real> m = influence.wave_vector({x, y, z});
    sums.virial.add_outer(m, m * (2 * power * influence.slope({x, y, z}, green)));
  }

  ROIL_INLINE void add_energy(double energy, PotentialSums& sums) const {
    const bool is_dispersion = influence.dispersion_scale > 0;
    sums.energy[term::lj] += is_dispersion ? energy : 0;
    sums.energy[term::coulomb] += is_dispersion ? 0 : energy;
  }
};

template <class Real>
struct PadCell {
  const Cell<Real>* cell;
  Cell<Real>* padded;
  Real padding;

  ROIL_HD void operator()(int axis) const {
    padded->reciprocal[axis] = cell->reciprocal[axis] / (axis == 2 ? padding : 1);
  }
};

}  // namespace

template <class Real>
Pme<Real>::Pme(Stream& stream, const Species& species, const PmeParameters& parameters,
               bool fixed_point)
    : stream_(stream),
      parameters_(parameters),
      size_{parameters.grid[0], parameters.grid[1], parameters.grid[2]},
      deconvolution_(stream, deconvolution<Real>(parameters)),
      charge_grid_(stream, size_.x * size_.y * size_.z),
      potential_grid_(stream, charge_grid_.size()),
      spectrum_(stream, size_.x * size_.y * (size_.z / 2 + 1)),
      fft_(RealFft<Real>::create(stream, parameters.grid)) {
  assert(size_.z % 4 == 0);
  const double splitting = parameters.splitting;
  const bool is_dispersion = parameters.is_dispersion;
  const std::vector<double> charges = is_dispersion ? species.mesh_weights_by_id() : species.charge;
  double net_charge = 0, squares = 0;
  for (const double charge : charges) {
    net_charge += charge;
    squares += square(charge);
    largest_charge_ = std::max(largest_charge_, std::abs(charge));
  }
  if (is_dispersion) {
    self_energy_ = squares * std::pow(splitting, 6) / 12;
    uniform_energy_ =
        square(net_charge) * std::pow(splitting, 3) * DispersionTransform<double>(0).value / 2;
    weight_of_type_ = {stream,
                       std::vector<Real>(species.mesh_weight.begin(), species.mesh_weight.end())};
  } else {
    self_energy_ = -squares * splitting * std::numbers::inv_sqrtpi;
    uniform_energy_ = -square(net_charge / splitting) * pi / 2;
  }
  if (parameters.padding > 1) padded_cell_ = {stream, 1};
  if (!fixed_point) return;
  // A grid point has room for this many of the largest charges.
  const double room = 8 * std::max(1.0, static_cast<double>(charges.size()) / charge_grid_.size());
  quantum_ = std::exp2(std::ceil(std::log2(room * largest_charge_))) *
             std::numeric_limits<Real>::epsilon();
}

template <class Real>
void Pme<Real>::add_forces(const ForceStep& step) {
  assert(&step.stream == &stream_);
  const ForceTask<Real>& task = step.task<Real>();
  if (!stream_.on_gpu()) return run<CpuMesh<Real>>(task);
  if constexpr (ROIL_HAS_CUDA) run<GpuMesh<Real>>(task);
}

template <class Real>
template <class Mesh>
void Pme<Real>::run(const ForceTask<Real>& task) {
  const Cell<Real>* cell = &task.control->cell;
  if (Cell<Real>* padded = padded_cell_.data()) {
    parallel_for(stream_, "pad cell", 3, PadCell<Real>{cell, padded, Real(parameters_.padding)});
    cell = padded;
  }
  const MeshTask<Real> mesh{.atoms = task.atoms,
                            .cell = cell,
                            .size = size_,
                            .order = parameters_.order,
                            .largest_charge = Real(largest_charge_),
                            .charge_grid = charge_grid_.data(),
                            .potential_grid = potential_grid_.data(),
                            .quantum = Real(quantum_),
                            .clock = &task.control->clock,
                            .offset = task.offset,
                            .weight_of_type = weight_of_type_.data()};
  Mesh::spread(stream_, mesh);
  solve(task, cell);
  Mesh::gather(stream_, mesh);
}

template <class Real>
void Pme<Real>::solve(const ForceTask<Real>& task, const Cell<Real>* cell) {
  const bool is_dispersion = parameters_.is_dispersion;
  const Influence<Real> influence{cell, size_, Real(square(pi / parameters_.splitting)),
                                  deconvolution_.data(),
                                  Real(is_dispersion ? std::pow(parameters_.splitting, 3) : 0)};
  if constexpr (ROIL_HAS_CUDA && std::is_same_v<Real, float>) {
    if (stream_.on_gpu() && task.tally == Tally::nothing && is_small_grid(size_)) {
      return solve_small_grid(stream_, influence, charge_grid_.data(), spectrum_.data(),
                              potential_grid_.data());
    }
  }
  fft_->forward(charge_grid_.data(), spectrum_.data());
  for_each_tallying(stream_, "solve", static_cast<int>(spectrum_.size()), task,
                    is_dispersion ? dispersion_branch : main_branch,
                    SolvePoisson<Real>{influence, uniform_energy_, self_energy_, spectrum_.data(),
                                       charge_grid_.data()});
  fft_->inverse(spectrum_.data(), potential_grid_.data());
}

template class Pme<float>;
template class Pme<double>;

}  // namespace roil::md
