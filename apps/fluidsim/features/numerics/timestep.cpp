// The lattice's time step, and the Mach number and relaxation time that follow from it.

#include <optional>

#include <fmt/core.h>

#include "roil/driver/archive_scalars.hpp"
#include "roil/fluidsim/features/features.hpp"
#include "roil/fluidsim/setup/advice.hpp"

namespace roil::fluidsim {
namespace {

constexpr double default_mach = 0.1;
/// Above sqrt(3) - 1, a uniform flow is linearly unstable at low viscosity.
constexpr double unstable_mach = 0.73;
/// In cells a step. Half precision loses any deviation of a population that is below 1.5e-8.
constexpr double min_speed_in_half_precision = 1e-4;

std::vector<deck::Key> timestep_keys() {
  return {
      number_key("mach", "the reference velocity over the lattice's speed of sound")
          .about("It sets the time step, in which that velocity covers `mach`/√3 cells. Errors "
                 "from compressibility go with its square. Left out, it is lowered as far as "
                 "viscosity, pressures and changes in time demand.")
          .positive()
          .by_default(fmt::format("{}", default_mach))
          .or_else("timestep")
          .or_else("relaxation_time")
          .not_with("timestep")
          .not_with("relaxation_time"),
      deck::quantity("timestep", Quantity::time, "the time step")
          .about("In place of `mach`.")
          .positive()
          .optional(),
      number_key("relaxation_time", "in steps")
          .about("It takes the place of `mach`, and is above 0.5. Keep it fixed in a convergence "
                 "study.")
          .optional()};
}

const deck::Value& find_timestep_key(const deck::Value& solver) {
  for (const char* name : {"timestep", "relaxation_time", "mach"}) {
    if (const deck::Value* given = solver.find(name)) return *given;
  }
  return solver;
}

/// The step that the deck asks for, in the deck's unit. For an automatic step it is an upper bound.
double nominal_timestep(const Setup& setup) {
  const deck::Value& key = *setup.timestep_key;
  const double spacing = setup.domain.spacing;
  if (key.name == "timestep") return key.number;
  if (key.name != "relaxation_time") {
    const double mach = setup.has_automatic_timestep() ? default_mach : key.number;
    return mach * sound_speed * spacing / setup.reference.velocity;
  }
  if (key.number <= 0.5) key.fail("must be above 0.5, or no flow can be stable");
  // nu = (tau - 1/2) / 3 dx^2 / dt.
  return (key.number - 0.5) / 3 * spacing * spacing / setup.deck["fluid"]["viscosity"].number;
}

/// A located message, if the reference velocity or a prescribed velocity is above Mach `limit`.
std::optional<std::string> excess_mach_message(const Setup& setup, double limit,
                                               std::string_view consequence) {
  if (setup.reference_exceeds_mach(limit)) {
    return setup.timestep_key->located(
        fmt::format("the Mach number is {:.3g}, {}; lower this until it is about 0.1", setup.mach(),
                    consequence));
  }
  if (!setup.prescribed_exceeds_mach(limit)) return std::nullopt;
  const double speed = setup.max_prescribed_speed;
  const bool follows_reference =
      setup.timestep_key->name == "mach" || setup.has_automatic_timestep();
  return setup.max_speed_key->located(fmt::format(
      "reaches {}, which is Mach {:.3g} on the lattice, {}; {}{}",
      setup.deck.units.show(speed * setup.velocity_unit(), Quantity::velocity, 3),
      speed / sound_speed, consequence, follows_reference ? "raise 'reference.velocity' or " : "",
      advise_shorter_timestep(setup)));
}

void check_relaxation_time(const Setup& setup, Warnings& warnings) {
  const double limit = setup.flow.collision.max_relaxation_time;
  if (setup.finest_relaxation_time() <= limit) return;
  const std::string message = fmt::format(
      "the relaxation time is {:.3g}{}, at which walls slip and viscous motion lags; {}",
      setup.finest_relaxation_time(), setup.flow.refinements.empty() ? "" : " on the finest level",
      advise_automatic_timestep(setup));
  if (!setup.is_legacy && setup.finest_relaxation_time() > 2 * limit * (1 + 1e-9))
    setup.timestep_key->fail(message);
  warnings.push_back(setup.timestep_key->located(message));
}

void check_half_precision(const Setup& setup) {
  if (setup.is_legacy || setup.storage != lbm::Storage::half) return;
  if (setup.reference_speed() >= min_speed_in_half_precision) return;
  setup.deck["reference"]["velocity"].fail(
      fmt::format("is {:.2g} cells a step, too slow for half precision; give '--precision single'",
                  setup.reference_speed()));
}

void read_timestep(Setup& setup) {
  setup.timestep_key = &find_timestep_key(setup.deck["solver"]);
  setup.timestep = nominal_timestep(setup);
  if (const Archive* saved = setup.checkpoint) {
    setup.is_legacy = !saved->contains(timestep_entry);
    if (!setup.is_legacy) setup.timestep = driver::read_real(*saved, timestep_entry);
  }
}

void set_reference_speed(Setup& setup) {
  if (!setup.is_legacy) setup.flow.reference_speed = setup.reference_speed();
}

void check_timestep(const Setup& setup, Warnings& warnings) {
  if (const auto message = excess_mach_message(setup, unstable_mach, "which can't be stable"))
    throw InputError(*message);
  if (const auto message =
          excess_mach_message(setup, compressible_mach, "so the fluid is compressible"))
    warnings.push_back(*message);
  check_relaxation_time(setup, warnings);
  check_half_precision(setup);
}

void report_timestep(const Setup& setup, Report& report) {
  report["timestep"] = Report::measure(setup.timestep, Quantity::time, setup.deck.units);
  if (!setup.timestep_limited_by.empty()) report["timestep_limited_by"] = setup.timestep_limited_by;
  report["relaxation_time"] = Report::measure(setup.relaxation_time(), "", 7);
  report["reynolds"] = setup.reynolds();
  report["cell_reynolds"] = setup.cell_reynolds();
  report["mach"] = setup.mach();
}

}  // namespace

Feature timestep_feature() {
  return {.only_for = SolverType::lattice,
          .keys = {.lattice_solver = timestep_keys()},
          .read = read_timestep,
          .complete = set_reference_speed,
          .check = check_timestep,
          .report_settings = report_timestep};
}

}  // namespace roil::fluidsim
