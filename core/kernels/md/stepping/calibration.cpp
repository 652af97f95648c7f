#include "roil/md/stepping/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "roil/md/stepping/coordinate_range.hpp"
#include "roil/md/stepping/stage_start.hpp"
#include "roil/md/stepping/stepper.hpp"
#include "roil/model/molecules/virtual_sites.hpp"

namespace roil::md {
namespace {

/// Zero for no values.
double median_of(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// The mean pressure along the held axes: at once, and then at instants in the second half of
/// `steps` steps in a fixed box. It ends early if the run blows up, which the stage then reports.
template <class Real>
std::vector<double> follow_pressure(Stream& stream, const System& system, State state,
                                    const HeldAxes& axes, int steps) {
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
        if (axes.sharing(axis) > 0) sum += pressure[axis], ++count;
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
/// before the atoms give way. A solid keeps it, and a liquid's falls to the bulk modulus.
template <class Real>
double measure_compressibility(Stream& stream, const System& system, const State& state) {
  constexpr double strain = 0.01;
  // The barostat acts at least so many times in `tau`.
  constexpr double couplings = 20;
  const Dynamics& dynamics = *system.dynamics();
  const HeldAxes axes = HeldAxes::from(dynamics.barostat->pressure);
  const auto steps = static_cast<int>(
      std::clamp(dynamics.barostat->tau / couplings / dynamics.timestep + 0.5, 20.0, 100.0));

  // No stable matter is softer than an ideal gas, whose modulus is its pressure.
  double modulus = 0;
  Vec3d stretch{1, 1, 1};
  for (int axis = 0; axis < 3; ++axis) {
    if (axes.sharing(axis) == 0) continue;
    stretch[axis] = std::exp(-strain);
    modulus = std::max(modulus, axes.target[axis]);
  }
  State compressed = state;
  stretch_frame(system, stretch, compressed.frame);
  const std::vector<double> low = follow_pressure<Real>(stream, system, state, axes, steps),
                            high = follow_pressure<Real>(stream, system, compressed, axes, steps);
  const std::size_t count = std::min(low.size(), high.size());
  const auto response = [&](std::size_t k) { return (high[k] - low[k]) / (3 * strain); };

  const double sudden = count > 0 ? std::abs(response(0)) : 0;
  // In a root mean square, noise and ringing bonds err towards a slower barostat.
  double squares = 0;
  for (std::size_t k = 1; k < count; ++k) squares += square(response(k)) / (count - 1);
  double relaxed = std::sqrt(squares);
  // A liquid goes on giving way for longer than the probe lasts: by as much again, up to a half.
  if (relaxed < sudden) relaxed *= std::max(relaxed / sudden, 0.5);
  // With the last bound, no coupling overshoots even if the atoms cease to give way, as in
  // freezing.
  modulus = std::max({modulus, relaxed, sudden / couplings});
  return modulus > 0 ? 1 / modulus : 0;
}

/// For each free atom that feels any: the change of its force over the RMS length of a small random
/// move of all atoms.
template <class Real>
std::vector<double> measure_stiffnesses(Stream& stream, const System& system, State state) {
  const double deviation = 1e-3 * system.scales.length;
  const Integrator integrator(system);
  state.lists.reset();
  const std::vector<Vec3d> before = make_stepper<Real>(stream, system, integrator, state)->forces();
  // The seed is fixed, so that a minimisation doesn't depend on the run's.
  const Random random{0, random_stream(system.stage_index, Draw::start)};
  for (int id = 0; id < system.atoms(); ++id) {
    const auto normal = random.normals(1, id);
    state.frame.positions[id] += Vec3d{normal[0], normal[1], normal[2]} * deviation;
  }
  place_virtual_sites(system.topology, state.frame);
  const std::vector<Vec3d> after = make_stepper<Real>(stream, system, integrator, state)->forces();

  std::vector<bool> is_frozen(system.atoms());
  for (const int id : system.stage->frozen) is_frozen[id] = true;
  std::vector<double> stiffnesses;
  for (int id = 0; id < system.atoms(); ++id) {
    const double stiffness = norm(after[id] - before[id]) / (std::numbers::sqrt3 * deviation);
    if (!is_frozen[id] && stiffness > 0 && std::isfinite(stiffness))
      stiffnesses.push_back(stiffness);
  }
  return stiffnesses;
}

/// Whether `kept` had to change.
bool renew(double& kept, double measured) {
  if (measured <= 2 * kept && kept <= 2 * measured) return false;
  kept = measured;
  return true;
}

}  // namespace

bool measures_goal(const System& system) {
  const Minimization* goal = system.minimization();
  return goal && (!goal->max_force || (goal->pressure && !goal->pressure_tolerance));
}

template <class Real>
Calibration measure_goal(Stream& stream, const System& system, const State& state) {
  const std::vector<double> stiffnesses = measure_stiffnesses<Real>(stream, system, state);
  if (stiffnesses.empty()) return {};
  const double typical = median_of(stiffnesses), length = system.scales.length;

  // The forces see rounded positions. This is about three times the noise that comes of it.
  std::vector<double> sizes;
  for (const Vec3d r : particle_positions(system, state.basis, state.frame))
    sizes.push_back(largest_component(r));
  const double noise =
      std::ranges::max(stiffnesses) * std::numeric_limits<Real>::epsilon() * median_of(sizes);
  // Below the error of PME, the forces are those of the mesh and of the cutoff.
  const bool has_mesh = system.charged && !system.vacuum() && !system.forces.reaction_field;
  Calibration goal{.max_force = std::max({1e-5 * length * typical, noise,
                                          has_mesh ? system.forces.pme_force_error : 0})};
  if (const auto& box = state.frame.box) {
    // A close-packed crystal of springs has the bulk modulus density * stiffness * spacing^2 / 6.
    const double modulus = system.atoms() / box->volume() * typical * square(length) / 6;
    goal.pressure_tolerance = 1e-6 * modulus;
  }
  return goal;
}

template <class Real>
void calibrate(Stream& stream, const System& system, State& state) {
  Calibration& kept = state.calibration;
  const Dynamics* dynamics = system.dynamics();
  if (dynamics && dynamics->barostat && !dynamics->barostat->compressibility)
    renew(kept.compressibility, measure_compressibility<Real>(stream, system, state));
  if (!measures_goal(system)) return;
  const Minimization& stated = *system.minimization();
  const Calibration goal = measure_goal<Real>(stream, system, state);
  if (!stated.max_force && renew(kept.max_force, goal.max_force)) state.converged = false;
  if (stated.pressure && !stated.pressure_tolerance &&
      renew(kept.pressure_tolerance, goal.pressure_tolerance)) {
    state.converged = false;
  }
}

template Calibration measure_goal<float>(Stream&, const System&, const State&);
template Calibration measure_goal<double>(Stream&, const System&, const State&);
template void calibrate<float>(Stream&, const System&, State&);
template void calibrate<double>(Stream&, const System&, State&);

}  // namespace roil::md
