#pragma once

// All terms of the Hamiltonian that depend on lambda, as items of work for teams. One kernel takes
// them all, since each is far too small to be worth a launch.
//
// PME's mesh carries the mixed charges (1 - lambda) q_A + lambda q_B. Its energy is quadratic in
// the charges, so (1 - lambda) E(q_A) + lambda E(q_B) = E(mixed) + lambda (1 - lambda) E(q_B -
// q_A). The last term involves only the few atoms whose charges change, and is summed directly.

#include <numbers>

#include "roil/device/loops/team_sums.hpp"
#include "roil/device/rounding.hpp"
#include "roil/md/forces/alchemy/partner_lists.hpp"
#include "roil/md/forces/bonded/kernel_term.hpp"
#include "roil/model/molecules/alchemy/perturbed_terms.hpp"

namespace roil::md {

template <class T>
struct DeviceSpan {
  const T* data;
  int size;
};

/// The state at which the items are evaluated.
struct EvaluatedState {
  Lambdas lambda;
  /// The Coulomb lambda of the charges on the mesh.
  double mesh_lambda;

  /// The weight of E(q_B - q_A). Its second part completes the mesh's energy at another lambda.
  ROIL_INLINE double change_weight() const {
    return lambda.coulomb * (1 - lambda.coulomb) + square(lambda.coulomb - mesh_lambda);
  }
  ROIL_INLINE double change_slope() const { return 1 - 2 * mesh_lambda; }
};

/// The items give their results to a `Sink`, which has these members:
///
///   measures                  True if it takes energies and slopes, and false if it takes forces.
///   add_energy(term, value)
///   add_slope(member, value)  To the derivative by a member of Lambdas.
///   add_force(slot, force), add_virial(r, force) and add_pressure(diagonal)
template <class Real>
struct AlchemicalWork {
  /// An item has so many entries of a list, and so many waves.
  static constexpr int entries_per_item = 32, waves_per_item = 4;

  AlchemicalFormulas<Real> formulas;
  AtomsView<Real> atoms;
  const Cell<Real>* cell;
  PartnerLists lists;
  const EndStateAtom<Real>* end_states;
  const LjCoefficients<Real>* lj_table;
  DeviceSpan<AlchemicalExclusion<Real>> exclusions;
  DeviceSpan<AlchemicalScaledPair<Real>> scaled_pairs;
  DeviceSpan<PerturbedTerm> terms;
  DeviceSpan<ChargeChange<Real>> changes;
  DeviceSpan<Vec3<int>> waves;

  ROIL_INLINE int item_count() const {
    return items_for(terms.size) + items_for(scaled_pairs.size) + items_for(exclusions.size) +
           ceil_div(waves.size, waves_per_item) + changes.size + lists.rows() + 1;
  }

  /// All lanes of a team call this together. The items that take longest come first.
  template <class Sink>
  ROIL_INLINE void evaluate(int item, int lane, const EvaluatedState& state, Sink& sink) const {
    const auto is_among = [&item](int count) {
      if (item < count) return true;
      item -= count;
      return false;
    };
    const auto for_entries = [&](const auto& list, const auto& visit) {
      const int end = lesser(list.size, (item + 1) * entries_per_item);
      for (int k = item * entries_per_item + lane; k < end; k += Team::size()) visit(list.data[k]);
    };
    const bool has_changes = Sink::measures || state.change_weight() != 0;
    if (is_among(items_for(terms.size))) {
      for_entries(terms, [&](const PerturbedTerm& term) {
        PerturbableTerms::visit(term.kind, AddTerm<Sink>{*this, term, state.lambda, sink});
      });
    } else if (is_among(items_for(scaled_pairs.size))) {
      for_entries(scaled_pairs, [&](const auto& pair) { add_scaled_pair(pair, state, sink); });
    } else if (is_among(items_for(exclusions.size))) {
      for_entries(exclusions, [&](const auto& pair) { add_exclusion(pair, state, sink); });
    } else if (is_among(ceil_div(waves.size, waves_per_item))) {
      if (has_changes) add_waves(item * waves_per_item, lane, state, sink);
    } else if (is_among(changes.size)) {
      if (has_changes) add_change_pairs(item, lane, state, sink);
    } else if (is_among(lists.rows())) {
      add_partners(item, lane, state, sink);
    } else if (lane == 0) {
      add_constants(state, sink);
    }
  }

