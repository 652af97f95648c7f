// Generalised Born takes three passes over all pairs: for the Born radii, for the energy at those
// radii, and for the forces through the radii. In each, a team takes one atom and sums in a fixed
// order, so the results are reproducible.

#include <algorithm>
#include <limits>

#include "roil/device/loops/sub_teams.hpp"
#include "roil/device/loops/team_sums.hpp"
#include "roil/md/forces/solvent/born_force.hpp"
#include "roil/md/forces/solvent/born_formulas.hpp"
#include "roil/md/state/force_task.hpp"

namespace roil::md {
namespace {

/// On an H100, one wave of so many teams takes 3,000 atoms.
template <class Real>
constexpr int resident_born_teams = sizeof(Real) == sizeof(float) ? 24 : 16;

/// What the passes over the integrals read of each other atom, in one load.
template <class Real>
struct alignas(4 * sizeof(Real)) BornSphere {
  Real scaled_radius, inner_radius;
  /// The energy's derivative by the atom's integral.
  Real weight;
  int kind;
};

template <class Real>
struct alignas(2 * sizeof(Real)) BornRadius {
  Real value, inverse;
};

template <class Real>
struct BornShare {
  Real polar, nonpolar;
};

/// All arrays are by slot. A padding slot has no charge and screens nothing.
template <class Real>
struct BornView {
  ForceTask<Real> task;
  const BornAtom<Real>* atoms;
  const BornNeck<Real>* necks;
  int kinds;
  bool rescales;
  Real dielectric_ratio, kappa, surface_factor;
  /// Beyond this distance there is no neck, and each sphere is distant. Infinite in double
  /// precision.
  Real near_range;
  BornSphere<Real>* spheres;
  BornRadius<Real>* radii;
  /// The Born radius's derivative by the integral.
  Real* radius_slopes;
  BornShare<Real>* shares;

  /// What `screen` adds to the integral of `own`.
  ROIL_INLINE ValueAndSlope<Real> near_integral(BornSphere<Real> own, BornSphere<Real> screen,
                                                Real r, Real inverse_r) const {
    const ValueAndSlope<Real> sphere =
        descreening(r, inverse_r, own.inner_radius, screen.scaled_radius);
    if (kinds == 0) return sphere;
    const ValueAndSlope<Real> neck = neck_integral(necks[own.kind * kinds + screen.kind], r);
    return {sphere.value + neck.value, sphere.slope + neck.slope};
  }

  /// Has each lane call `visit(other slot, its particle, its entry of values, d, |d|^2)` for its
  /// share of all slots, the atom's own too. `d` points to the atom.
  template <class Value, class Visit>
  ROIL_INLINE void for_each_other(Vec3<Real> r, const Value* values, Visit visit) const {
    // The slots are a multiple of a block, which is two for each lane. The next two are loaded
    // while these are computed.
    constexpr int batch = 2, stride = batch * Team::size();
    Particle<Real> next_particles[batch];
    Value next_values[batch];
    const auto load = [&](int first) {
      ROIL_UNROLL
      for (int k = 0; k < batch; ++k) {
        next_particles[k] = task.atoms.particle[first + k * Team::size()];
        next_values[k] = values[first + k * Team::size()];
      }
    };
    load(Team::lane());
    for (int first = Team::lane(); first < task.atoms.slots; first += stride) {
      const Particle<Real> particles[batch] = {next_particles[0], next_particles[1]};
      const Value present[batch] = {next_values[0], next_values[1]};
      load(first + stride < task.atoms.slots ? first + stride : first);
      ROIL_UNROLL
      for (int k = 0; k < batch; ++k) {
        const Vec3<Real> d = r - particles[k].r;
        visit(first + k * Team::size(), particles[k], present[k], d, norm_squared(d));
      }
    }
  }
};

template <class Real>
ROIL_INLINE void add_team_force(const ForceTask<Real>& task, int slot, Vec3<Real> part) {
  const Vec3<Real> force{sum_over_team(part.x), sum_over_team(part.y), sum_over_team(part.z)};
  if (Team::lane() == 0) task.atoms.force.for_this_thread().add(slot, force);
}

template <class Real>
struct FindBornRadii {
  static constexpr int resident_teams = resident_born_teams<Real>;
  BornView<Real> born;

