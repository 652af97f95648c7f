#include <algorithm>

#include "roil/device/loops/teams.hpp"
#include "roil/md/forces/bonded/dihedral.hpp"
#include "roil/md/forces/restraints/restraints.hpp"

namespace roil::md {
namespace {

constexpr int chunk_size = 128, most_groups = 4;

template <class Real>
struct HoldAtom {
  ForceTask<Real> task;
  const RestrainedAtom* restraints;

  template <bool Summing>
  ROIL_INLINE void apply(int index, PotentialSums& sums) const {
    const RestrainedAtom restraint = restraints[index];
    const int slot = task.atoms.slot_of[restraint.atom];
    const Vec3d d =
        task.atoms.position[slot].r - task.control->cell.box.cartesian(restraint.anchor);
    const Vec3d f = -times(d, restraint.k);
    task.atoms.force.own().add(slot, f.as<Real>());
    sums.energy[term::restraint] -= dot(d, f) / 2;
    sums.virial.add_outer(d, f);
  }
};

template <class Real>
struct CentreChunk {
  struct Scratch {
    Vec3d of_lane[32];
  };

  AtomsView<Real> atoms;
  const Member* members;
  const IndexRange* chunks;
  Vec3d* centres;

  ROIL_HD void operator()(int chunk, Scratch& scratch) const {
    Vec3d sum{};
    for (int k = chunks[chunk].begin + Team::lane(); k < chunks[chunk].end; k += Team::size()) {
      sum += atoms.position[atoms.slot_of[members[k].atom]].r * members[k].weight;
    }
    scratch.of_lane[Team::lane()] = sum;
    Team::sync();
    if (Team::lane() != 0) return;
    for (int lane = 1; lane < Team::size(); ++lane) sum += scratch.of_lane[lane];
    centres[chunk] = sum;
  }
};

template <class Real>
struct HoldGroups {
  const Cell<Real>* cell;
  const RestrainedGroups* restraints;
  const IndexRange* groups;
  const Vec3d *images, *chunk_centres;
  Vec3d* group_forces;
  double* values;

  template <bool Summing>
  ROIL_INLINE void apply(int index, PotentialSums& sums) const {
    const RestrainedGroups restraint = restraints[index];
    const int first = restraint.groups.begin, count = restraint.groups.end - first;
    // The centres form a chain from the first, or for a single group from its anchor.
    Vec3d r[most_groups] = {}, f[most_groups] = {}, before = centre(first);
    if (count == 1) r[1] = before - cell->box.cartesian(restraint.anchor);
    for (int k = 1; k < count; ++k) {
      const Vec3d next = centre(first + k);
      r[k] = r[k - 1] + (restraint.is_unwrapped ? next - before : cell->link(next - before));
      before = next;
    }

    double off = 0;
    if (count == most_groups) {
      const Dihedral<double> dihedral(r);
      off = angle_difference(values[index] = dihedral.angle(), restraint.target);
      dihedral.add_forces(-restraint.k * off, f);
    } else {
      const Vec3d d = times(r[1], restraint.axes);
      const double distance = values[index] = norm(d);
      off = distance - restraint.target;
      if (distance > 0) f[0] = d * (restraint.k * off / distance);
      f[1] = -f[0];
    }
    for (int k = 0; k < count; ++k) group_forces[first + k] = f[count == 1 ? 1 : k];
    for (int k = 1; k < most_groups; ++k) sums.virial.add_outer(r[k], f[k]);
    sums.energy[term::restraint] += restraint.k / 2 * off * off;
  }

  ROIL_HD Vec3d centre(int group) const {
    Vec3d sum = cell->box.cartesian(images[group]);
    for (int chunk = groups[group].begin; chunk < groups[group].end; ++chunk)
      sum += chunk_centres[chunk];
    return sum;
  }
};

template <class Real>
struct PullMember {
  AtomsView<Real> atoms;
  const Member* members;
  const Vec3d* group_forces;

  ROIL_HD void operator()(int index) const {
    const Member member = members[index];
    atoms.force.own().add(atoms.slot_of[member.atom],
                          (group_forces[member.group] * member.weight).template as<Real>());
  }
};

template <class Container>
int size_of(const Container& container) {
  return static_cast<int>(container.size());
}

}  // namespace

template <class Real>
Restraints<Real>::Restraints(Stream& stream, const Topology& topology, const Stage& stage,
                             const Anchors& anchors) {
  std::vector<RestrainedAtom> atoms;
  for (const Restraint& restraint : stage.restraints) {
    for (const int atom : restraint.atoms) {
      atoms.push_back({anchors.of_atoms[atoms.size()], restraint.weights * restraint.k, atom});
    }
  }

  std::vector<RestrainedGroups> collectives;
  std::vector<Member> members;
  std::vector<IndexRange> chunks, groups;
  for (const CollectiveRestraint& restraint : stage.collective_restraints) {
    const auto [x, y, z] = restraint.axes;
    collectives.push_back(
        {{size_of(groups), size_of(groups) + size_of(restraint.groups)},
         restraint.k,
         restraint.target,
         Vec3<bool>{x, y, z}.as<double>(),
         anchors.of_groups[collectives.size()],
         !anchors.images.empty() && anchors.is_unwrapped[collectives.size()] != 0});
    for (const std::vector<int>& group : restraint.groups) {
      const int first_chunk = size_of(chunks), end = size_of(members) + size_of(group);
      for (int k = size_of(members); k < end; k += chunk_size)
        chunks.push_back({k, std::min(k + chunk_size, end)});
      const std::vector<double> weights = mass_shares(topology, group);
      for (int k = 0; k < size_of(group); ++k)
        members.push_back({group[k], size_of(groups), weights[k]});
      groups.push_back({first_chunk, size_of(chunks)});
    }
  }
  atoms_ = {stream, atoms};
  collectives_ = {stream, collectives};
  members_ = {stream, members};
  chunks_ = {stream, chunks};
  groups_ = {stream, groups};
  images_ = {stream, anchors.images.empty() ? std::vector<Vec3d>(groups.size()) : anchors.images};
  chunk_centres_ = {stream, chunks.size()};
  group_forces_ = {stream, groups.size()};
  values_ = {stream, collectives.size()};
}

template <class Real>
void Restraints<Real>::add_forces(Stream& stream, const ForceTask<Real>& task) const {
  for_each_tallying(stream, "restraints", size_of(atoms_), task, listed_branch,
                    HoldAtom<Real>{task, atoms_.data()});
  for_each_team(
      stream, "group centres", size_of(chunks_),
      CentreChunk<Real>{task.atoms, members_.data(), chunks_.data(), chunk_centres_.data()});
  for_each_tallying(
      stream, "group restraints", size_of(collectives_), task, listed_branch,
      HoldGroups<Real>{&task.control->cell, collectives_.data(), groups_.data(), images_.data(),
                       chunk_centres_.data(), group_forces_.data(), values_.data()});
  parallel_for(stream, "group forces", size_of(members_),
               PullMember<Real>{task.atoms, members_.data(), group_forces_.data()});
}

std::vector<double> mass_shares(const Topology& topology, const std::vector<int>& atoms) {
  double total = 0;
  for (const int atom : atoms) total += topology.atoms[atom].mass;
  std::vector<double> shares;
  shares.reserve(atoms.size());
  for (const int atom : atoms)
    shares.push_back(total > 0 ? topology.atoms[atom].mass / total : 1.0 / size_of(atoms));
  return shares;
}

template class Restraints<float>;
template class Restraints<double>;

}  // namespace roil::md