 private:
  ROIL_INLINE static int items_for(int entries) { return ceil_div(entries, entries_per_item); }

  ROIL_INLINE Vec3<Real> wrapped_position(int slot) const {
    return Particle<Real>(atoms.particle[slot]).r;
  }

  ROIL_INLINE Vec3d direct_arm(int from_slot, int to_slot) const {
    return Position(atoms.position[to_slot]).r - Position(atoms.position[from_slot]).r;
  }

  template <class Sink>
  ROIL_INLINE static void add_team_force(int slot, int lane, Vec3<Real> force, Sink& sink) {
    if constexpr (!Sink::measures) {
      force = {sum_over_team(force.x), sum_over_team(force.y), sum_over_team(force.z)};
      if (lane == 0) sink.add_force(slot, force);
    }
  }

  /// `arm` leads from the first slot to the second.
  template <class Sink>
  ROIL_INLINE static void add_pair_force(const int (&slots)[2], Vec3<Real> arm, Real force_over_r,
                                         Sink& sink) {
    sink.add_force(slots[0], arm * -force_over_r);
    sink.add_force(slots[1], arm * force_over_r);
    sink.add_virial(arm, arm * force_over_r);
  }

  /// `ewald.excluded`, which is smooth at zero but can't be evaluated there. Inside the least
  /// distance it goes on as a parabola.
  ROIL_INLINE PairResult<Real> smooth_part(const ExactEwald<Real>& ewald, Real r_squared) const {
    const Real used = greater(r_squared, formulas.min_distance_squared);
    const PairResult<Real> u = ewald.excluded(Distance<Real>::from_squared(used));
    return {u.force_over_r, u.energy + u.force_over_r * (used - r_squared) / 2};
  }

  /// Adds a smooth part for the mixed products of charges, and returns its force over r.
  template <class Sink>
  ROIL_INLINE Real add_smooth_part(const ExactEwald<Real>& ewald, Real r_squared, Real in_a,
                                   Real in_b, const EvaluatedState& state, Sink& sink) const {
    const Real charges = between_states(in_a, in_b, Real(state.lambda.coulomb));
    if (charges == 0 && (!Sink::measures || in_a == in_b)) return 0;
    const PairResult<Real> u = smooth_part(ewald, r_squared);
    sink.add_energy(term::coulomb, charges * u.energy);
    sink.add_slope(&Lambdas::coulomb, (in_b - in_a) * u.energy);
    return charges * u.force_over_r;
  }

  /// Adds both soft-core potentials, and returns their force over r.
  template <class Sink>
  ROIL_INLINE Real add_soft_pair(Real r_squared, const EndStatePair<Real> (&ends)[2],
                                 const PlainPotentials<Real>& plain, term::Index lj_term,
                                 term::Index coulomb_term, const EvaluatedState& state,
                                 Sink& sink) const {
    const SoftResult<Real> lj = formulas.soft_core.template lennard_jones<Sink::measures>(
        r_squared, ends, Real(state.lambda.vdw), plain);
    const SoftResult<Real> coulomb = formulas.soft_core.template coulomb<Sink::measures>(
        r_squared, ends, Real(state.lambda.coulomb), plain);
    sink.add_energy(lj_term, lj.energy);
    sink.add_energy(coulomb_term, coulomb.energy);
    sink.add_slope(&Lambdas::vdw, lj.slope);
    sink.add_slope(&Lambdas::coulomb, coulomb.slope);
    return lj.force_over_r + coulomb.force_over_r;
  }

