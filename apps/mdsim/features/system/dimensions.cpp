// `system.dimensions`: a system whose atoms stay in one plane. Forces between such atoms lie in the
// plane anyway, so only random velocities and the counts of degrees of freedom differ.

#include <algorithm>

#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/features/system/box.hpp"
#include "roil/mdsim/setup/setup.hpp"
#include "roil/model/molecules/constraints/networks.hpp"
#include "roil/model/molecules/prepare/positions.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key dimensions_key() {
  return integer("dimensions", "2 keeps the atoms in their plane of equal z")
      .about(
          "The box then has a depth of 1 in the unit of length of `units`, so that a pressure is a "
          "force per length.")
      .at_least(2)
      .at_most(3)
      .optional();
}

const Value* find_two_dimensions(const Deck& deck) {
  const Value* key = deck["system"].find("dimensions");
  return key && key->integer == 2 ? key : nullptr;
}

/// An item of a stage's list, such as an indenter, or the stage's field.
void refuse_push_out_of_plane(const Value& item) {
  for (const char* name : {"force", "total_force", "acceleration", "field", "velocity"}) {
    const Value* vector = item.find(name);
    if (!vector || vector->children.size() != 3 || vector->item(2).number == 0) continue;
    vector->fail("has a z component, and the system has two dimensions");
  }
  const Value *shape = item.find("shape"), *axis = item.find("axis");
  const bool is_round = shape && shape->text != "plane";
  if (is_round == (axis && axis->text == "z")) return;
  item.fail(
      "in two dimensions, a round body is a cylinder along z, and a flat one is across x or y");
}

void refuse_keys_of_three_dimensions(const Deck& deck) {
  if (!find_two_dimensions(deck)) return;
  const auto refuse = [](const Value* key) {
    if (key) key->fail("needs three dimensions");
  };
  refuse(deck["output"].find("green_kubo"));
  for (const Value& stage : deck["stages"].children) {
    refuse(stage.find("thermostats"));
    refuse(stage.find("heat"));
    if (const Value* field = stage.find("electric_field")) refuse_push_out_of_plane(*field);
    for (const char* name : {"applied_forces", "moving", "indenters", "walls"}) {
      const Value* list = stage.find(name);
      if (list) std::ranges::for_each(list->children, refuse_push_out_of_plane);
    }
  }
}

void flatten_system(const Deck& deck, Inputs& inputs) {
  const Value* key = find_two_dimensions(deck);
  if (!key) return;
  MolecularSystem& system = inputs.system;
  Frame& frame = system.frame;
  if (!frame.box) key->fail("needs a box");
  if (const auto periodic = read_periodic(deck); periodic && periodic->value[2]) {
    periodic->source.fail("z can't be periodic in two dimensions");
  }
  if (deck["system"]["replicate"].item(2).integer > 1) key->fail("allows no copies along z");
  const auto [low, high] = position_bounds(frame.positions);
  if (low.z != high.z) key->fail("the atoms don't all have the same z");
  const double depth = 1 / deck.units.scale(Quantity::length);
  system.periodic[2] = false;
  frame.box->c = {0, 0, depth};
  for (Vec3d& position : frame.positions) position.z = depth / 2;
  for (Vec3d& velocity : frame.velocities) velocity.z = 0;
}

void keep_atoms_in_plane(Setup& setup, const Archive* /*resumed*/) {
  const Value* key = find_two_dimensions(setup.deck);
  if (!key) return;
  if (!constrained_distances(setup.system.topology).empty())
    key->fail("does not go with constraints");
  // The mesh's small errors have a part along z, which would take the atoms out of their plane.
  if (setup.system.forces.slab_correction)
    key->fail("does not go with PME; 'method: reaction-field' in 'forces.electrostatics' does");
  const auto [low, high] = position_bounds(setup.system.frame.positions);
  if (low.z != high.z) key->fail("the atoms of 'start_from' don't all have the same z");
  setup.system.forces.dimensions = 2;
}

void describe_dimensions(const Node& deck, driver::Methods& methods) {
  if (deck["system.dimensions"].text == "2") methods.say("The system was two-dimensional.");
}

}  // namespace

Feature dimensions_feature() {
  return {.keys = {.system = {dimensions_key()}},
          .check_keys = refuse_keys_of_three_dimensions,
          .read_inputs = flatten_system,
          .complete = keep_atoms_in_plane,
          .describe_system = describe_dimensions};
}

}  // namespace roil::mdsim
