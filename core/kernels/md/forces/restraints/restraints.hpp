#pragma once

#include <cstdint>
#include <vector>

#include "roil/md/state/force_task.hpp"
#include "roil/model/molecules/settings.hpp"

namespace roil::md {

/// The points that a stage's restraints hold to. They are fractional, and so follow the box.
struct Anchors {
  /// For each atom of each position restraint in turn.
  std::vector<Vec3d> of_atoms;
  /// For each collective restraint, the centre of its first group.
  std::vector<Vec3d> of_groups;
  /// For each group of each collective restraint: what GroupImages adds to its centre. With none,
  /// nothing is added, and each restraint takes the nearest images of the centres.
  std::vector<Vec3d> images;
  /// For each collective restraint, as GroupImages::is_unwrapped says.
  std::vector<std::int64_t> is_unwrapped;
};

/// Each atom's part of the atoms' total mass.
std::vector<double> mass_shares(const Topology& topology, const std::vector<int>& atoms);

struct RestrainedAtom {
  Vec3d anchor, k;
  int atom;
};

/// An atom of a group, with its share of the group's mass.
struct Member {
  int atom, group;
  double weight;
};

struct IndexRange {
  int begin, end;
};

struct RestrainedGroups {
  IndexRange groups;
  double k, target;
  Vec3d axes, anchor;
  bool is_unwrapped;
};

/// Restraints on single atoms, and on the centres of groups.
template <class Real>
class Restraints {
 public:
  Restraints(Stream& stream, const Topology& topology, const Stage& stage, const Anchors& anchors);

  void add_forces(Stream& stream, const ForceTask<Real>& task) const;
  /// Of the collective restraints, as of the last forces. Waits for the stream.
  std::vector<double> values(Stream& stream) const { return values_.download(stream); }

 private:
  Buffer<RestrainedAtom> atoms_;
  Buffer<RestrainedGroups> collectives_;
  Buffer<Member> members_;
  /// A team adds up a chunk of members, and a group is a range of chunks.
  Buffer<IndexRange> chunks_, groups_;
  Buffer<Vec3d> images_, chunk_centres_, group_forces_;
  Buffer<double> values_;
};

}  // namespace roil::md
