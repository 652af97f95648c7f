#pragma once

// Harmonic restraints on single atoms, and on distances and dihedral angles between the centres of
// mass of groups.

#include <string>
#include <vector>

#include "roil/md/forces/force.hpp"
#include "roil/md/forces/restraints/references.hpp"
#include "roil/md/state/force_task.hpp"

namespace roil::md {

struct RestrainedAtom {
  /// The weights are factors on the force constant, along x, y and z.
  Vec3d reference, weights;
  int atom;
  /// The index of the force constant among the parameters.
  int parameter;
  /// Of the flat bottom, as `Restraint::radius`.
  double radius;
};

/// An atom of a group, with its fraction of the group's mass.
struct GroupMember {
  int atom, group;
  double weight;
};

struct IndexRange {
  int begin, end;
};

struct RestrainedGroups {
  IndexRange groups;
  /// One for each axis that counts towards a distance, and zero for the others.
  Vec3d axes;
  Vec3d reference;
  /// The index of the force constant among the parameters. The target follows it.
  int parameter;
  bool is_unwrapped;
};

/// The restraints of one stage. Their parameters are "restraints.N.k", "collective_restraints.N.k"
/// and "collective_restraints.N.target", and their saved state is their reference points.
template <class Real>
class Restraints final : public Force {
 public:
  /// Both arguments outlive it. `restore` must bring the reference points before the first step.
  Restraints(const Topology& topology, const Stage& stage) : topology_(topology), stage_(stage) {}

  std::vector<std::string> energy_terms() const override {
    return term::names_of({term::restraint});
  }
  std::vector<Parameter> parameters() const override;
  void add_forces(const ForceStep& step) override;
  void save(Archive& archive, Stream& stream) const override;
  void restore(const Archive& archive, Stream& stream) override;

  /// Each collective restraint's distance or angle, as of the last forces. Waits for the stream.
  std::vector<double> values(Stream& stream) const { return values_.download(stream); }

 private:
  const Topology& topology_;
  const Stage& stage_;
  RestraintReferences references_;
  Buffer<RestrainedAtom> atoms_;
  Buffer<RestrainedGroups> collectives_;
  Buffer<GroupMember> members_;
  /// A team adds up a chunk, which is a range of members. A group is a range of chunks.
  Buffer<IndexRange> chunks_, groups_;
  Buffer<Vec3d> images_, chunk_centres_, group_forces_;
  Buffer<double> values_;
};

}  // namespace roil::md
