#include "roil/md/constraints/virtual_sites.hpp"

namespace roil::md {
namespace {

/// A site's slot, its parents' slots, and their positions.
template <class Real>
struct Family {
  int slot, parents[3];
  Vec3d origin, u, v;

  ROIL_INLINE Family(const AtomsView<Real>& atoms, const VirtualSite& site)
      : slot(atoms.slot_of[site.atom]),
        parents{atoms.slot_of[site.parents[0]], atoms.slot_of[site.parents[1]],
                atoms.slot_of[site.parents[2]]},
        origin(atoms.position[parents[0]].r),
        u(atoms.position[parents[1]].r - origin),
        v(atoms.position[parents[2]].r - origin) {}
};

template <class Real>
struct PassOn {
  AtomsView<Real> atoms;
  const VirtualSite* sites;

  template <bool Summing>
  ROIL_INLINE void apply(int index, PotentialSums& sums) const {
    const VirtualSite site = sites[index];
    const Family<Real> family(atoms, site);
    const Vec3d f = atoms.force.total(family.slot);
    Vec3d shares[3];
    share_site_force(site, family.u, family.v, f, shares);
    for (int k = 0; k < 3; ++k) atoms.force.own().add(family.parents[k], shares[k].as<Real>());
    // A site off its parents' plane doesn't follow a strain as they do.
    sums.virial.add_outer(family.u, shares[1]);
    sums.virial.add_outer(family.v, shares[2]);
    sums.virial.add_outer(site_offset(site, family.u, family.v), -f);
  }
};

template <class Real>
struct Place {
  AtomsView<Real> atoms;
  const Cell<Real>* cell;
  const VirtualSite* sites;

  ROIL_HD void operator()(int index) const {
    const VirtualSite site = sites[index];
    const Family<Real> family(atoms, site);
    place_site(atoms, cell->box, family.slot,
               family.origin + site_offset(site, family.u, family.v));
  }
};

}  // namespace

template <class Real>
void VirtualSites<Real>::pass_on_forces(Stream& stream, const ForceTask<Real>& task) const {
  for_each_tallying(stream, "forces of sites", static_cast<int>(sites_.size()), task, main_branch,
                    PassOn<Real>{task.atoms, sites_.data()});
}

template <class Real>
void VirtualSites<Real>::place(Stream& stream, const ForceTask<Real>& task) const {
  parallel_for(stream, "place sites", static_cast<int>(sites_.size()),
               Place<Real>{task.atoms, &task.control->cell, sites_.data()});
}

template class VirtualSites<float>;
template class VirtualSites<double>;

}  // namespace roil::md