  template <class Sink>
  ROIL_INLINE void add_partners(int row, int lane, const EvaluatedState& state, Sink& sink) const {
    const int index = row / lists.parts, part = row % lists.parts;
    const int own_slot = atoms.slot_of[lists.atoms[index]];
    const EndStateAtom<Real> own = end_states[lists.atoms[index]];
    const Vec3<Real> origin = wrapped_position(own_slot);
    const NearestImage<Real> nearest(cell->box, cell->periodic);
    const bool tries_all = lists.lengths[row] > lists.capacity;
    const int count = tries_all ? ceil_div(atoms.slots - part, lists.parts) : lists.lengths[row];

    Vec3<Real> own_force{};
    for (int k = lane; k < count; k += Team::size()) {
      const int slot = tries_all ? part + k * lists.parts : lists.row(row)[k];
      const int id = atoms.id[slot];
      const Vec3<Real> d = nearest(wrapped_position(slot) - origin);
      const Real r_squared = norm_squared(d);
      if (r_squared >= formulas.cutoff_squared || (tries_all && !lists.is_partner(index, id)))
        continue;
      const EndStateAtom<Real> other = end_states[id];
      EndStatePair<Real> ends[2];
      ROIL_UNROLL
      for (int end = 0; end < 2; ++end) {
        ends[end] = {lj_table[own.type[end] * formulas.type_count + other.type[end]],
                     own.charge[end] * other.charge[end]};
      }
      Real force_over_r =
          add_soft_pair(r_squared, ends, formulas.listed, term::lj, term::coulomb, state, sink);
      if (formulas.exclusion.splitting > 0) {
        force_over_r += add_smooth_part(formulas.exclusion, r_squared, ends[0].charges,
                                        ends[1].charges, state, sink);
      }
      if (force_over_r == 0) continue;
      own_force -= d * force_over_r;
      sink.add_force(slot, d * force_over_r);
      sink.add_virial(d, d * force_over_r);
    }
    add_team_force(own_slot, lane, own_force, sink);
  }

  template <class Sink>
  ROIL_INLINE void add_scaled_pair(const AlchemicalScaledPair<Real>& pair,
                                   const EvaluatedState& state, Sink& sink) const {
    const int slots[2] = {atoms.slot_of[pair.atoms[0]], atoms.slot_of[pair.atoms[1]]};
    const auto arm = cell->minimum_image(direct_arm(slots[0], slots[1])).template as<Real>();
    add_pair_force(slots, arm,
                   add_soft_pair(norm_squared(arm), pair.ends, formulas.uncut, term::lj14,
                                 term::coulomb14, state, sink),
                   sink);
  }

  template <class Sink>
  ROIL_INLINE void add_exclusion(const AlchemicalExclusion<Real>& pair, const EvaluatedState& state,
                                 Sink& sink) const {
    const int slots[2] = {atoms.slot_of[pair.atoms[0]], atoms.slot_of[pair.atoms[1]]};
    const Vec3d direct = direct_arm(slots[0], slots[1]);
    const auto arm = (pair.is_whole ? direct : cell->minimum_image(direct)).template as<Real>();
    const Real r_squared = norm_squared(arm);
    Real force_over_r = add_smooth_part(formulas.exclusion, r_squared, pair.mesh_charges[0],
                                        pair.mesh_charges[1], state, sink);
    if (pair.is_whole) {
      const auto r = Distance<Real>::from_squared(greater(r_squared, formulas.soft_core.lj_floor));
      const PairResult<Real> lj = ShiftedLennardJones<Real>{}(r, pair.whole.lj);
      const Real coulomb = pair.whole.charges * r.inverse;
      sink.add_energy(term::lj, lj.energy);
      sink.add_energy(term::coulomb, coulomb);
      force_over_r += lj.force_over_r + coulomb * r.inverse_squared;
    }
    add_pair_force(slots, arm, force_over_r, sink);
  }

  template <class Sink>
  struct AddTerm {
    const AlchemicalWork& work;
    const PerturbedTerm& changing;
    const Lambdas& lambdas;
    Sink& sink;

