#include "roil/md/forces/restraints/references.hpp"

#include "roil/md/forces/restraints/group_images.hpp"
#include "roil/md/state/archive_vectors.hpp"

namespace roil::md {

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
  if (system.stage->collective_restraints.empty()) return references;
  const GroupImages images(system.topology, frame, system.forces.periodic);
  for (const CollectiveRestraint& restraint : system.stage->collective_restraints) {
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
  if (!archive.contains("md/anchors/images")) return references;
  references.images = get_vectors(archive, "md/anchors/images", groups);
  references.is_unwrapped = archive.get<Archive::Integers>("md/anchors/is_unwrapped", collectives);
  return references;
}

}  // namespace roil::md
