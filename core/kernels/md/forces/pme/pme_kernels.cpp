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
  double net_charge, self_energy;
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
      const double background =
          -square(net_charge) * influence.decay * influence.inverse_volume() / (2 * pi);
      sums.energy[term::coulomb] += background + self_energy;
      sums.virial.add_diagonal(background);
      spectrum[0] = {};
      return;
    }

    const Real green = influence({x, y, z});
    spectrum[index] = {value.real * green, value.imaginary * green};

    // The real transform stores half of the spectrum, so most waves stand for their conjugates too.
    const Real share = z == 0 || 2 * z == size.z ? 0.5 : 1;
    const Real energy = share * green * (square(value.real) + square(value.imaginary));
    sums.energy[term::coulomb] += energy;
    sums.virial.add_diagonal(energy);
    const Vec3<Real> m = influence.wave_vector({x, y, z});
    sums.virial.add_outer(m, m * (-2 * energy * (influence.decay + reciprocal(norm_squared(m)))));
  }
};

}  // namespace

template <class Real>
Pme<Real>::Pme(Stream& stream, const std::vector<double>& charges, const PmeParameters& parameters,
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
  for (const double charge : charges) {
    net_charge_ += charge;
    self_energy_ -= parameters.splitting * std::numbers::inv_sqrtpi * square(charge);
    largest_charge_ = std::max(largest_charge_, std::abs(charge));
  }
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
  const MeshTask<Real> mesh{.atoms = task.atoms,
                            .cell = &task.control->cell,
                            .size = size_,
                            .order = parameters_.order,
                            .largest_charge = Real(largest_charge_),
                            .charge_grid = charge_grid_.data(),
                            .potential_grid = potential_grid_.data(),
                            .quantum = Real(quantum_),
                            .clock = &task.control->clock,
                            .offset = task.offset};
  Mesh::spread(stream_, mesh);
  solve(task);
  Mesh::gather(stream_, mesh);
}

template <class Real>
void Pme<Real>::solve(const ForceTask<Real>& task) {
  const Influence<Real> influence{&task.control->cell, size_,
                                  Real(square(pi / parameters_.splitting)), deconvolution_.data()};
  if constexpr (ROIL_HAS_CUDA && std::is_same_v<Real, float>) {
    if (stream_.on_gpu() && task.tally == Tally::nothing && is_small_grid(size_)) {
      return solve_small_grid(stream_, influence, charge_grid_.data(), spectrum_.data(),
                              potential_grid_.data());
    }
  }
  fft_->forward(charge_grid_.data(), spectrum_.data());
  for_each_tallying(stream_, "solve", static_cast<int>(spectrum_.size()), task, main_branch,
                    SolvePoisson<Real>{influence, net_charge_, self_energy_, spectrum_.data(),
                                       charge_grid_.data()});
  fft_->inverse(spectrum_.data(), potential_grid_.data());
}

template class Pme<float>;
template class Pme<double>;

}  // namespace roil::md