    template <class Term>
    ROIL_INLINE void operator()(std::type_identity<Term> /*kind*/) const {
      // The slope is a central difference, which in double precision is good to ten digits.
      using Scalar = std::conditional_t<Sink::measures, double, Real>;
      using Evaluator = KernelTerm<Scalar, Term>;
      int slot[Evaluator::arity];
      Vec3<Scalar> r[Evaluator::arity] = {}, f[Evaluator::arity] = {};
      ROIL_UNROLL
      for (int k = 0; k < Evaluator::arity; ++k) {
        slot[k] = work.atoms.slot_of[changing.atoms[k]];
        if (k == 0) continue;
        const Vec3d arm = work.cell->minimum_image(work.direct_arm(slot[k - 1], slot[k]));
        r[k] = r[k - 1] + arm.as<Scalar>();
      }
      const auto energy_at = [&](double lambda) {
        double energy[term::count] = {};
        Evaluator{{}, potential_at<Scalar, Term>(changing, lambda)}.evaluate(r, f, energy, {});
        return energy[Evaluator::energy_index];
      };
      const double lambda = changing.is_restraint ? lambdas.restraint : lambdas.bonded;
      const double energy = energy_at(lambda);
      sink.add_energy(term::restraint, changing.is_restraint ? energy : 0);
      sink.add_energy(term::Index(Evaluator::energy_index), changing.is_restraint ? 0 : energy);
      if constexpr (Sink::measures) {
        constexpr double step = 1e-5;
        const double slope = (energy_at(lambda + step) - energy_at(lambda - step)) / (2 * step);
        sink.add_slope(&Lambdas::restraint, changing.is_restraint ? slope : 0);
        sink.add_slope(&Lambdas::bonded, changing.is_restraint ? 0 : slope);
      } else {
        Vec3<Real> on_first{};
        ROIL_UNROLL
        for (int k = 1; k < Evaluator::arity; ++k) {
          sink.add_force(slot[k], f[k]);
          sink.add_virial(r[k], f[k]);
          on_first -= f[k];
        }
        sink.add_force(slot[0], on_first);
      }
    }
  };

  template <class Sink>
  ROIL_INLINE static void add_change_energy(double energy, const EvaluatedState& state,
                                            Sink& sink) {
    sink.add_energy(term::coulomb, state.change_weight() * energy);
    sink.add_slope(&Lambdas::coulomb, state.change_slope() * energy);
  }

  /// The reciprocal sum of the changes of charge, for some waves m.
  template <class Sink>
  ROIL_INLINE void add_waves(int first, int lane, const EvaluatedState& state, Sink& sink) const {
    constexpr Real pi = std::numbers::pi_v<Real>;
    const auto weight = static_cast<Real>(state.change_weight());
    const Real decay = square(pi / formulas.change_splitting);
    const Vec3<Real>* edges = cell->reciprocal;
    const Real inverse_volume = edges[0].x * edges[1].y * edges[2].z;
    Vec3<Real> m[waves_per_item];
    SineAndCosine<Real> structure[waves_per_item] = {};
    ROIL_UNROLL
    for (int w = 0; w < waves_per_item; ++w) {
      const auto n = waves.data[lesser(first + w, waves.size - 1)].template as<Real>();
      m[w] = edges[0] * n.x + edges[1] * n.y + edges[2] * n.z;
    }
    const auto phase = [&](int w, Vec3<Real> r) {
      return BondedContext<Real>::sine_and_cosine(2 * pi * dot(m[w], r));
    };

    for (int k = lane; k < changes.size; k += Team::size()) {
      const ChargeChange<Real> atom = changes.data[k];
      const Vec3<Real> r = wrapped_position(atoms.slot_of[atom.atom]);
      ROIL_UNROLL
      for (int w = 0; w < waves_per_item; ++w) {
        const SineAndCosine<Real> own = phase(w, r);
        structure[w].sine += atom.change * own.sine;
        structure[w].cosine += atom.change * own.cosine;
      }
    }
    ROIL_UNROLL
    for (int w = 0; w < waves_per_item; ++w) {
      const Real sine = sum_over_team(structure[w].sine),
                 cosine = sum_over_team(structure[w].cosine);
      const Real m_squared = norm_squared(m[w]);
      const Real green = first + w < waves.size ? std::exp(-decay * m_squared) * inverse_volume *
                                                      reciprocal(pi * m_squared)
                                                : 0;
      structure[w] = {green * sine, green * cosine};
      if (lane != 0) continue;
      const Real energy = green * (square(sine) + square(cosine));
      add_change_energy(energy, state, sink);
      sink.add_pressure(weight * energy);
      sink.add_virial(m[w], m[w] * (-2 * weight * energy * (decay + reciprocal(m_squared))));
    }
    for (int k = lane; !Sink::measures && k < changes.size; k += Team::size()) {
      const ChargeChange<Real> atom = changes.data[k];
      const int slot = atoms.slot_of[atom.atom];
      const Vec3<Real> r = wrapped_position(slot);
      Vec3<Real> force{};
      ROIL_UNROLL
      for (int w = 0; w < waves_per_item; ++w) {
        const SineAndCosine<Real> own = phase(w, r);
        force += m[w] * (own.sine * structure[w].cosine - own.cosine * structure[w].sine);
      }
      sink.add_force(slot, force * (4 * pi * weight * atom.change));
    }
  }

