#include "roil/fluidsim/solvers/instability.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/fluidsim/features/list.hpp"
#include "roil/fluidsim/setup/duct_estimate.hpp"
#include "roil/fluidsim/setup/step_limits.hpp"

namespace roil::fluidsim {
namespace {

using Warnings = std::vector<std::string>;

// Beyond the second Mach number, √3 - 1, a uniform flow is linearly unstable at low viscosity.
constexpr double doubtful_mach = 0.3, unstable_mach = 0.73;
constexpr double unstable_cell_reynolds = 2000;
constexpr double least_cells_across = 10, most_blockage = 0.1;
/// A step that the deck sets is warned of, or refused, if a limit is under this share of it.
constexpr double doubtful_share = 0.45, wrong_share = 0.2;
/// A default step is meant for the reference velocity, and no flow that passes this was foreseen.
constexpr double unforeseen_mach = 0.4;
/// In cells a step. Half precision drops a population's deviation below 1.5e-8.
constexpr double slowest_in_half = 1e-4;

/// Whether something drains what the grid can't resolve.
bool has_damping(const Setup& setup) {
  return setup.flow.smagorinsky_constant > 0 || setup.flow.collision.damps_unresolved;
}

int count_faces(const Setup& setup, lbm::Face::Type type) {
  return std::count_if(setup.flow.faces.begin(), setup.flow.faces.end(),
                       [&](const lbm::Face& face) { return face.type == type; });
}

std::string shorter_step(const Setup& setup) {
  if (!setup.has_default_step()) return fmt::format("lower '{}'", setup.pace().path);
  return fmt::format("give a 'solver.mach' below {:.3g}", setup.mach());
}

/// For a step that is too long for the deck.
std::string fitting_step(const Setup& setup) {
  if (setup.has_default_step()) return "the run keeps its step; start it again with --overwrite";
  return fmt::format("leave out '{}' to have a step that suits the flow, or lower it",
                     setup.pace().path);
}

std::string more_damping(const Setup& setup) {
  std::vector<std::string> ways;
  if (!setup.flow.collision.damps_unresolved) ways.emplace_back("collision: cumulant");
  if (setup.flow.smagorinsky_constant == 0) ways.emplace_back("subgrid: smagorinsky");
  if (ways.empty()) return "raise 'domain.cells' or 'solver.subgrid.constant'";
  return fmt::format("raise 'domain.cells', or give the solver '{}'", fmt::join(ways, "' and '"));
}

/// A located message if the reference velocity or a prescribed one is above Mach `limit`.
std::optional<std::string> find_excess(const Setup& setup, double limit, std::string_view outcome) {
  if (setup.mach() > limit * (1 + 1e-9)) {
    return setup.pace().located(fmt::format(
        "the Mach number is {:.3g}, {}; lower this until it is about 0.1", setup.mach(), outcome));
  }
  if (setup.top_speed <= limit * sound_speed * (1 + 1e-9)) return std::nullopt;
  return setup.fastest->located(fmt::format(
      "reaches {}, which is Mach {:.3g} on the lattice, {}; {}",
      setup.deck.units.show(setup.top_speed * setup.velocity_unit(), Quantity::velocity, 3),
      setup.top_speed / sound_speed, outcome,
      setup.pace().name == "mach" || setup.has_default_step()
          ? "raise 'reference.velocity' or " + shorter_step(setup)
          : shorter_step(setup)));
}

/// The body's extent along the axes on which it ends within the domain, at its least.
double cells_across(const Setup& setup, std::size_t body) {
  const Vec3d size = bounds(setup.solids[body].shape).size();
  double least = std::max({size.x, size.y, size.z});
  for (int axis = 0; axis < setup.domain.dimensions(); ++axis) {
    if (size[axis] < setup.domain.grid.cells[axis]) least = std::min(least, size[axis]);
  }
  return least;
}

/// The frontal area over the domain's, as seen along the drag.
double blockage(const Setup& setup, const Setup::Body& body) {
  const fluid::Grid& grid = setup.domain.grid;
  double section = 0;
  for (int axis = 0; axis < 3; ++axis) {
    section += std::abs(setup.reference.drag[axis]) * grid.size() / grid.cells[axis];
  }
  return body.frontal_area / section;
}

/// TRT keeps walls in place at any relaxation time, and only lags.
double doubtful_relaxation_time(const Setup& setup) {
  return setup.flow.collision.max_relaxation_time;
}

std::string long_relaxation(const Setup& setup) {
  return fmt::format(
      "the relaxation time is {:.3g}, at which walls slip and viscous motion lags; {}",
      setup.relaxation_time(), fitting_step(setup));
}

void warn_of_viscosity(const Setup& setup, Warnings& warnings) {
  const deck::Value& viscosity = setup.deck["fluid"]["viscosity"];
  const double doubtful = setup.flow.collision.max_cell_reynolds;
  if (!has_damping(setup) && setup.cell_reynolds() > doubtful) {
    warnings.push_back(viscosity.located(
        fmt::format("the relaxation time is {:.6g} and the Reynolds number of a cell {:.3g}, so "
                    "the flow may be unresolved and blow up; {}",
                    setup.relaxation_time(), setup.cell_reynolds(), more_damping(setup))));
  }
  if (setup.relaxation_time() > doubtful_relaxation_time(setup))
    warnings.push_back(setup.pace().located(long_relaxation(setup)));
}

void warn_of_short_run(const Setup& setup, Warnings& warnings) {
  if (setup.plans.empty() || setup.run_length() >= setup.flow.ramp_steps) return;
  warnings.push_back(setup.deck["stages"].located(fmt::format(
      "end within the smooth start of {}, before inlets and surfaces have their own velocity; "
      "lengthen them, or shorten 'solver.smooth_start'",
      setup.deck.units.show(setup.flow.ramp_steps * setup.timestep, Quantity::time, 3))));
}

void warn_of_body(const Setup& setup, std::size_t index, Warnings& warnings) {
  const Setup::Body& body = setup.bodies[index];
  const auto warn = [&](const std::string& text) { warnings.push_back(body.keys->located(text)); };
  if (const double cells = cells_across(setup, index); cells < least_cells_across - 1e-6) {
    warn(
        fmt::format("is only {:.3g} cells across, so its forces are rough; raise 'domain.cells' "
                    "until it has {} or more",
                    cells, least_cells_across));
  }
  const double layer = setup.reference.length / setup.domain.spacing / std::sqrt(setup.reynolds());
  if (index == 0 && layer < 1) {
    warn(
        fmt::format("the boundary layer is about {:.2g} cells thick, so friction and separation "
                    "depend on the grid; compare two resolutions before trusting the drag",
                    layer));
  }
  if (setup.solids[index].inverted) return;
  if (count_faces(setup, lbm::Face::Type::inlet) > 0 && blockage(setup, body) > most_blockage) {
    warn(
        fmt::format("blocks {:.0f}% of the domain, so its drag is above that in open flow; for "
                    "open flow, widen the domain",
                    100 * blockage(setup, body)));
  }
  for (int face = 0; face < 6; ++face) {
    if (setup.flow.faces[face].raises_viscosity &&
        reaches_layer(setup, setup.solids[index], face)) {
      warn(
          fmt::format("reaches into the absorbing layer of '{}', where viscosity is raised; "
                      "lengthen the domain or shorten 'absorbing_layer'",
                      face_names[face]));
    }
  }
}

/// The body or face within a few cells of `cell`, as the end of a sentence.
std::string surroundings(const Setup& setup, Vec3<int> cell) {
  constexpr int near = 3;
  for (const fluid::CutLink& link : setup.flow.placement.links) {
    if (norm((link.cell - cell).as<double>()) > near) continue;
    return fmt::format(", next to '{}'", setup.bodies[link.body].name);
  }
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const int gap = face % 2 ? setup.domain.grid.cells[axis] - 1 - cell[axis] : cell[axis];
    if (setup.domain.grid.periodic[axis] || gap > near) continue;
    return fmt::format(", next to the {} '{}'",
                       setup.deck["boundaries"][face_names[face]]["type"].text, face_names[face]);
  }
  return "";
}

}  // namespace

