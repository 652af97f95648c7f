#include "roil/md/minimizer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <stdexcept>
#include <vector>

#include "roil/md/stepping/checkpoint.hpp"
#include "roil/md/stepping/coordinate_range.hpp"
#include "roil/md/system/random_streams.hpp"

namespace roil::md {
namespace {

/// Open goals are measured again after so many steps, when they are met, and when the grids change.
constexpr int steps_between_measurements = 1000;

/// Zero for no values.
double median_of(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// Displaces all atoms a little at random from `positions`, and leaves them there. For each free
/// atom whose force changes, it gives that change over the RMS length of a displacement.
std::vector<double> measure_stiffnesses(Context& context, std::vector<Vec3d> positions) {
  const System& system = context.system();
  const double deviation = 1e-3 * system.scales.length;
  // Both evaluations get new pair lists, so that neither depends on the lists' history.
  context.set_positions(positions);
  const std::vector<Vec3d> before = context.forces();
  // The seed is fixed, so that a minimisation doesn't depend on the run's seed.
  const Random random{0, random_stream(system.stage_index, RandomUse::stage_start)};
  for (int id = 0; id < system.atoms(); ++id) {
    const auto normal = random.normals(1, id);
    positions[id] += Vec3d{normal[0], normal[1], normal[2]} * deviation;
  }
  context.set_positions(positions);
  const std::vector<Vec3d> after = context.forces();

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

/// Leaves the context as it was.
Calibration measure_goals(Context& context) {
  const System& system = context.system();
  Archive saved;
  context.save(saved);
  const HostState state = load_state(saved, system.atoms(), !system.vacuum());
  const std::vector<double> stiffnesses = measure_stiffnesses(context, state.frame.positions);
  context.rewind(saved);
  if (stiffnesses.empty()) return {};
  const double typical = median_of(stiffnesses), length = system.scales.length;

  // The forces see rounded positions. This is about three times the noise that the rounding causes.
  std::vector<double> coordinates;
  coordinates.reserve(system.atoms());
  for (const Vec3d r : wrapped_positions(system, state.basis, state.frame))
    coordinates.push_back(largest_component(r));
  const double epsilon = context.precision() == Precision::mixed
                             ? std::numeric_limits<float>::epsilon()
                             : std::numeric_limits<double>::epsilon();
  const double noise = std::ranges::max(stiffnesses) * epsilon * median_of(coordinates);
  // A force below PME's error says more about the grid and the cutoff than about the system.
  const bool has_pme = (system.charged && !system.vacuum() && !system.forces.reaction_field) ||
                       system.forces.lj_pme_remainder > 0;
  Calibration goals{.max_force = std::max({1e-5 * length * typical, noise,
                                           has_pme ? system.forces.pme_force_error : 0})};
  if (const auto& box = state.frame.box) {
    // A close-packed crystal of springs has the bulk modulus density * stiffness * spacing^2 / 6.
    const double modulus = system.atoms() / box->volume() * typical * square(length) / 6;
    goals.pressure_tolerance = 1e-6 * modulus;
  }
  return goals;
}

bool has_open_tolerance(const Minimization& stated) {
  return stated.pressure && !stated.pressure_tolerance;
}

void update_open_goals(Context& context, const Minimization& stated) {
  const Calibration measured = measure_goals(context);
  const auto update = [&](const char* name, double value) {
    if (is_outdated(context.parameter(name), value)) context.set_parameter(name, value);
  };
  if (!stated.max_force) update(parameter::max_force, measured.max_force);
  if (has_open_tolerance(stated))
    update(parameter::pressure_tolerance, measured.pressure_tolerance);
}

const Minimization& minimization_of(Context& context) {
  const Minimization* stated = context.system().minimization();
  if (!stated) throw std::logic_error("the Context has not begun a Minimization");
  return *stated;
}

}  // namespace

std::int64_t minimize(Context& context, std::int64_t steps) {
  const Minimization& stated = minimization_of(context);
  if (stated.max_force && !has_open_tolerance(stated)) return context.advance(steps);

  const bool is_unmeasured = context.step() == 0 || context.plan().calibration == Calibration{};
  if (is_unmeasured) update_open_goals(context, stated);
  std::int64_t taken = 0;
  while (taken < steps && !context.converged()) {
    const std::int64_t until_measurement =
        steps_between_measurements - context.step() % steps_between_measurements;
    const auto progress =
        context.advance_until_new_grids(std::min(steps - taken, until_measurement));
    taken += progress.steps;
    if (progress.has_new_grids || context.converged() || progress.steps == until_measurement)
      update_open_goals(context, stated);
  }
  return taken;
}

double suitable_max_force(Context& context) {
  minimization_of(context);
  return measure_goals(context).max_force;
}

}  // namespace roil::md
