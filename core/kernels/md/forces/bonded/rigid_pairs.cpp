#include "roil/md/forces/bonded/rigid_pairs.hpp"

#include <cmath>
#include <utility>

#include "roil/md/constraints/virtual_sites.hpp"
#include "roil/md/forces/pair/coulomb.hpp"

namespace roil::md {

AtomPairMap<double> rigid_distances(const Topology& topology) {
  AtomPairMap<double> distances(static_cast<int>(topology.atoms.size()));
  for (const ConstraintGroup& group : topology.constraints) {
    for (int k = 1; k < group.size; ++k)
      distances.add(group.atoms[0], group.atoms[k], group.lengths[k - 1]);
    if (group.water) distances.add(group.atoms[1], group.atoms[2], group.lengths[2]);
  }
  for (const VirtualSite& site : topology.virtual_sites) {
    const auto [a, b, c] = site.parents;
    const double *ab = distances.find(a, b), *ac = distances.find(a, c), *bc = distances.find(b, c);
    if (!ab || !ac || !bc || site.has_further_parents()) continue;
    const double along = (square(*ab) + square(*ac) - square(*bc)) / (2 * *ab);
    const Vec3d u{*ab, 0, 0}, v{along, std::sqrt(square(*ac) - square(along)), 0};
    const Vec3d r = site_offset(site, {u, v, {}});
    distances.add(site.atom, a, norm(r));
    distances.add(site.atom, b, norm(r - u));
    distances.add(site.atom, c, norm(r - v));
  }
  return distances;
}

RigidPairCorrection rigid_pair_correction(const System& system, double splitting,
                                          const std::vector<Vec3d>& positions) {
  RigidPairCorrection correction{.forces = std::vector<Vec3d>(positions.size())};
  const auto& field = system.forces.reaction_field;
  if (splitting == 0 && !(field && field->on_excluded_pairs)) return correction;
  const ExactEwald<double> coulomb{splitting, FieldCoulomb<double>::from(system.forces)};
  const auto excluded = [&, least = least_excluded_distance(system)](double distance) {
    return coulomb.excluded(Distance<double>::from_squared(square(std::max(distance, least))));
  };

  std::vector<Vec3d>& forces = correction.forces;
  const AtomPairMap<double> rigid = rigid_distances(system.topology);
  for (const auto& [a, b] : system.topology.exclusions) {
    const double* length = rigid.find(a, b);
    if (!length) continue;
    const double charges = system.species.excluded_charges({a, b});
    const Vec3d r = positions[b] - positions[a];
    const PairResult<double> pair = excluded(norm(r));
    correction.energy += charges * (pair.energy - excluded(*length).energy);
    forces[b] += r * (charges * pair.force_over_r);
    forces[a] -= r * (charges * pair.force_over_r);
  }
  // A site may be built from earlier ones.
  const auto& sites = system.topology.virtual_sites;
  for (std::size_t k = sites.size(); k-- > 0;) {
    const VirtualSite& site = sites[k];
    if (site.has_further_parents()) continue;  // It is in no rigid pair.
    const auto [a, b, c] = site.parents;
    const Vec3d f = std::exchange(forces[site.atom], {});
    const SiteArms shares =
        site_arm_forces(site, {positions[b] - positions[a], positions[c] - positions[a], {}}, f);
    forces[b] += shares.u;
    forces[c] += shares.v;
    forces[a] += f - shares.u - shares.v;
  }
  return correction;
}

}  // namespace roil::md
