#pragma once

// The kernels that go from positions to variables, to their restraints and bias, and back to
// forces.
//
// A step may be evaluated many times, and may not be taken at all. So an evaluation only notes what
// it has found. The first evaluation of a later step learns from that note: it adds the work, and
// updates the bias. No kernel then has to follow the atoms' update, where it would delay each step.

#include <cstdint>

#include "roil/device/loops/block.hpp"
#include "roil/device/loops/team_sums.hpp"
#include "roil/device/loops/teams.hpp"
#include "roil/md/forces/bias/adaptive_bias.hpp"
#include "roil/md/forces/force.hpp"
#include "roil/md/forces/variables/tables.hpp"

namespace roil::md {

struct EvaluationNote {
  static constexpr std::int64_t none = -1;

  /// The step that was last evaluated, unless it has been learnt from, and the last that has been.
  std::int64_t step, last_step;
  BiasVisit visit;
};

/// The groups' members, and the way between them and their groups.
struct MembersView {
  ForceView view;
  const GroupMember* members;
  const IndexRange* chunks;
  const VariableGroup* groups;
  GroupMoments* moments;
  GroupGradient* gradients;
  /// The derivative of the energy with respect to each node.
  double* slopes;

  ROIL_INLINE Vec3d position(const GroupMember& member) const {
    return view.position(member.atom) + view.box->cartesian(member.image);
  }

  /// Over every `stride`-th member of a chunk, from the one at `first`.
  ROIL_INLINE GroupMoments sum_members(int chunk, int first, int stride) const {
    GroupMoments sum{};
    for (int k = chunks[chunk].begin + first; k < chunks[chunk].end; k += stride)
      sum.add(members[k], position(members[k]));
    return sum;
  }

  ROIL_INLINE GroupMoments sum_chunks(int group) const {
    GroupMoments sum{};
    for (int k = groups[group].chunks.begin; k < groups[group].chunks.end; ++k) sum += moments[k];
    return sum;
  }

  /// Gives a member its force.
  ROIL_INLINE void operator()(int index, Symmetric<double>& virial) const {
    const GroupMember member = members[index];
    const double slope = slopes[groups[member.group].node];
    if (slope == 0) return;
    const GroupGradient gradient = gradients[member.group];
    const Vec3d r = position(member), force = gradient.of_member(member, r) * -slope;
    view.add_force(member.atom, force);
    virial.add_outer(force, r - gradient.origin);
  }
};

struct SumChunk {
  struct Scratch {};
  MembersView members;

  ROIL_HD void operator()(int chunk, Scratch& /*scratch*/) const {
    GroupMoments sum = members.sum_members(chunk, Team::lane(), Team::size());
    add_up_over_team(sum);
    if (Team::lane() == 0) members.moments[chunk] = sum;
  }
};

/// The batches of pairs of the coordination numbers.
struct BatchesView {
  ForceView view;
  const CoordinationVariable* variables;
  const PairBatch* batches;
  const int* partners;
  PairBatchSums* sums;
  const double* slopes;

  /// Gives a batch's atom its force.
  ROIL_INLINE void operator()(int index, Symmetric<double>& virial) const {
    const double slope = slopes[variables[batches[index].variable].node];
    if (slope == 0 || sums[index].count == 0) return;
    view.add_force(batches[index].atom, sums[index].gradient * -slope);
    virial += sums[index].virial * -slope;
  }
};

template <class Real>
struct SumPairBatch {
  struct Scratch {};
  BatchesView pairs;

  ROIL_HD void operator()(int index, Scratch& /*scratch*/) const {
    const PairBatch batch = pairs.batches[index];
    const RationalSwitch switching = pairs.variables[batch.variable].switching;
    const Vec3d own = pairs.view.position(batch.atom);
    PairBatchSums sum{};
    for (int k = batch.partners.begin + Team::lane(); k < batch.partners.end; k += Team::size()) {
      const int other = pairs.partners[k];
      const Vec3<Real> d =
          pairs.view.minimum_image(own - pairs.view.position(other)).template as<Real>();
      if (other == batch.atom || norm_squared(d) >= Real(switching.cutoff_squared)) continue;
      Real slope = 0;
      sum.count += switching(norm_squared(d), slope) / 2;
      sum.gradient += (d * slope).template as<double>();
      sum.virial.add_outer(d, d * (slope / 2));
    }
    if (Team::vote(sum.count != 0) != 0) add_up_over_team(sum);
    if (Team::lane() == 0) pairs.sums[index] = sum;
  }
};

/// Calls a functor that takes a virial, in a step that needs none.
template <class Body>
struct WithoutVirial {
  Body body;

  ROIL_INLINE void operator()(int index) const {
    Symmetric<double> unused{};
    body(index, unused);
  }
};

/// All that lies between the sums over atoms and the forces on them, for one Block.
struct EvaluateVariables {
  MembersView members;
  BatchesView pairs;
  VariableCounts counts;
  const GeometricVariable* geometries;
  const ExpressionStep* steps;
  OperationResult* results;
  double* values;

  int restraint_count, restrained_node_count;
  const VariableRestraint* restraints;
  const int* restraint_order;
  const RestrainedNode* restrained_nodes;
  RestraintState* restraint_states;

  AdaptiveBiasView bias;
  /// The nodes of the bias's variables, and of the one that excludes steps. Unused ones are -1.
  int bias_nodes[max_bias_variables], excluding_node;