Report describe_lattice(const Setup& setup) {
  const UnitSystem& units = setup.deck.units;
  const lbm::Settings& flow = setup.flow;
  Report report;
  report["stencil"] = flow.collision.stencil_name(flow.grid.flat);
  report["collision"] = setup.deck["solver"]["collision"].text;
  report["cell_size"] = Report::measure(setup.domain.spacing, Quantity::length, units);
  report["timestep"] = Report::measure(setup.timestep, Quantity::time, units);
  if (!setup.step_reason.empty()) report["timestep_limited_by"] = setup.step_reason;
  report["relaxation_time"] = Report::measure(setup.relaxation_time(), "", 7);
  report["reynolds"] = setup.reynolds();
  report["cell_reynolds"] = setup.cell_reynolds();
  report["mach"] = setup.mach();
  if (flow.ramp_steps > 0) {
    report["smooth_start"] =
        Report::measure(flow.ramp_steps * setup.timestep, Quantity::time, units);
  }
  if (!setup.has_temperature()) return report;
  const double diffusivity = flow.scalars[0].diffusivity;
  report["prandtl"] = flow.viscosity / diffusivity;
  if (flow.buoyancy && setup.reference.temperature_difference > 0) {
    report["rayleigh"] =
        norm(flow.buoyancy->acceleration) * setup.reference.temperature_difference *
        std::pow(setup.reference.length / setup.domain.spacing, 3) / (flow.viscosity * diffusivity);
  }
  return report;
}

