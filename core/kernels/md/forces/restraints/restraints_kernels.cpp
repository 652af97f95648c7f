#include <algorithm>
#include <string>

#include "roil/device/loops/teams.hpp"
#include "roil/md/forces/bonded/dihedral.hpp"
#include "roil/md/forces/restraints/flat_bottom.hpp"
#include "roil/md/forces/restraints/group_images.hpp"
#include "roil/md/forces/restraints/restraints.hpp"

namespace roil::md {
namespace {

constexpr int chunk_size = 128, max_groups = 4;

/// E = k/2 |r - reference|^2, with a weight on each axis.
template <class Real>
struct PositionRestraintForce {
  ForceTask<Real> task;
  const double* parameters;
  const RestrainedAtom* restraints;

  template <bool Summing>
  ROIL_INLINE void apply(int index, PotentialSums& sums) const {
    const RestrainedAtom restraint = restraints[index];
    const int slot = task.atoms.slot_of[restraint.atom];
    Vec3d d = task.atoms.position[slot].r - task.control->cell.box.cartesian(restraint.reference);
    Vec3d stretch = d;
    if (restraint.radius != 0) {
      d = task.control->cell.minimum_image(d);
      stretch = beyond_flat_bottom(d, restraint.weights, restraint.radius);
    }
    const Vec3d f = -times(stretch, restraint.weights * parameters[restraint.parameter]);
    task.atoms.force.for_this_thread().add(slot, f.as<Real>());
    sums.energy[term::restraint] -= dot(stretch, f) / 2;
    // The force need not be along d. The box's shear xy moves x in proportion to y, so f is first.
    sums.virial.add_outer(f, d);
  }
};

/// Adds up one chunk's part of its group's centre of mass, in a fixed order.
template <class Real>
struct SumChunkCentre {
  struct Scratch {
    Vec3d of_lane[32];
  };

  AtomsView<Real> atoms;
  const GroupMember* members;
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

/// E = k/2 (value - target)^2. It finds the force on each group's centre of mass.
template <class Real>
struct CollectiveRestraintForce {
  const Cell<Real>* cell;
  const double* parameters;
  const RestrainedGroups* restraints;
  const IndexRange* groups;
  const Vec3d *images, *chunk_centres;
  Vec3d* group_forces;
  double* values;

  template <bool Summing>
  ROIL_INLINE void apply(int index, PotentialSums& sums) const {
    const RestrainedGroups restraint = restraints[index];
    const double stiffness = parameters[restraint.parameter],
                 target = parameters[restraint.parameter + 1];
    const int first = restraint.groups.begin, count = restraint.groups.end - first;
    // `r` holds the centres relative to the first, or a single centre relative to its reference.
    Vec3d r[max_groups] = {}, f[max_groups] = {}, before = centre(first);
    if (count == 1) r[1] = before - cell->box.cartesian(restraint.reference);
    for (int k = 1; k < count; ++k) {
      const Vec3d next = centre(first + k);
      r[k] =
          r[k - 1] + (restraint.is_unwrapped ? next - before : cell->minimum_image(next - before));
      before = next;
    }

    double deviation = 0;
    if (count == max_groups) {
      const Dihedral<double> dihedral(r);
      deviation = angle_difference(values[index] = dihedral.angle(), target);
      dihedral.add_forces(-stiffness * deviation, f);
    } else {
      const Vec3d d = times(r[1], restraint.axes);
      const double distance = values[index] = norm(d);
      deviation = distance - target;
      if (distance > 0) f[0] = d * (stiffness * deviation / distance);
      f[1] = -f[0];
    }
    for (int k = 0; k < count; ++k) group_forces[first + k] = f[count == 1 ? 1 : k];
    for (int k = 1; k < max_groups; ++k) sums.virial.add_outer(r[k], f[k]);
    sums.energy[term::restraint] += stiffness / 2 * deviation * deviation;
  }

  ROIL_HD Vec3d centre(int group) const {
    Vec3d sum = cell->box.cartesian(images[group]);
    for (int chunk = groups[group].begin; chunk < groups[group].end; ++chunk)
      sum += chunk_centres[chunk];
    return sum;
  }
};

/// Gives each atom its mass's share of the force on its group.
template <class Real>
struct SpreadGroupForce {
  AtomsView<Real> atoms;
  const GroupMember* members;
  const Vec3d* group_forces;