  ROIL_INLINE void operator()(int slot, std::byte* /*scratch*/) const {
    const Particle<Real> atom = born.task.atoms.particle[slot];
    if (atom.r.x == far_away) return;
    const BornSphere<Real> own = born.spheres[slot];
    Real integral = 0;
    born.for_each_other(
        atom.r, born.spheres,
        [&](int other, Particle<Real> partner, BornSphere<Real> sphere, Vec3<Real>, Real squared) {
          const Real inverse = inverse_sqrt(squared);
          if (squared >= square(born.near_range)) {
            integral += distant_descreening(inverse, sphere.scaled_radius).value;
          } else if (other != slot && partner.r.x != far_away) {
            integral += born.near_integral(own, sphere, squared * inverse, inverse).value;
          }
        });
    const ValueAndSlope<Real> radius =
        born_radius(born.atoms[slot], sum_over_team(integral), born.rescales);
    if (Team::lane() != 0) return;
    born.radii[slot] = {radius.value, 1 / radius.value};
    born.radius_slopes[slot] = radius.slope;
  }
};

/// The sum over all ordered pairs, with each atom and itself, is twice the energy.
template <class Real, bool WithSalt>
struct FindBornEnergy {
  static constexpr int resident_teams = resident_born_teams<Real>;
  BornView<Real> born;

  ROIL_INLINE void operator()(int slot, std::byte* /*scratch*/) const {
    const Particle<Real> atom = born.task.atoms.particle[slot];
    if (atom.r.x == far_away) return;
    const BornRadius<Real> own = born.radii[slot];
    Vec3<Real> force{};
    Real energy = 0, by_radius = 0;
    born.for_each_other(
        atom.r, born.radii,
        [&](int, Particle<Real> partner, BornRadius<Real> radius, Vec3<Real> d, Real squared) {
          const StillPair<Real, WithSalt> pair(partner.charge, squared, own.value * radius.value,
                                               own.inverse * radius.inverse, born.dielectric_ratio,
                                               born.kappa);
          force += d * pair.force_over_r;
          energy += pair.energy;
          by_radius += pair.by_product * radius.value;
        });
    add_team_force(born.task, slot, force * atom.charge);
    energy = atom.charge * sum_over_team(energy) / 2;
    by_radius = atom.charge * sum_over_team(by_radius);
    if (Team::lane() != 0) return;

    const Real intrinsic = born.atoms[slot].radius, ratio = square(intrinsic * own.inverse);
    const Real nonpolar = born.surface_factor *
                          square(intrinsic + Real(GeneralizedBorn::probe_radius)) * ratio * ratio *
                          ratio;
    born.spheres[slot].weight = (by_radius - 6 * nonpolar * own.inverse) * born.radius_slopes[slot];
    born.shares[slot] = {energy, nonpolar};
  }
};

template <class Real>
struct AddForcesThroughRadii {
  static constexpr int resident_teams = resident_born_teams<Real>;
  BornView<Real> born;

  ROIL_INLINE void operator()(int slot, std::byte* /*scratch*/) const {
    const Particle<Real> atom = born.task.atoms.particle[slot];
    if (atom.r.x == far_away) return;
    const BornSphere<Real> own = born.spheres[slot];
    Vec3<Real> force{};
    born.for_each_other(
        atom.r, born.spheres,
        [&](int other, Particle<Real> partner, BornSphere<Real> sphere, Vec3<Real> d,
            Real squared) {
          const Real inverse = inverse_sqrt(squared), r = squared * inverse;
          Real slope = 0;
          if (squared >= square(born.near_range)) {
            slope = own.weight * distant_descreening(inverse, sphere.scaled_radius).slope +
                    sphere.weight * distant_descreening(inverse, own.scaled_radius).slope;
          } else if (other != slot && partner.r.x != far_away) {
            slope = own.weight * born.near_integral(own, sphere, r, inverse).slope +
                    sphere.weight * born.near_integral(sphere, own, r, inverse).slope;
          } else {
            return;
          }
          force -= d * (slope * inverse);
        });
    add_team_force(born.task, slot, force);
  }
};

template <class Real>
struct AddBornShares {
  BornView<Real> born;

  ROIL_HD void operator()(int slot, PotentialSums& sums) const {
    if (born.task.atoms.id[slot] == no_atom) return;
    const BornShare<Real> share = born.shares[slot];
    sums.energy[term::gb] += share.polar;
    sums.energy[term::surface] += share.nonpolar;
    if (born.task.per_atom) born.task.per_atom[slot].add({share.polar + share.nonpolar}, 1);
  }
};

template <class Real>
struct PlaceBornAtoms {
  const int* ids;
  const BornAtom<Real>* by_id;
  BornAtom<Real>* by_slot;
  BornSphere<Real>* spheres;
  BornRadius<Real>* radii;

