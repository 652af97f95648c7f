#include <cmath>
#include <string>

#include "roil/md/forces/bonded/dihedral.hpp"
#include "roil/md/forces/restraints/internal_restraints.hpp"
#include "roil/md/state/force_task.hpp"
#include "roil/model/errors.hpp"
#include "roil/model/molecules/molecules.hpp"

namespace roil::md {
namespace {

/// InternalRestraint, for kernels.
struct InternalWell {
  static constexpr int max_atoms = 4;

  int size;
  int atoms[max_atoms];
  /// Whether each atom lies in another molecule than the one before it.
  bool takes_nearest_image[max_atoms];
  double bounds[4], k_below, k_above;

  ROIL_INLINE double middle() const { return (bounds[1] + bounds[2]) / 2; }

  ROIL_INLINE EnergyAndSlope<double> at(double value) const {
    const double on_parabola = lesser(greater(value, bounds[0]), bounds[3]);
    const double excess = on_parabola - lesser(greater(value, bounds[1]), bounds[2]);
    const double slope = (excess < 0 ? k_below : k_above) * excess;
    return {slope * (excess / 2 + value - on_parabola), slope};
  }
};

// Each of these three returns the energy of the points `r`, and sets their forces `f`.

ROIL_INLINE double restrain_distance(const InternalWell& well, const Vec3d* r, Vec3d* f) {
  const Vec3d d = r[1] - r[0];
  const double distance = norm(d);
  const EnergyAndSlope<double> u = well.at(distance);
  if (distance > 0) f[0] = d * (u.slope / distance);
  f[1] = -f[0];
  return u.energy;
}

ROIL_INLINE double restrain_angle(const InternalWell& well, const Vec3d* r, Vec3d* f) {
  const Vec3d first = r[0] - r[1], last = r[2] - r[1], normal = cross(first, last);
  const double area = norm(normal);
  const EnergyAndSlope<double> u = well.at(std::atan2(area, dot(first, last)));
  if (area == 0) return u.energy;
  f[0] = cross(normal, first) * (u.slope / (area * norm_squared(first)));
  f[2] = cross(last, normal) * (u.slope / (area * norm_squared(last)));
  f[1] = -(f[0] + f[2]);
  return u.energy;
}

ROIL_INLINE double restrain_dihedral(const InternalWell& well, const Vec3d* r, Vec3d* f) {
  const Dihedral<double> dihedral(r);
  const EnergyAndSlope<double> u =
      well.at(well.middle() + angle_difference(dihedral.angle(), well.middle()));
  dihedral.add_forces(-u.slope, f);
  return u.energy;
}

template <class Real>
struct InternalWellForce {
  ForceTask<Real> task;
  const InternalWell* wells;

  template <bool Summing>
  ROIL_INLINE void apply(int index, PotentialSums& sums) const {
    const InternalWell& well = wells[index];
    // The positions are relative to the first atom.
    Vec3d r[InternalWell::max_atoms] = {}, f[InternalWell::max_atoms] = {};
    for (int k = 1; k < well.size; ++k) {
      const Vec3d arm = position(well.atoms[k]) - position(well.atoms[k - 1]);
      r[k] = r[k - 1] + (well.takes_nearest_image[k] ? task.control->cell.minimum_image(arm) : arm);
    }
    sums.energy[term::restraint] += well.size == 2   ? restrain_distance(well, r, f)
                                    : well.size == 3 ? restrain_angle(well, r, f)
                                                     : restrain_dihedral(well, r, f);
    for (int k = 0; k < well.size; ++k) {
      task.atoms.force.for_this_thread().add(task.atoms.slot_of[well.atoms[k]], f[k].as<Real>());
      sums.virial.add_outer(r[k], f[k]);
    }
  }

  ROIL_INLINE Vec3d position(int atom) const {
    return task.atoms.position[task.atoms.slot_of[atom]].r;
  }
};

template <class Real>
class InternalRestraints final : public Force {
 public:
  explicit InternalRestraints(const std::vector<InternalRestraint>& restraints)
      : restraints_(restraints) {}

  std::vector<std::string> energy_terms() const override {
    return term::names_of({term::restraint});
  }

  void initialize(Stream& stream, const Topology& topology) override {
    const Molecules molecules(topology);
    std::vector<InternalWell> wells;
    for (const InternalRestraint& restraint : restraints_) {
      const std::vector<int>& atoms = restraint.atoms;
      InternalWell& well = wells.emplace_back();
      well.size = static_cast<int>(atoms.size());
      if (well.size < 2 || well.size > InternalWell::max_atoms)
        throw InputError("an internal restraint takes two, three or four atoms");
      for (int k = 0; k < well.size; ++k) {
        well.atoms[k] = atoms[k];
        well.takes_nearest_image[k] =
            k > 0 && molecules.of_atoms().at(atoms[k]) != molecules.of_atoms().at(atoms[k - 1]);
      }
      for (int k = 0; k < 4; ++k) well.bounds[k] = restraint.bounds[k];
      well.k_below = restraint.k[0];
      well.k_above = restraint.k[1];
    }
    wells_ = {stream, wells};
  }

  void add_forces(const ForceStep& step) override {
    const ForceTask<Real>& task = step.task<Real>();
    for_each_tallying(step.stream, "internal restraints", static_cast<int>(wells_.size()), task,
                      listed_branch, InternalWellForce<Real>{task, wells_.data()});
  }

 private:
  const std::vector<InternalRestraint>& restraints_;
  Buffer<InternalWell> wells_;
};

}  // namespace

template <class Real>
std::unique_ptr<Force> make_internal_restraints(const std::vector<InternalRestraint>& restraints) {
  return std::make_unique<InternalRestraints<Real>>(restraints);
}

template std::unique_ptr<Force> make_internal_restraints<float>(
    const std::vector<InternalRestraint>&);
template std::unique_ptr<Force> make_internal_restraints<double>(
    const std::vector<InternalRestraint>&);

}  // namespace roil::md