  /// What lies between the waves' splitting and that of PME, for one atom and all others.
  template <class Sink>
  ROIL_INLINE void add_change_pairs(int index, int lane, const EvaluatedState& state,
                                    Sink& sink) const {
    const ChargeChange<Real> own = changes.data[index];
    const int own_slot = atoms.slot_of[own.atom];
    const Vec3<Real> origin = wrapped_position(own_slot);
    const NearestImage<Real> nearest(cell->box, cell->periodic);
    const auto weight = static_cast<Real>(state.change_weight());
    Vec3<Real> own_force{};
    for (int k = lane; k < changes.size; k += Team::size()) {
      if (k == index) continue;
      const ChargeChange<Real> other = changes.data[k];
      const Vec3<Real> d = nearest(origin - wrapped_position(atoms.slot_of[other.atom]));
      const PairResult<Real> wide = smooth_part({formulas.change_splitting, {}}, norm_squared(d)),
                             narrow = smooth_part(formulas.exclusion, norm_squared(d));
      const Real charges = own.change * other.change;
      const Vec3<Real> force = d * (weight * charges * (wide.force_over_r - narrow.force_over_r));
      own_force += force;
      add_change_energy(charges * (wide.energy - narrow.energy) / 2, state, sink);
      sink.add_virial(d, force / 2);
    }
    add_team_force(own_slot, lane, own_force, sink);
  }

  /// The forces' sums leave out the dispersion correction's energy, which the host adds.
  template <class Sink>
  ROIL_INLINE void add_constants(const EvaluatedState& state, Sink& sink) const {
    const AlchemicalConstants& c = formulas.constants;
    const double inverse_volume = 1 / cell->box.volume();
    const auto mixed = [](const double(&ends)[2], double lambda) {
      return between_states(ends[0], ends[1], lambda);
    };
    const double background = mixed(c.background, state.lambda.coulomb) * inverse_volume;
    const double change_background = c.change_background * inverse_volume;
    sink.add_energy(term::coulomb, mixed(c.self, state.lambda.coulomb) + background);
    sink.add_slope(&Lambdas::coulomb,
                   c.self[1] - c.self[0] + (c.background[1] - c.background[0]) * inverse_volume);
    add_change_energy(c.change_self + change_background, state, sink);
    sink.add_pressure(background + state.change_weight() * change_background +
                      mixed(c.dispersion_virial, state.lambda.vdw) * inverse_volume / 3);
    if constexpr (Sink::measures) {
      sink.add_energy(term::lj, mixed(c.dispersion_energy, state.lambda.vdw) * inverse_volume);
      sink.add_slope(&Lambdas::vdw,
                     (c.dispersion_energy[1] - c.dispersion_energy[0]) * inverse_volume);
    }
  }
};

}  // namespace roil::md
