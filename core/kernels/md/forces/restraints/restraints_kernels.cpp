#include <string>

#include "roil/md/forces/restraints/flat_bottom.hpp"
#include "roil/md/forces/restraints/restraints.hpp"

namespace roil::md {
namespace {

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

template <class Container>
int size_of(const Container& container) {
  return static_cast<int>(container.size());
}

}  // namespace

template <class Real>
std::vector<Force::Parameter> Restraints<Real>::parameters() const {
  std::vector<Parameter> all;
  all.reserve(stage_.restraints.size());
  for (int index = 0; index < size_of(stage_.restraints); ++index)
    all.push_back({"restraints." + std::to_string(index) + ".k", stage_.restraints[index].k});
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
  atoms_ = {stream, atoms};
}

template <class Real>
void Restraints<Real>::add_forces(const ForceStep& step) {
  Stream& stream = step.stream;
  const ForceTask<Real>& task = step.task<Real>();
  const double* parameter_values = step.parameter_array();
  for_each_tallying(stream, "restraints", size_of(atoms_), task, listed_branch,
                    PositionRestraintForce<Real>{task, parameter_values, atoms_.data()});
}

template class Restraints<float>;
template class Restraints<double>;

}  // namespace roil::md
