#pragma once

// A stage's variables and restraints, laid out in the flat lists that the kernels read.

#include <vector>

#include "roil/md/forces/restraints/references.hpp"
#include "roil/md/forces/variables/coordination.hpp"
#include "roil/md/forces/variables/expression.hpp"
#include "roil/md/forces/variables/restraint.hpp"

namespace roil::md {

struct VariableGroup {
  IndexRange chunks;
  /// The index of its variable's value.
  int node;
};

/// The restraints that act on one value, as a range in `VariableTables::restraint_order`.
struct RestrainedNode {
  int node;
  IndexRange restraints;
};

/// How many entries of each list are evaluated.
struct VariableCounts {
  int nodes, geometries, members, chunks, coordinations, batches, steps;
  /// Whether one Block also sums over the atoms and gives them their forces.
  bool is_small;
};

/// A node is a number that an evaluation finds: a variable, or a step of an expression.
class VariableTables {
 public:
  VariableTables(const Topology& topology, const Stage& stage,
                 const RestraintReferences& references);

  /// In each list, what exerts forces comes first. The rest is evaluated only for the log.
  VariableCounts acting, all;

  std::vector<GeometricVariable> geometries;
  std::vector<VariableGroup> groups;
  std::vector<GroupMember> members;
  /// Ranges of members, each for one team to add up.
  std::vector<IndexRange> chunks;

  std::vector<CoordinationVariable> coordinations;
  std::vector<PairBatch> batches;
  std::vector<int> partners;

  std::vector<ExpressionStep> steps;

  /// One for each of the stage's collective restraints, and their indices sorted by node.
  std::vector<VariableRestraint> restraints;
  std::vector<int> restraint_order;
  std::vector<RestrainedNode> restrained_nodes;

  /// The node of each of the stage's named variables.
  std::vector<int> named_nodes;

 private:
  /// Adds a named variable and those that it depends on, unless it is there. Returns its node.
  int add_named(int index);
  /// `next_image(group)` gives the fractional shift of each member in turn.
  int add_geometry(const Variable& variable, bool is_unwrapped,
                   const std::function<Vec3d(int)>& next_image);
  int add_coordination(const Variable& variable);
  int add_expression(const Formula& formula);
  void add_restraints(const Stage& stage);
  VariableCounts count() const;

  const Topology& topology_;
  const RestraintReferences& references_;
  const std::vector<Variable>* variables_ = nullptr;
  /// Where each named variable's members start in `RestraintReferences::member_images`.
  std::vector<int> first_images_;
  int nodes_ = 0;
};

}  // namespace roil::md
