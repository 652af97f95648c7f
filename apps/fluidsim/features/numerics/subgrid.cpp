// The subgrid models, and the checks on a flow that the grid doesn't resolve and that nothing
// damps.

#include <fmt/core.h>

#include "roil/fluidsim/features/features.hpp"
#include "roil/fluidsim/setup/advice.hpp"

namespace roil::fluidsim {
namespace {

/// Above this Reynolds number of a cell, no flow is stable without extra damping.
constexpr double unstable_cell_reynolds = 2000;

constexpr double qr_constant = 0.083;

deck::Key subgrid_key() {
  return deck::record("subgrid", "the model of eddies smaller than a cell",
                      {deck::choice("type", {"none", "smagorinsky", "qr"}, "the model")
                           .about("`qr` adds no viscosity to a laminar shear flow, and is for 3D "
                                  "flows with `cumulant`."),
                       number_key("constant", "Smagorinsky's constant")
                           .positive()
                           .at_most(1)
                           .by_default("0.1")
                           .only_with("type", {"smagorinsky"})})
      .or_single()
      .by_default("none");
}

void read_subgrid(Setup& setup) {
  if (const deck::Value* constant = setup.deck["solver"]["subgrid"].find("constant"))
    setup.flow.smagorinsky_constant = constant->number;
  const deck::Value& type = setup.deck["solver"]["subgrid"]["type"];
  if (type.text != "qr") return;
  if (setup.domain.grid.flat) type.fail("'qr' is zero in any 2D flow; use 'smagorinsky' or 'none'");
  setup.flow.qr_constant = qr_constant;
}

void check_cell_reynolds(const Setup& setup, Warnings& warnings) {
  const lbm::Collision& collision = setup.flow.collision;
  if (setup.flow.smagorinsky_constant > 0 || collision.damps_unresolved) return;
  const deck::Value& viscosity = setup.deck["fluid"]["viscosity"];
  if (setup.cell_reynolds() > unstable_cell_reynolds) {
    viscosity.fail(fmt::format(
        "the relaxation time is {:.8g} and the Reynolds number of a cell {:.0f}, which can't be "
        "stable with '{}'; {}",
        setup.relaxation_time(), setup.cell_reynolds(), collision.name,
        advise_more_damping(setup)));
  }
  if (setup.cell_reynolds() <= collision.max_cell_reynolds) return;
  warnings.push_back(viscosity.located(
      fmt::format("the relaxation time is {:.6g} and the Reynolds number of a cell {:.3g}, so "
                  "the flow may be unresolved and blow up; {}",
                  setup.relaxation_time(), setup.cell_reynolds(), advise_more_damping(setup))));
}

void describe_subgrid(const deck::Node& deck, driver::Methods& methods) {
  if (deck["solver.subgrid.type"].text == "qr") {
    methods.say(fmt::format("The QR subgrid model {} had a constant of {}.",
                            methods.cite("R. Verstappen, J. Sci. Comput. 49, 94 (2011)"),
                            qr_constant));
  }
  const deck::Node& constant = deck["solver.subgrid.constant"];
  if (!constant) return;
  methods.say(fmt::format("Smagorinsky's model {} had a constant of {}.",
                          methods.cite("J. Smagorinsky, Mon. Weather Rev. 91, 99 (1963)"),
                          constant.text));
}

}  // namespace

Feature subgrid_feature() {
  return {.only_for = SolverType::lattice,
          .keys = {.lattice_solver = {subgrid_key()}},
          .read = read_subgrid,
          .check = check_cell_reynolds,
          .describe_methods = describe_subgrid};
}

}  // namespace roil::fluidsim
