#include "roil/md/stepping/compressibility.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "roil/md/stepping/stage_start.hpp"
#include "roil/md/stepping/stepper.hpp"
#include "roil/model/molecules/bias/biasing.hpp"

namespace roil::md {
namespace {

/// Runs `steps` steps in a fixed box, and gives the mean pressure along the `axes`: at the start,
/// and at five instants in the second half. If the run blows up it gives fewer; the stage itself
/// will then report the cause.
template <class Real>
std::vector<double> sample_pressure(Stream& stream, const System& system, HostState state,
                                    const PressureAxes& axes, int steps) {
  constexpr int instants = 5;
  Integrator integrator(system);
  integrator.hold_box();
  state.lists.reset();
  const auto stepper = make_stepper<Real>(stream, system, integrator, std::move(state));
  std::vector<double> pressures;
  try {
    for (int instant = 0; instant <= instants; ++instant) {
      if (instant > 0) stepper->advance(steps / (2 * instants) * (instant == 1 ? instants + 1 : 1));
      const Tensor pressure = stepper->observe().pressure_tensor;
      double sum = 0, count = 0;
      for (int axis = 0; axis < 3; ++axis) {
        if (axes.group_size(axis) > 0) sum += pressure[axis], ++count;
      }
      pressures.push_back(sum / count);
    }
  } catch (const InstabilityError&) {
    return pressures;
  }
  return pressures;
}

/// Two copies of the state run with the same random numbers, and one is compressed. Their pressures
/// differ by B(t) times the volume's strain, and most of their noise cancels. B(0) is the modulus
/// before the atoms relax. A solid keeps it, and a liquid's falls to the bulk modulus.
template <class Real>
double measure_compressibility(Stream& stream, const System& system, const HostState& state) {
  constexpr double strain = 0.01;
  // The barostat acts at least so many times in `tau`.
  constexpr double couplings = 20;
  const Dynamics& dynamics = *system.dynamics();
  PressureAxes axes = PressureAxes::from(dynamics.barostat->pressure);
  // A barostat that only shears goes by the modulus along the periodic axes.
  if (!axes.any_axis()) {
    for (int axis = 0; axis < 3; ++axis)
      axes.group[axis] = system.forces.periodic[axis] ? 0 : BoxPressure::fixed;
  }
  const auto steps = static_cast<int>(
      std::clamp(dynamics.barostat->tau / couplings / dynamics.timestep + 0.5, 20.0, 100.0));

  // No stable matter is softer than an ideal gas, whose modulus is its pressure.
  double modulus = 0;
  Vec3d stretch{1, 1, 1};
  for (int axis = 0; axis < 3; ++axis) {
    if (axes.group_size(axis) == 0) continue;
    stretch[axis] = std::exp(-strain);
    modulus = std::max(modulus, axes.target[axis]);
  }
  HostState compressed = state;
  deform_frame(system, {stretch}, compressed.frame);
  const std::vector<double> low = sample_pressure<Real>(stream, system, state, axes, steps),
                            high = sample_pressure<Real>(stream, system, compressed, axes, steps);
  const std::size_t count = std::min(low.size(), high.size());
  const auto response = [&](std::size_t k) { return (high[k] - low[k]) / (3 * strain); };

  const double instantaneous = count > 0 ? std::abs(response(0)) : 0;
  // With a root mean square, noise and vibrating bonds can only raise the modulus, which makes the
  // barostat slower but keeps it stable.
  double squares = 0;
  for (std::size_t k = 1; k < count; ++k) squares += square(response(k)) / (count - 1);
  double relaxed = std::sqrt(squares);
  // A liquid relaxes for longer than the trial lasts. Its modulus is taken to fall by the same
  // factor again, but at most by half.
  if (relaxed < instantaneous) relaxed *= std::max(relaxed / instantaneous, 0.5);
  // With the last bound, no coupling overshoots even if the atoms cease to relax, as in freezing.
  modulus = std::max({modulus, relaxed, instantaneous / couplings});
  return modulus > 0 ? 1 / modulus : 0;
}

}  // namespace

template <class Real>
void update_compressibility(Stream& stream, const System& system, HostState& state) {
  const Dynamics* dynamics = system.dynamics();
  if (!dynamics || !dynamics->barostat || dynamics->barostat->compressibility) return;
  std::optional<System> trial;
  if (const auto& biasing = system.stage->biasing; biasing && biasing->host_bias) {
    // A bias on the host can't be copied, and must not learn from the trial runs.
    trial.emplace(system).stage->biasing =
        std::make_shared<const Biasing>(Biasing{biasing->variables, biasing->bias});
  }
  const double measured = measure_compressibility<Real>(stream, trial ? *trial : system, state);
  double& in_use = state.calibration.compressibility;
  if (is_outdated(in_use, measured)) in_use = measured;
}

template void update_compressibility<float>(Stream&, const System&, HostState&);
template void update_compressibility<double>(Stream&, const System&, HostState&);

}  // namespace roil::md
