#include "roil/md/constraints/virtual_sites.hpp"

namespace roil::md {
namespace {

/// The slots of a site and its parents, the first parent's position, and the vectors from there to
/// the other two.
template <class Real>
struct SiteAtoms {
  int slot, parents[3];
  Vec3d origin, u, v;

  ROIL_INLINE SiteAtoms(const AtomsView<Real>& atoms, const VirtualSite& site)
      : slot(atoms.slot_of[site.atom]),
        parents{atoms.slot_of[site.parents[0]], atoms.slot_of[site.parents[1]],
                atoms.slot_of[site.parents[2]]},
        origin(atoms.position[parents[0]].r),
        u(atoms.position[parents[1]].r - origin),
        v(atoms.position[parents[2]].r - origin) {}
};

template <class Real>
struct SpreadSiteForce {
  AtomsView<Real> atoms;
  const VirtualSite* sites;

  template <bool Summing>
  ROIL_INLINE void apply(int index, PotentialSums& sums) const {
    const VirtualSite site = sites[index];
    const SiteAtoms<Real> site_atoms(atoms, site);
    const Vec3d f = atoms.force.total(site_atoms.slot);
    Vec3d parent_forces[3];
    spread_site_force(site, site_atoms.u, site_atoms.v, f, parent_forces);
    for (int k = 0; k < 3; ++k)
      atoms.force.for_this_thread().add(site_atoms.parents[k], parent_forces[k].as<Real>());
    // An out-of-plane site does not move affinely when the box is strained, so the virial of the
    // force on the site is replaced by that of the forces on its parents.
    sums.virial.add_outer(site_atoms.u, parent_forces[1]);
    sums.virial.add_outer(site_atoms.v, parent_forces[2]);
    sums.virial.add_outer(site_offset(site, site_atoms.u, site_atoms.v), -f);
  }
};

template <class Real>
struct ConstructSite {
  AtomsView<Real> atoms;
  const Cell<Real>* cell;
  const VirtualSite* sites;

  ROIL_HD void operator()(int index) const {
    const VirtualSite site = sites[index];
    const SiteAtoms<Real> site_atoms(atoms, site);
    place_site(atoms, cell->box, site_atoms.slot,
               site_atoms.origin + site_offset(site, site_atoms.u, site_atoms.v));
  }
};

}  // namespace

template <class Real>
void VirtualSites<Real>::spread_forces(Stream& stream, const ForceTask<Real>& task) const {
  for_each_tallying(stream, "forces of sites", static_cast<int>(sites_.size()), task, main_branch,
                    SpreadSiteForce<Real>{task.atoms, sites_.data()});
}

template <class Real>
void VirtualSites<Real>::place(Stream& stream, const ForceTask<Real>& task) const {
  parallel_for(stream, "place sites", static_cast<int>(sites_.size()),
               ConstructSite<Real>{task.atoms, &task.control->cell, sites_.data()});
}

template class VirtualSites<float>;
template class VirtualSites<double>;

}  // namespace roil::md
