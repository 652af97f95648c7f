#include "roil/fluidsim/setup/step_limits.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roil/fluidsim/setup/duct_estimate.hpp"
#include "roil/fluidsim/setup/flow_rates.hpp"

namespace roil::fluidsim {
namespace {

using StepLimits = std::vector<StepLimit>;

/// The Mach number that an automatic step allows for the fastest flow that can be foreseen.
constexpr double max_automatic_mach = 0.2;
/// The relative change in density, dp / (rho c^2). Buoyancy may cause more, because its estimate is
/// an upper bound that few flows come near.
constexpr double allowed_compression = 0.01, allowed_buoyant_compression = 0.04;
/// The phase, in radians, by which an oscillation may advance while sound crosses the domain. The
/// relative error of the velocity is half the square of that phase. Walls and surfaces displace no
/// net volume, and so may oscillate faster than inlets.
constexpr double max_inlet_phase = 0.05, max_surface_phase = 0.2;
/// The phase by which an oscillation may advance in one step. The engine interpolates a motion
/// linearly over 16 steps, which then causes an error of 0.3%.
constexpr double max_step_phase = 0.01;

/// `pressure` is a difference that `key` causes, in lattice units.
void limit_pressure(StepLimits& limits, const deck::Value& key, double pressure, double allowed,
                    const std::string& reason) {
  const double compression = std::abs(pressure) / (sound_speed * sound_speed);
  if (compression == 0) return;
  limits.push_back({std::sqrt(allowed / compression), &key,
                    fmt::format("compresses the lattice's fluid by {:.0f}%", 100 * compression),
                    reason});
}

double max_flow_rate(const Setup& setup, int face) {
  double highest = 0;
  for (const double step : flow_rate_steps(setup, setup.flow.faces[face].motion.time_dependent))
    highest = std::max(highest, std::abs(inlet_flow_rate(setup, face, step).net));
  return highest;
}

void limit_by_faces(const Setup& setup, StepLimits& limits) {
  for (int index = 0; index < 6; ++index) {
    const lbm::Face& face = setup.flow.faces[index];
    const deck::Value& keys = setup.face_keys(index);
    if (face.type == lbm::Face::Type::outlet) {
      limit_pressure(limits, keys["pressure"], face.pressure, allowed_compression,
                     "the outlets' pressures");
    } else if (face.type == lbm::Face::Type::inlet) {
      limit_pressure(limits, keys["velocity"],
                     estimate_duct(setup, index).resistance * max_flow_rate(setup, index),
                     allowed_compression, "the pressure drop");
    }
  }
}

/// The pressures from a body force that pushes the fluid against a face, and from buoyancy.
void limit_by_forces(const Setup& setup, StepLimits& limits) {
  const lbm::Settings& flow = setup.flow;
  double weight = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (!flow.grid.periodic[axis])
      weight += std::abs(flow.acceleration[axis]) * flow.grid.cells[axis];
  }
  const deck::Value* key = setup.deck["fluid"].find("acceleration");
  if (weight > 0) {
    limit_pressure(limits, key ? *key : setup.deck["temperature"]["buoyancy"], weight,
                   allowed_compression, "the body force");
  }
  if (!flow.buoyancy) return;
  // Half the temperature difference acts over half the reference length.
  const double lift = norm(flow.buoyancy->acceleration) * setup.reference.temperature_difference;
  limit_pressure(limits, setup.deck["temperature"]["buoyancy"],
                 lift * setup.reference.length / setup.domain.spacing / 4,
                 allowed_buoyant_compression, "buoyancy");
}

/// The type of the face whose velocity is `field`, or an empty text for a body's surface.
std::string face_type_of(const Setup& setup, const TimeVaryingField& field) {
  for (const deck::Value& face : setup.deck["boundaries"].children) {
    if (face.find("velocity") == &field.key()) return face["type"].text;
  }
  return "";
}

/// A wall may shear the fluid without causing any pressure. So for a wall, the time that sound
/// takes limits only an automatic step.
void limit_by_time_variation(const Setup& setup, StepLimits& limits) {
  const Vec3<int> cells = setup.domain.grid.cells;
  const double crossing_time = std::max({cells.x, cells.y, cells.z}) / sound_speed;
  const char* reason = "a velocity that changes in time";
  for (const TimeVaryingField& field : setup.time_varying) {
    const double frequency = field.frequency(setup.reference_speed(), setup.run_length());
    if (frequency == 0) continue;
    const std::string type = face_type_of(setup, field);
    const double phase = type == "inlet" ? max_inlet_phase : max_surface_phase;
    if ((type != "wall" || setup.has_automatic_timestep()) &&
        phase / crossing_time < max_step_phase) {
      limits.push_back({phase / (crossing_time * frequency), &field.key(),
                        fmt::format("changes by {:.2g} radians while sound crosses the lattice, so "
                                    "the fluid is compressible",
                                    frequency * crossing_time),
                        reason});
    } else {
      limits.push_back(
          {max_step_phase / frequency, &field.key(),
           fmt::format("changes by {:.2g} radians in a step, too fast to follow", frequency),
           reason});
    }
  }
}

/// These limits only shorten an automatic step, and so need no message.
void limit_by_speed_and_friction(const Setup& setup, StepLimits& limits) {
  double speed = setup.max_prescribed_speed;
  for (int face = 0; face < 6; ++face) {
    if (!setup.flow.faces[face].is_open()) continue;
    const DuctEstimate duct = estimate_duct(setup, face);
    if (duct.min_area > 0) speed = std::max(speed, max_flow_rate(setup, face) / duct.min_area);
    if (duct.damping_rate == 0) continue;
    // Sound must cross eight times, as in the smooth start, within the time H^2 / nu in which
    // viscosity acts across a gap H. The damping rate is 12 nu / H^2.
    const double crossing_time = setup.domain.grid.cells[face / 2] / sound_speed;
    limits.push_back(
        {.ratio = 12 / (8 * crossing_time * duct.damping_rate), .reason = "a long channel"});
  }
  if (speed > 0)
    limits.push_back(
        {.ratio = max_automatic_mach * sound_speed / speed, .reason = "the top speed"});
}

}  // namespace