  ROIL_HD void operator()(int slot) const {
    const BornAtom<Real> atom = ids[slot] == no_atom ? BornAtom<Real>{} : by_id[ids[slot]];
    by_slot[slot] = atom;
    spheres[slot] = {atom.scaled_radius, atom.inner_radius, 0, atom.kind};
    radii[slot] = {1, 1};
  }
};

template <class Real>
class GeneralizedBornForce final : public Force {
 public:
  GeneralizedBornForce(Stream& stream, const GeneralizedBorn& model, int slots)
      : by_slot_(stream, slots),
        spheres_(stream, slots),
        radii_(stream, slots),
        radius_slopes_(stream, slots),
        shares_(stream, slots) {
    double near_range = sizeof(Real) == sizeof(float) ? 0 : std::numeric_limits<double>::infinity();
    std::vector<BornAtom<Real>> atoms;
    atoms.reserve(model.atoms.size());
    for (const BornAtom<double>& atom : model.atoms) {
      atoms.push_back({Real(atom.radius), Real(atom.inner_radius), Real(atom.scaled_radius),
                       Real(atom.alpha), Real(atom.beta), Real(atom.gamma), atom.kind});
      near_range =
          std::max({near_range, distant_in_radii * std::abs(atom.scaled_radius), 2 * atom.radius});
    }
    std::vector<BornNeck<Real>> necks;
    necks.reserve(model.necks.size());
    for (const BornNeck<double>& neck : model.necks) {
      necks.push_back({Real(neck.position), Real(neck.height), Real(neck.reach)});
      near_range = std::max(near_range, neck.reach);
    }
    by_id_ = {stream, atoms};
    necks_ = {stream, necks};
    view_ = BornView<Real>{.task = {},
                           .atoms = by_slot_.data(),
                           .necks = necks_.data(),
                           .kinds = model.kinds,
                           .rescales = model.rescales,
                           .dielectric_ratio = Real(model.dielectric_ratio),
                           .kappa = Real(model.kappa),
                           .surface_factor = Real(model.surface_factor),
                           .near_range = Real(near_range),
                           .spheres = spheres_.data(),
                           .radii = radii_.data(),
                           .radius_slopes = radius_slopes_.data(),
                           .shares = shares_.data()};
  }

  std::vector<std::string> energy_terms() const override {
    return view_.surface_factor > 0 ? term::names_of({term::gb, term::surface})
                                    : term::names_of({term::gb});
  }

  void after_sort(const ForceStep& step) override {
    const AtomsView<Real>& atoms = step.task<Real>().atoms;
    parallel_for(step.stream, "place Born atoms", atoms.slots,
                 PlaceBornAtoms<Real>{atoms.id, by_id_.data(), by_slot_.data(), spheres_.data(),
                                      radii_.data()});
  }

  void add_forces(const ForceStep& step) override {
    view_.task = step.task<Real>();
    const int slots = view_.task.atoms.slots;
    for_each_team(step.stream, "Born radii", slots, 0, FindBornRadii<Real>{view_});
    if (view_.kappa > 0) {
      for_each_team(step.stream, "Born energy", slots, 0, FindBornEnergy<Real, true>{view_});
    } else {
      for_each_team(step.stream, "Born energy", slots, 0, FindBornEnergy<Real, false>{view_});
    }
    for_each_team(step.stream, "Born forces", slots, 0, AddForcesThroughRadii<Real>{view_});
    if (view_.task.tally != Tally::everything) return;
    parallel_sum(step.stream, "add up Born energies", slots,
                 &view_.task.control->potential[main_branch], AddBornShares<Real>{view_});
  }

 private:
  Buffer<BornAtom<Real>> by_id_, by_slot_;
  Buffer<BornNeck<Real>> necks_;
  Buffer<BornSphere<Real>> spheres_;
  Buffer<BornRadius<Real>> radii_;
  Buffer<Real> radius_slopes_;
  Buffer<BornShare<Real>> shares_;
  BornView<Real> view_{};
};

}  // namespace

template <class Real>
std::unique_ptr<Force> make_generalized_born(Stream& stream, const GeneralizedBorn& model,
                                             int slots) {
  return std::make_unique<GeneralizedBornForce<Real>>(stream, model, slots);
}

template std::unique_ptr<Force> make_generalized_born<float>(Stream&, const GeneralizedBorn&, int);
template std::unique_ptr<Force> make_generalized_born<double>(Stream&, const GeneralizedBorn&, int);

}  // namespace roil::md
