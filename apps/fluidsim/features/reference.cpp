// The reference scales, from which the lattice gets its time step and the log its dimensionless
// numbers.

#include <algorithm>

#include "roil/fluidsim/features/features.hpp"

namespace roil::fluidsim {
namespace {

deck::Key reference_key() {
  return deck::record(
             "reference", "a typical velocity and length",
             {deck::quantity("velocity", Quantity::velocity, "a typical speed")
                  .about("For the Mach and Reynolds numbers and the coefficients.")
                  .positive(),
              length_key("length", "a typical size")
                  .about("For the Reynolds and Nusselt numbers. By default the domain's "
                         "shortest side.")
                  .positive()
                  .optional(),
              deck::quantity("temperature_difference", Quantity::temperature, "for Nusselt numbers")
                  .about("By default, the spread of the temperatures that faces and bodies "
                         "hold; if that is zero, with the initial ones too.")
                  .positive()
                  .optional(),
              deck::list_of(number_key("drag_direction", "that of drag")
                                .about("By default +x. The frontal area is seen from there."))
                  .optional(),
              deck::list_of(number_key("lift_direction", "that of lift")
                                .about("By default +y in a 2D flow, and +z otherwise."))
                  .optional()})
      .about("The lattice needs it.");
}

Setup::Reference read_reference_scales(const deck::Value& keys, const Domain& domain) {
  const Vec3<int> cells = domain.grid.cells;
  const int shortest = std::min({cells.x, cells.y, domain.grid.flat ? cells.x : cells.z});
  Setup::Reference reference{.velocity = keys["velocity"].number,
                             .length = shortest * domain.spacing,
                             .drag_direction = {1, 0, 0}};
  reference.lift_direction[domain.dimensions() - 1] = 1;
  if (const deck::Value* length = keys.find("length")) reference.length = length->number;
  if (const deck::Value* drag = keys.find("drag_direction")) {
    reference.drag_direction = domain.read_direction(*drag);
  }
  if (const deck::Value* lift = keys.find("lift_direction")) {
    reference.lift_direction = domain.read_direction(*lift);
  }
  return reference;
}

void read_reference(Setup& setup) {
  const deck::Value* keys = setup.deck.root.find("reference");
  if (!keys) {
    setup.deck.root.fail(
        "needs a 'reference' with a typical 'velocity', which sets the lattice's time step");
  }
  setup.reference = read_reference_scales(*keys, setup.domain);
}

}  // namespace

Feature reference_feature() {
  return {.only_for = SolverType::lattice,
          .keys = {.top = {reference_key().optional()}},
          .read = read_reference};
}

}  // namespace roil::fluidsim
