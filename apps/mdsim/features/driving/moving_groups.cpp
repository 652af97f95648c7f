// `moving`: groups of atoms that keep a set velocity, like LAMMPS's `fix move linear`.

#include <algorithm>

#include <fmt/core.h>

#include "roil/mdsim/features/driving/named_entries.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/values.hpp"
#include "roil/model/molecules/constraints/networks.hpp"
#include "roil/model/molecules/describe.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key moving_key() {
  return list_of(record(
      "moving", "groups of atoms that move at a set velocity",
      {text("name", "the start of its columns in the log")
           .about("`NAME.force_x`, `_y` and `_z` are the force on the group."),
       text("select", "the atoms to move")
           .about("An atom that is constrained to one moves too. They count in no temperature."),
       list_of(quantity("velocity", Quantity::velocity, "along x, y and z")).of_length(3)}));
}

/// `atoms`, and those that share a constraint with one of them.
std::vector<int> with_constrained_partners(std::vector<int> atoms, const Topology& topology) {
  std::vector<bool> is_selected(topology.atoms.size());
  for (const int atom : atoms) is_selected[atom] = true;
  for (const ConstraintGroup& group : topology.constraints) {
    const std::vector<int> members(group.atoms.begin(), group.atoms.begin() + group.size);
    if (std::ranges::none_of(members, [&](int atom) { return bool{is_selected[atom]}; })) continue;
    for (const int atom : members) {
      if (!is_selected[atom]) atoms.push_back(atom);
    }
  }
  return atoms;
}

void read_moving_groups(const Value& stage, const Setup& setup, md::Stage& settings) {
  const Value* list = stage.find("moving");
  if (!list) return;
  const Topology& topology = setup.system.topology;
  std::vector<bool> is_taken(topology.atoms.size());
  for (const int atom : settings.frozen) is_taken[atom] = true;
  for (const Value& keys : list->children) {
    const Value &select = keys["select"], &velocity = keys["velocity"];
    md::MovingGroup group{
        with_constrained_partners(read_selection(select, topology), topology),
        {velocity.item(0).number, velocity.item(1).number, velocity.item(2).number}};
    select.blame([&] { require_whole_networks(topology, group.atoms); });
    for (const int atom : group.atoms) {
      if (is_taken[atom]) {
        select.fail(fmt::format("{} is frozen, or is in an earlier moving group",
                                describe_atom(topology, atom)));
      }
      is_taken[atom] = true;
    }
    std::get<md::Dynamics>(settings.method).moving.push_back(std::move(group));
  }
}

void add_moving_columns(const Setup& setup, std::vector<LogColumn>& columns) {
  const auto along = [](int axis) {
    return [axis](const md::Observables& seen, int index) {
      return seen.moving_forces.at(index)[axis];
    };
  };
  add_entry_columns(setup, {"moving"},
                    {{"force_x", Quantity::force, along(0)},
                     {"force_y", Quantity::force, along(1)},
                     {"force_z", Quantity::force, along(2)}},
                    columns);
}

void describe_moving_groups(const Node& stage, driver::Methods& /*methods*/,
                            std::string& sentence) {
  for (const Node& keys : stage["moving"].children) {
    sentence += fmt::format(", with the atoms '{}' moving at ({})", keys["select"].text,
                            joined_text(keys["velocity"], ", "));
  }
}

}  // namespace

Feature moving_groups_feature() {
  return {.keys = {.stage = {for_dynamics(moving_key().or_empty())}},
          .read_stage = read_moving_groups,
          .add_columns = add_moving_columns,
          .describe_stage = describe_moving_groups};
}

}  // namespace roil::mdsim
