// `system.groups`: named sets of atoms, for selections.

#include <utility>

#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/values.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

constexpr std::array group_axes = {"x", "y", "z"};

Key groups_key() {
  std::vector<Key> keys = {selection_key("the atoms to choose from")};
  for (const char* axis : group_axes) {
    keys.push_back(
        list_of(quantity(axis, Quantity::length, "the range to lie in")).of_length(2).optional());
  }
  keys.push_back(text("where", "a condition on x, y and z")
                     .about("As in `build.steps`. It is tested on an atom's image in the box.")
                     .optional());
  return table_of(record("groups", "sets of atoms for selections, by name", keys)
                      .about("They go by the input positions: `{base: {select: type Cu, z: [0 A, 5 "
                             "A]}}` gives `group base`."));
}

void read_named_groups(const Deck& deck, const Inputs& /*inputs*/, SystemSettings& settings) {
  const Value* table = deck["system"].find("groups");
  if (!table) return;
  for (const Value& keys : table->children) {
    GroupDefinition& group = settings.groups.emplace_back();
    group.name = keys.name;
    group.source = source_of(keys);
    group.selection = setting_of(keys["select"], keys["select"].text);
    group.region = read_region(keys);
    for (int axis = 0; axis < 3; ++axis) {
      if (const Value* range = keys.find(group_axes[axis])) {
        group.ranges[axis] = std::array{range->item(0).number, range->item(1).number};
      }
    }
  }
}

}  // namespace

Feature groups_feature() {
  return {.keys = {.system = {groups_key().optional()}}, .read_settings = read_named_groups};
}

}  // namespace roil::mdsim
