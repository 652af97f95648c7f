#pragma once

#include "roil/md/state/force_task.hpp"
#include "roil/model/molecules/virtual_sites.hpp"

namespace roil::md {

/// The forces on a site's three parents that are equivalent to `f` on the site.
ROIL_INLINE void share_site_force(const VirtualSite& site, Vec3d u, Vec3d v, Vec3d f,
                                  Vec3d* shares) {
  shares[1] = f * site.a + cross(v, f) * site.c;
  shares[2] = f * site.b + cross(f, u) * site.c;
  shares[0] = f - shares[1] - shares[2];
}

/// Puts a site at `r`, and clears its force.
template <class Real>
ROIL_INLINE void place_site(const AtomsView<Real>& atoms, const Box& box, int slot, Vec3d r) {
  const Position position{r, atoms.position[slot].image};
  atoms.position[slot] = position;
  atoms.particle[slot].r = position.wrapped(box).template as<Real>();
  atoms.force.clear(slot);
}

/// Sites that have kernels of their own. One in the plane of a rigid water needs none, since it
/// rides in that water's Group.
template <class Real>
class VirtualSites {
 public:
  VirtualSites(Stream& stream, const std::vector<VirtualSite>& sites) : sites_(stream, sites) {}

  /// Adds each site's force to its parents'.
  void pass_on_forces(Stream& stream, const ForceTask<Real>& task) const;
  /// Follows the parents' move, and clears the sites' forces.
  void place(Stream& stream, const ForceTask<Real>& task) const;

 private:
  Buffer<VirtualSite> sites_;
};

}  // namespace roil::md
