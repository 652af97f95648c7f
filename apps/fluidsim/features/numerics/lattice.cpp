// The lattice Boltzmann method and its collision operator.

#include <fmt/core.h>

#include "roil/fluidsim/features/features.hpp"

namespace roil::fluidsim {
namespace {

deck::Key collision_key() {
  return deck::choice("collision", lbm::collision_names(), "the collision operator")
      .about(
          "Use `trt` for laminar flow, `cumulant` for high Reynolds numbers, and "
          "`regularized` for speed.")
      .by_default("trt");
}

void read_collision(Setup& setup) {
  const deck::Value& viscosity = setup.deck["fluid"]["viscosity"];
  if (viscosity.number == 0) viscosity.fail("must be positive on a lattice");
  setup.flow.collision = lbm::find_collision(setup.deck["solver"]["collision"].text);
}

void report_lattice(const Setup& setup, Report& report) {
  report["stencil"] = setup.flow.collision.stencil_name(setup.domain.grid.flat);
  report["collision"] = setup.flow.collision.name;
  report["cell_size"] = Report::measure(setup.domain.spacing, Quantity::length, setup.deck.units);
}

void describe_lattice(const deck::Node& deck, driver::Methods& methods) {
  const deck::Node& solver = deck["solver"];
  for (const lbm::Collision& collision : lbm::collisions()) {
    if (collision.name != solver["collision"].text) continue;
    const std::string equilibrium =
        methods.cite("X. He and L.-S. Luo, J. Stat. Phys. 88, 927 (1997)");
    methods.say(fmt::format(
        "The solver was the lattice Boltzmann method, with an incompressible equilibrium {} and "
        "{} {}{}.",
        equilibrium, collision.description, methods.cite(std::string(collision.citation)),
        solver["mach"] ? ", at a Mach number of " + solver["mach"].text : ""));
  }
}

}  // namespace

Feature lattice_feature() {
  return {.only_for = SolverType::lattice,
          .keys = {.lattice_solver = {collision_key()}},
          .read = read_collision,
          .report_settings = report_lattice,
          .describe_methods = describe_lattice};
}

}  // namespace roil::fluidsim
