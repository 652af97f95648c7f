#pragma once

#include <vector>

#include "roil/model/molecules/bias/biasing.hpp"
#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/settings.hpp"

namespace roil::md {

/// Each atom's fraction of the total mass of `atoms`. Where all are massless, they count alike.
std::vector<double> mass_fractions(const Topology& topology, const std::vector<int>& atoms);

/// Chooses the periodic images that a collective restraint acts on, once, when its stage starts.
/// Positions are never wrapped, so from then on the groups stay whole and the value is continuous.
class GroupImages {
 public:
  /// The frame's molecules are whole. `topology` and `frame` outlive this.
  GroupImages(const Topology& topology, const Frame& frame, Periodic periodic);

  /// For each group, the fractional shift of its centre of mass that makes the group whole, and
  /// puts it nearest to the group before. Groups that all lie in one molecule need none. Throws
  /// InputError if a group has no centre, or if an image would be nearer than the target.
  std::vector<Vec3d> find(const CollectiveRestraint& restraint) const;
  /// For each atom of each group, the fractional shift that makes the group whole. There are none
  /// for a variable without centres. Throws InputError if a group has no centre.
  std::vector<Vec3d> find(const Variable& variable) const;

  /// Throws InputError if the target is beyond half of the box. `find` checks this too.
  void require_near_target(const CollectiveRestraint& restraint) const;

  /// Whether the restraint keeps the images that `find` chose. One with k = 0 between molecules
  /// only logs a value, and the molecules may diffuse apart, so it takes the nearest images at each
  /// step.
  bool is_unwrapped(const CollectiveRestraint& restraint) const {
    return restraint.k > 0 || is_in_one_piece(restraint.groups);
  }

  bool is_in_one_piece(const std::vector<std::vector<int>>& groups) const;

 private:
  /// The periodic edges whose images would change a value that depends on these `axes`.
  Periodic edges_that_count(Vec3d axes) const;
  /// The fractional shift of each atom that brings a group's pieces together. `advice` ends the
  /// message for a group that has no centre.
  std::vector<Vec3d> make_whole(const std::vector<int>& atoms, Vec3d axes,
                                const char* advice) const;

  const Topology& topology_;
  const Frame& frame_;
  Periodic periodic_;
  /// For each atom, the piece that is shifted as one: its molecule, or the atom alone if that
  /// molecule is bonded to its own image.
  std::vector<int> pieces_;
};

}  // namespace roil::md