  ROIL_HD void operator()(int index) const {
    const GroupMember member = members[index];
    atoms.force.for_this_thread().add(
        atoms.slot_of[member.atom],
        (group_forces[member.group] * member.weight).template as<Real>());
  }
};

template <class Container>
int size_of(const Container& container) {
  return static_cast<int>(container.size());
}

}  // namespace

template <class Real>
std::vector<Force::Parameter> Restraints<Real>::parameters() const {
  std::vector<Parameter> all;
  all.reserve(stage_.restraints.size() + 2 * stage_.collective_restraints.size());
  for (int index = 0; index < size_of(stage_.restraints); ++index)
    all.push_back({"restraints." + std::to_string(index) + ".k", stage_.restraints[index].k});
  for (int index = 0; index < size_of(stage_.collective_restraints); ++index) {
    const std::string prefix = "collective_restraints." + std::to_string(index);
    all.push_back({prefix + ".k", stage_.collective_restraints[index].k});
    all.push_back({prefix + ".target", stage_.collective_restraints[index].target});
  }
  return all;
}

template <class Real>
void Restraints<Real>::save(Archive& archive, Stream& /*stream*/) const {
  save_references(references_, archive);
}

template <class Real>
void Restraints<Real>::restore(const Archive& archive, Stream& stream) {
  references_ = load_references(archive, stage_);
  int parameter = 0;
  std::vector<RestrainedAtom> atoms;
  for (const Restraint& restraint : stage_.restraints) {
    for (const int atom : restraint.atoms)
      atoms.push_back({references_.of_atoms[atoms.size()], restraint.weights, atom, parameter,
                       restraint.radius});
    ++parameter;
  }

  std::vector<RestrainedGroups> collectives;
  std::vector<GroupMember> members;
  std::vector<IndexRange> chunks, groups;
  for (const CollectiveRestraint& restraint : stage_.collective_restraints) {
    const auto [x, y, z] = restraint.axes;
    collectives.push_back(
        {{size_of(groups), size_of(groups) + size_of(restraint.groups)},
         Vec3<bool>{x, y, z}.as<double>(),
         references_.of_groups[collectives.size()],
         parameter,
         !references_.images.empty() && references_.is_unwrapped[collectives.size()] != 0});
    parameter += 2;
    for (const std::vector<int>& group : restraint.groups) {
      const int first_chunk = size_of(chunks), end = size_of(members) + size_of(group);
      for (int k = size_of(members); k < end; k += chunk_size)
        chunks.push_back({k, std::min(k + chunk_size, end)});
      const std::vector<double> weights = mass_fractions(topology_, group);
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
  images_ = {stream,
             references_.images.empty() ? std::vector<Vec3d>(groups.size()) : references_.images};
  chunk_centres_ = {stream, chunks.size()};
  group_forces_ = {stream, groups.size()};
  values_ = {stream, collectives.size()};
}

template <class Real>
void Restraints<Real>::add_forces(const ForceStep& step) {
  Stream& stream = step.stream;
  const ForceTask<Real>& task = step.task<Real>();
  const double* parameter_values = step.parameter_array();
  for_each_tallying(stream, "restraints", size_of(atoms_), task, listed_branch,
                    PositionRestraintForce<Real>{task, parameter_values, atoms_.data()});
  for_each_team(
      stream, "group centres", size_of(chunks_),
      SumChunkCentre<Real>{task.atoms, members_.data(), chunks_.data(), chunk_centres_.data()});
  for_each_tallying(
      stream, "group restraints", size_of(collectives_), task, listed_branch,
      CollectiveRestraintForce<Real>{&task.control->cell, parameter_values, collectives_.data(),
                                     groups_.data(), images_.data(), chunk_centres_.data(),
                                     group_forces_.data(), values_.data()});
  parallel_for(stream, "group forces", size_of(members_),
               SpreadGroupForce<Real>{task.atoms, members_.data(), group_forces_.data()});
}

template class Restraints<float>;
template class Restraints<double>;

}  // namespace roil::md