std::vector<StepLimit> compressibility_limits(const Setup& setup) {
  StepLimits limits;
  limit_by_faces(setup, limits);
  limit_by_forces(setup, limits);
  limit_by_time_variation(setup, limits);
  return limits;
}

bool shorten_timestep(Setup& setup) {
  StepLimits limits = compressibility_limits(setup);
  for (const flow::Scalar& scalar : setup.flow.scalars) {
    if (setup.flow.refinements.empty() || scalar.diffusivity == 0) continue;
    limits.push_back(
        {.ratio = lbm::max_refined_diffusivity / (scalar.diffusivity * setup.flow.finest_scale()),
         .reason = "diffusion between levels"});
  }
  limit_by_speed_and_friction(setup, limits);
  // This keeps the relaxation time, 3 nu + 1/2, at or below one on every level.
  double ratio = std::min(1.0, 1 / (6 * setup.flow.viscosity * setup.flow.finest_scale()));
  if (ratio < 1) setup.timestep_limited_by = "viscosity";
  for (const StepLimit& limit : limits) {
    if (limit.ratio * (1 + 1e-6) >= ratio) continue;
    // The estimates depend a little on the run's length. Rounding to a power of sqrt(2) keeps the
    // step the same when a run is lengthened, in most cases.
    ratio *= std::exp2(std::floor(2 * std::log2(limit.ratio * (1 + 1e-6) / ratio)) / 2);
    setup.timestep_limited_by = limit.reason;
  }
  setup.timestep *= ratio;
  return ratio < 1;
}

}  // namespace roil::fluidsim
