#include "roil/fluidsim/setup/step_limits.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roil/fluidsim/features/list.hpp"
#include "roil/fluidsim/setup/duct_estimate.hpp"

namespace roil::fluidsim {
namespace {

using StepLimits = std::vector<StepLimit>;

constexpr double highest_default_mach = 0.2;
/// Pressure differences over the density times the square of the speed of sound. The estimate for
/// buoyancy is an upper bound that few flows come near.
constexpr double allowed_compression = 0.01, allowed_buoyant_compression = 0.04;
/// The radians that an oscillation may advance while sound crosses the domain. The error of the
/// velocity is half its square. Walls and surfaces displace no fluid on the whole, and so may be
/// faster.
constexpr double inlet_phase = 0.05, surface_phase = 0.2;
/// The same within a step. A motion is linear over 16 steps, which then costs 0.3%.
constexpr double step_phase = 0.01;

/// `pressure` is a difference that `key` causes, in lattice units.
void limit_pressure(StepLimits& limits, const deck::Value& key, double pressure, double allowed,
                    const std::string& reason) {
  const double compression = std::abs(pressure) / (sound_speed * sound_speed);
  if (compression == 0) return;
  limits.push_back({std::sqrt(allowed / compression), &key,
                    fmt::format("compresses the lattice's fluid by {:.0f}%", 100 * compression),
                    reason});
}

double highest_flux(const Setup& setup, int face) {
  double highest = 0;
  for (const double step : flux_times(setup, setup.flow.faces[face].motion.time_dependent))
    highest = std::max(highest, std::abs(inlet_flux(setup, face, step).net));
  return highest;
}

void limit_by_faces(const Setup& setup, StepLimits& limits) {
  for (int index = 0; index < 6; ++index) {
    const lbm::Face& face = setup.flow.faces[index];
    const deck::Value& keys = setup.deck["boundaries"][face_names[index]];
    if (face.type == lbm::Face::Type::outlet) {
      limit_pressure(limits, keys["pressure"], face.pressure, allowed_compression,
                     "the outlets' pressures");
    } else if (face.type == lbm::Face::Type::inlet) {
      limit_pressure(limits, keys["velocity"],
                     passage_from(setup, index).resistance * highest_flux(setup, index),
                     allowed_compression, "the pressure drop");
    }
  }
}

/// The weight of the fluid against a face, and that of the warmest or coldest part.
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
  // From the middle of the range, and across half the reference length.
  const double lift = norm(flow.buoyancy->acceleration) * setup.reference.temperature_difference;
  limit_pressure(limits, setup.deck["temperature"]["buoyancy"],
                 lift * setup.reference.length / setup.domain.spacing / 4,
                 allowed_buoyant_compression, "buoyancy");
}

/// The type of the face that a drive moves, or nothing for a body's surface.
std::string face_type_of(const Setup& setup, const Drive& drive) {
  for (const deck::Value& face : setup.deck["boundaries"].children) {
    if (face.find("velocity") == &drive.key()) return face["type"].text;
  }
  return "";
}

/// A wall may shear the fluid without any pressure, so its sound only limits the default step.
void limit_by_drives(const Setup& setup, StepLimits& limits) {
  const Vec3<int> cells = setup.domain.grid.cells;
  const double crossing = std::max({cells.x, cells.y, cells.z}) / sound_speed;
  const char* reason = "a velocity that changes in time";
  for (const Drive& drive : setup.drives) {
    const double frequency = drive.frequency(setup.reference_speed(), setup.run_length());
    if (frequency == 0) continue;
    const std::string type = face_type_of(setup, drive);
    const double phase = type == "inlet" ? inlet_phase : surface_phase;
    if ((type != "wall" || setup.has_default_step()) && phase / crossing < step_phase) {
      limits.push_back({phase / (crossing * frequency), &drive.key(),
                        fmt::format("changes by {:.2g} radians while sound crosses the lattice, so "
                                    "the fluid is compressible",
                                    frequency * crossing),
                        reason});
    } else {
      limits.push_back(
          {step_phase / frequency, &drive.key(),
           fmt::format("changes by {:.2g} radians in a step, too fast to follow", frequency),
           reason});
    }
  }
}

/// These have checks of their own where the deck sets the step.
void limit_by_speed_and_friction(const Setup& setup, StepLimits& limits) {
  double speed = setup.top_speed;
  for (int face = 0; face < 6; ++face) {
    if (!setup.flow.faces[face].is_open()) continue;
    const Passage passage = passage_from(setup, face);
    if (passage.throat > 0) speed = std::max(speed, highest_flux(setup, face) / passage.throat);
    if (passage.damping == 0) continue;
    // Sound crosses eight times, as in the smooth start, while viscosity acts across a gap H. The
    // damping is 12 nu / H^2.
    const double crossing = setup.domain.grid.cells[face / 2] / sound_speed;
    limits.push_back({.share = 12 / (8 * crossing * passage.damping), .reason = "a long channel"});
  }
  if (speed > 0)
    limits.push_back(
        {.share = highest_default_mach * sound_speed / speed, .reason = "the top speed"});
}

}  // namespace

std::vector<StepLimit> compression_limits(const Setup& setup) {
  StepLimits limits;
  limit_by_faces(setup, limits);
  limit_by_forces(setup, limits);
  limit_by_drives(setup, limits);
  return limits;
}

bool shorten_timestep(Setup& setup) {
  StepLimits limits = compression_limits(setup);
  limit_by_speed_and_friction(setup, limits);
  // The relaxation time is at most 1.
  double share = std::min(1.0, 1 / (6 * setup.flow.viscosity));
  if (share < 1) setup.step_reason = "viscosity";
  for (const StepLimit& limit : limits) {
    if (limit.share * (1 + 1e-6) >= share) continue;
    // Powers of sqrt(2), so that the run's length, which the estimates see, seldom matters.
    share *= std::exp2(std::floor(2 * std::log2(limit.share * (1 + 1e-6) / share)) / 2);
    setup.step_reason = limit.reason;
  }
  setup.timestep *= share;
  return share < 1;
}

}  // namespace roil::fluidsim
