#include "roil/model/molecules/prepare/prepare.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "roil/model/molecules/alchemy/end_states.hpp"
#include "roil/model/molecules/builders/replicate.hpp"
#include "roil/model/molecules/builders/sample.hpp"
#include "roil/model/molecules/prepare/boundaries.hpp"
#include "roil/model/molecules/prepare/hydrogen_mass.hpp"
#include "roil/model/molecules/prepare/nonbonded.hpp"

namespace roil {
namespace {

/// The system keeps its lack of a box, so a run in vacuum may start from a periodic one.
void replace_frame(MolecularSystem& system, Setting<Frame> start) {
  if (start.value.positions.size() != system.topology.atoms.size()) {
    start.source.fail(fmt::format("has {} atoms, and this deck's system has {}",
                                  start.value.positions.size(), system.topology.atoms.size()));
  }
  const bool has_box = system.frame.box.has_value();
  if (has_box && !start.value.box) {
    start.source.fail("has no box, and this deck's system needs one");
  }
  system.frame = std::move(start.value);
  system.positions_source = std::move(start.source);
  if (!has_box) system.frame.box.reset();
}

void replicate_system(MolecularSystem& system, const Setting<std::array<int, 3>>& copies) {
  const auto per_copy = static_cast<int>(system.topology.atoms.size());
  require_copies_fit(copies, per_copy);
  copies.source.locate_errors(
      [&] { replicate(system.topology, system.frame, copies.value, system.periodic); });
  for (PositionRestraint& restraint : system.restraints) {
    const std::vector<int> first_copy = restraint.atoms;
    for (int offset = per_copy; offset < std::ssize(system.topology.atoms); offset += per_copy) {
      for (const int atom : first_copy) restraint.atoms.push_back(atom + offset);
    }
  }
}

void define_group(MolecularSystem& system, const GroupDefinition& group) {
  std::vector<int> atoms = resolve_selection(group.selection, system.topology);
  for (int axis = 0; axis < 3; ++axis) {
    const auto& range = group.ranges[axis];
    if (!range) continue;
    std::erase_if(atoms, [&](int atom) {
      const double coordinate = system.frame.positions[atom][axis];
      return coordinate < range->front() || coordinate > range->back();
    });
  }
  if (group.region) {
    const double scale = system.units.scale(Quantity::length);
    std::erase_if(atoms, [&](int atom) {
      const Vec3d position = system.frame.positions[atom];
      const Box box = system.frame.box.value_or(Box{});
      return !lies_in(*group.region, image_in_box(position, box, system.periodic) * scale);
    });
  }
  if (atoms.empty()) group.source.fail("no atom lies in this range");
  if (!system.topology.groups.emplace(group.name, std::move(atoms)).second) {
    group.source.fail("the index file has a group of this name");
  }
}

void prepare_for_dynamics(MolecularSystem& system, const SystemSettings& settings) {
  Topology& topology = system.topology;
  if (const auto& mass = settings.hydrogen_mass) {
    mass->source.locate_errors([&] { repartition_hydrogen_mass(topology, mass->value); });
  }
  if (const auto& choice = settings.constraints) {
    choice->source.locate_errors([&] { constrain(topology, choice->value); });
  } else if (!topology.fixed_distances.empty()) {
    system.topology_source.locate_errors([&] { constrain(topology, Constraints::stated); });
  }
}

}  // namespace

double PreparedSystem::longest_cutoff() const {
  double longest = forces.cutoff;
  for (const md::PairTerm& term : forces.pairs) longest = std::max(longest, term.cutoff);
  return longest;
}

PreparedSystem prepare(SystemDescription description) {
  const SystemSettings& settings = description.settings;
  OptionalSetting<Frame>& start = description.start;
  PreparedSystem system{std::move(description.system)};

  const SystemBoundaries boundaries = choose_boundaries(system, settings);
  system.periodic = boundaries.periodic;
  system.has_physical_box = boundaries.has_physical_box;
  if (!boundaries.has_physical_box) system.frame.box.reset();
  mark_direct_bonds(system);

  const bool starts_with_one_copy =
      start && start->value.positions.size() == system.topology.atoms.size();
  if (starts_with_one_copy) replace_frame(system, *std::exchange(start, std::nullopt));
  prepare_positions(system);
  replicate_system(system, settings.copies);
  if (start) {
    replace_frame(system, std::move(*start));
    prepare_positions(system);
  }
  if (boundaries.has_box && !system.frame.box) {
    system.frame.box = enclosing_box(system.frame.positions);
  }

  for (const GroupDefinition& group : settings.groups) define_group(system, group);
  system.long_bonds = find_long_bonds(system);
  prepare_nonbonded(system, settings.nonbonded);
  if (settings.is_single_point) return system;
  if (settings.is_alchemical) {
    use_larger_masses(system.topology);
    constrain_both_states(system.topology, [&] { prepare_for_dynamics(system, settings); });
  } else {
    prepare_for_dynamics(system, settings);
  }
  return system;
}

}  // namespace roil