Report describe_bodies(const Setup& setup) {
  const std::string area = setup.unit(setup.domain.grid.flat ? "m" : "m^2");
  Report report;
  for (std::size_t i = 0; i < setup.bodies.size(); ++i) {
    const Setup::Body& body = setup.bodies[i];
    Report& entry = report[body.name];
    entry["cells_across"] = cells_across(setup, i);
    entry["solid_cells"] = body.footprint.cells;
    entry["reference_area"] = Report::measure(body.reference_area * setup.area_unit(), area);
    if (!setup.solids[i].inverted) entry["blockage"] = blockage(setup, body);
  }
  return report;
}

void require_stable(const Setup& setup) {
  if (const auto excess = find_excess(setup, unstable_mach, "which can't be stable")) {
    throw InputError(*excess);
  }
  if (has_damping(setup) || setup.cell_reynolds() <= unstable_cell_reynolds) return;
  setup.deck["fluid"]["viscosity"].fail(fmt::format(
      "the relaxation time is {:.8g} and the Reynolds number of a cell {:.0f}, which can't be "
      "stable with '{}'; {}",
      setup.relaxation_time(), setup.cell_reynolds(), setup.deck["solver"]["collision"].text,
      more_damping(setup)));
}

void require_incompressible(const Setup& setup) {
  if (setup.is_legacy) return;
  require_balanced_flux(setup);
  if (setup.relaxation_time() > 2 * doubtful_relaxation_time(setup) * (1 + 1e-9))
    setup.pace().fail(long_relaxation(setup));
  for (const StepLimit& limit : compression_limits(setup)) {
    if (limit.share < wrong_share) limit.key->fail(limit.effect + "; " + fitting_step(setup));
  }
  if (setup.storage == lbm::Storage::half && setup.reference_speed() < slowest_in_half) {
    setup.deck["reference"]["velocity"].fail(fmt::format(
        "is {:.2g} cells a step, too slow for half precision; give '--precision single'",
        setup.reference_speed()));
  }
}

void require_foreseen_speed(const Setup& setup, double speed) {
  if (!setup.has_default_step() || setup.is_legacy || speed <= unforeseen_mach * sound_speed)
    return;
  throw InstabilityError(setup.deck["reference"]["velocity"].located(
      fmt::format("the flow has reached {}, which is Mach {:.2g} on the lattice, so the fluid is "
                  "compressible; raise this to the flow's speed, and start again with --overwrite",
                  setup.deck.units.show(speed * setup.velocity_unit(), Quantity::velocity, 3),
                  speed / sound_speed)));
}

std::vector<std::string> find_warnings(const Setup& setup) {
  Warnings warnings = setup.warnings;
  if (const auto excess = find_excess(setup, doubtful_mach, "so the fluid is compressible")) {
    warnings.push_back(*excess);
  }
  warn_of_viscosity(setup, warnings);
  warn_of_short_run(setup, warnings);
  for (const StepLimit& limit : compression_limits(setup)) {
    if (limit.share < doubtful_share)
      warnings.push_back(limit.key->located(limit.effect + "; " + fitting_step(setup)));
  }
  for (std::size_t body = 0; body < setup.bodies.size(); ++body)
    warn_of_body(setup, body, warnings);
  if (!setup.flow.tracers.empty() && !setup.deck["output"].find("tracers")) {
    warnings.push_back(setup.deck["tracers"].located("are never written; add 'output.tracers'"));
  }
  return warnings;
}

std::optional<std::string> warn_of_speed(const Setup& setup, double speed) {
  if (speed <= doubtful_mach * sound_speed || find_excess(setup, doubtful_mach, "")) {
    return std::nullopt;
  }
  return setup.pace().located(fmt::format(
      "the flow has reached Mach {:.3g} on the lattice, so the fluid was compressible; {}",
      speed / sound_speed, shorter_step(setup)));
}

std::string explain(const Setup& setup, const lbm::BlowUp& blow_up) {
  std::vector<std::string> ways = {shorter_step(setup)};
  // Where the grid resolves the flow, what is left to blame is its speed.
  if (setup.cell_reynolds() > 4) {
    const bool is_fast = std::max(setup.mach(), setup.top_speed / sound_speed) > doubtful_mach;
    ways.insert(is_fast ? ways.end() : ways.begin(), more_damping(setup));
  }
  const std::string where = surroundings(setup, blow_up.cell);
  if (where.starts_with(", next to the outlet"))
    ways.emplace_back("give it an 'absorbing_layer', or a deeper one");
  return fmt::format(
      "step {} (t = {}): the flow has become unstable at {}{}, with a relaxation time of {:.6g} "
      "and Mach {:.3g}; {}",
      blow_up.step,
      setup.deck.units.show(static_cast<double>(blow_up.step) * setup.timestep, Quantity::time),
      setup.domain.show(fluid::Grid::centre(blow_up.cell)), where, setup.relaxation_time(),
      setup.mach(), fmt::join(ways, "; or "));
}

}  // namespace roil::fluidsim