  EvaluationNote* note;
  const Clock* clock;
  int offset;
  /// Null unless the energies or the virial are wanted.
  PotentialSums* sums;
  bool only_learns;

  ROIL_HD void operator()(int /*item*/) const {
    // Another stream may halt the clock at any moment, so the threads must agree.
    if (Block::any(clock->halted(offset))) return;
    const std::int64_t step = clock->step + offset, last_step = learn_from_earlier_step(step);
    if (only_learns) return;
    find_values();
    apply_restraints(step, last_step);
    if (bias.history) apply_bias();
    if (Block::is_first()) note->step = step;
    pass_slopes_back();
    if (!counts.is_small) return;
    for (int k = Block::thread(); k < counts.members; k += Block::size())
      WithoutVirial<const MembersView&>{members}(k);
  }

 private:
  /// Returns the last step that has been learnt from.
  ROIL_INLINE std::int64_t learn_from_earlier_step(std::int64_t step) const {
    const EvaluationNote earlier = *note;
    Block::sync();
    if (earlier.step == EvaluationNote::none || earlier.step == step) return earlier.last_step;
    for (int k = Block::thread(); k < restraint_count; k += Block::size())
      restraint_states[k].take_step();
    if (bias.history) bias.learn(earlier.visit);
    if (Block::is_first()) *note = {EvaluationNote::none, earlier.step};
    return earlier.step;
  }

  ROIL_INLINE double geometric_value(const GeometricVariable& variable) const {
    const auto [first, end] = variable.groups;
    if (variable.is_shape())
      return variable.of_shape(members.sum_chunks(first), members.gradients[first]);
    Vec3d centres[GeometricVariable::max_groups] = {};
    ROIL_UNROLL
    for (int k = 0; k < GeometricVariable::max_groups; ++k) {
      if (first + k < end) centres[k] = members.sum_chunks(first + k).centre;
    }
    return variable.of_centres(centres, *members.view.box, members.view.periodic,
                               members.gradients + first);
  }

  ROIL_INLINE void find_values() const {
    for (int k = Block::thread(); k < counts.chunks && counts.is_small; k += Block::size())
      members.moments[k] = members.sum_members(k, 0, 1);
    for (int k = Block::thread(); k < counts.nodes; k += Block::size()) members.slopes[k] = 0;
    Block::sync();
    for (int k = Block::thread(); k < counts.geometries; k += Block::size())
      values[geometries[k].node] = geometric_value(geometries[k]);
    for (int index = 0; index < counts.coordinations; ++index) {
      const CoordinationVariable& variable = pairs.variables[index];
      double count = 0;
      for (int k = variable.batches.begin + Block::thread(); k < variable.batches.end;
           k += Block::size())
        count += pairs.sums[k].count;
      count = Block::sum(count);
      if (Block::is_first()) values[variable.node] = count;
    }
    Block::sync();
    for (int k = 0; k < counts.steps && Block::is_first(); ++k) {
      const Operation operation = steps[k].operation;
      results[k] = apply_operation(operation, values[operation.left], values[operation.right]);
      values[steps[k].node] = results[k].value;
    }
    Block::sync();
  }

  /// Each restraint has two parameters: k, and the target.
  ROIL_INLINE void apply_restraints(std::int64_t step, std::int64_t last_step) const {
    double energy = 0;
    for (int index = Block::thread(); index < restrained_node_count; index += Block::size()) {
      const RestrainedNode restrained = restrained_nodes[index];
      for (int k = restrained.restraints.begin; k < restrained.restraints.end; ++k) {
        const int which = restraint_order[k];
        RestraintState& state = restraint_states[which];
        restraints[which].evaluate(values[restrained.node], members.view.parameter(2 * which),
                                   members.view.parameter(2 * which + 1), step, last_step, state);
        members.slopes[restrained.node] += state.slope;
        energy += state.energy;
      }
    }
    Block::sync();
    if (!sums) return;
    energy = Block::sum(energy);
    if (Block::is_first()) sums->energy[term::restraint] += energy;
  }

  ROIL_INLINE void apply_bias() const {
    Vec3d point{};
    ROIL_UNROLL
    for (int k = 0; k < max_bias_variables; ++k) {
      if (bias_nodes[k] >= 0) point[k] = values[bias_nodes[k]];
    }
    const ValueAndGradient energy = bias.evaluate(point);
    if (!Block::is_first()) return;
    ROIL_UNROLL
    for (int k = 0; k < max_bias_variables; ++k) {
      if (bias_nodes[k] >= 0) members.slopes[bias_nodes[k]] += energy.gradient[k];
    }
    note->visit = {point, energy.value, excluding_node >= 0 && values[excluding_node] != 0};
  }

  /// The chain rule, from each expression to the variables in it.
  ROIL_INLINE void pass_slopes_back() const {
    for (int k = counts.steps - 1; k >= 0 && Block::is_first(); --k) {
      const double slope = members.slopes[steps[k].node];
      if (slope == 0) continue;
      members.slopes[steps[k].operation.left] += slope * results[k].by_left;
      members.slopes[steps[k].operation.right] += slope * results[k].by_right;
    }
    Block::sync();
  }
};

struct AddBiasEnergy {
  const EvaluationNote* note;

  ROIL_HD void operator()(int /*index*/, EnergyAndVirial& sums) const {
    sums.energy += note->visit.energy;
  }
};

}  // namespace roil::md
