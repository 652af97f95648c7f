#include "roil/md/forces/restraints/references.hpp"

#include "roil/md/forces/restraints/group_images.hpp"
#include "roil/md/state/archive_vectors.hpp"

namespace roil::md {

int count_imaged_members(const Variable& variable) {
  std::size_t count = 0;
  for (const std::vector<int>& group : variable.groups) count += group.size();
  return variable.has_centres() ? static_cast<int>(count) : 0;
}

RestraintReferences find_references(const System& system, const Frame& frame, BoxFlips flips) {
  RestraintReferences references;
  for (const Restraint& restraint : system.stage->restraints) {
    const bool is_input = restraint.reference == Restraint::Reference::input;
    const Frame& source = is_input ? system.input : frame;
    const BoxFlips since = is_input ? flips : BoxFlips{};
    const Box box = source.box.value_or(Box{});
    for (std::size_t k = 0; k < restraint.atoms.size(); ++k) {
      const Vec3d point = is_input && !restraint.points.empty()
                              ? restraint.points.at(k)
                              : source.positions[restraint.atoms[k]];
      references.of_atoms.push_back(since.to_flipped(box.fractional(point)));
    }
  }
  const auto& biasing = system.stage->biasing;
  if (system.stage->collective_restraints.empty() && !biasing) return references;
  const GroupImages images(system.topology, frame, system.forces.periodic);
  for (std::size_t index = 0; biasing && index < biasing->variables->size(); ++index) {
    const Variable& variable = (*biasing->variables)[index];
    for (const Vec3d image : images.find(variable)) references.member_images.push_back(image);
    references.is_in_one_piece.push_back(images.is_in_one_piece(variable.groups));
  }
  for (const CollectiveRestraint& restraint : system.stage->collective_restraints) {
    if (restraint.variable) {
      references.is_unwrapped.push_back(0);
      references.of_groups.emplace_back();
      continue;
    }
    for (const Vec3d image : images.find(restraint)) references.images.push_back(image);
    references.is_unwrapped.push_back(images.is_unwrapped(restraint));
    const std::vector<int>& atoms = restraint.groups.front();
    const std::vector<double> weights = mass_fractions(system.topology, atoms);
    Vec3d centre{};
    for (std::size_t k = 0; k < atoms.size(); ++k) centre += frame.positions[atoms[k]] * weights[k];
    references.of_groups.push_back(frame.box.value_or(Box{}).fractional(centre));
  }
  return references;
}

void save_references(const RestraintReferences& references, Archive& archive) {
  put_vectors(archive, "md/anchors/atoms", references.of_atoms);
  put_vectors(archive, "md/anchors/groups", references.of_groups);
  if (!references.is_in_one_piece.empty())
    archive.put("md/anchors/is_in_one_piece", references.is_in_one_piece);
  if (!references.member_images.empty())
    put_vectors(archive, "md/anchors/members", references.member_images);
  if (references.images.empty()) return;
  put_vectors(archive, "md/anchors/images", references.images);
  archive.put("md/anchors/is_unwrapped", references.is_unwrapped);
}

RestraintReferences load_references(const Archive& archive, const Stage& stage) {
  std::size_t atoms = 0, groups = 0;
  for (const Restraint& restraint : stage.restraints) atoms += restraint.atoms.size();
  for (const CollectiveRestraint& restraint : stage.collective_restraints)
    groups += restraint.groups.size();
  const std::size_t collectives = stage.collective_restraints.size();

  RestraintReferences references;
  references.of_atoms = get_vectors(archive, "md/anchors/atoms", atoms);
  references.of_groups = get_vectors(archive, "md/anchors/groups", collectives);
  if (stage.biasing && !stage.biasing->variables->empty()) {
    std::size_t members = 0;
    for (const Variable& variable : *stage.biasing->variables)
      members += count_imaged_members(variable);
    if (members > 0) references.member_images = get_vectors(archive, "md/anchors/members", members);
    references.is_in_one_piece = archive.get<Archive::Integers>("md/anchors/is_in_one_piece",
                                                                stage.biasing->variables->size());
  }
  if (!archive.contains("md/anchors/images")) return references;
  references.images = get_vectors(archive, "md/anchors/images", groups);
  references.is_unwrapped = archive.get<Archive::Integers>("md/anchors/is_unwrapped", collectives);
  return references;
}

}  // namespace roil::md
