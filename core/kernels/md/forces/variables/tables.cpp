#include "roil/md/forces/variables/tables.hpp"

#include <algorithm>
#include <numeric>

#include "roil/md/forces/restraints/group_images.hpp"

namespace roil::md {
namespace {

constexpr int members_per_chunk = 128, partners_per_batch = 256;

template <class List>
int entries_in(const List& list) {
  return static_cast<int>(list.size());
}

/// The variable of a restraint that has groups of its own.
Variable own_variable(const CollectiveRestraint& restraint) {
  const auto [x, y, z] = restraint.axes;
  return {
      .type = restraint.groups.size() == 4 ? Variable::Type::dihedral : Variable::Type::distance,
      .groups = restraint.groups,
      .axes = Vec3<bool>{x, y, z}.as<double>()};
}

}  // namespace

VariableTables::VariableTables(const Topology& topology, const Stage& stage,
                               const RestraintReferences& references)
    : topology_(topology), references_(references) {
  if (stage.biasing) {
    variables_ = stage.biasing->variables.get();
    named_nodes.assign(variables_->size(), -1);
    int images = 0;
    for (const Variable& variable : *variables_) {
      first_images_.push_back(images);
      images += count_imaged_members(variable);
    }
  }
  add_restraints(stage);
  if (stage.biasing && stage.biasing->bias) {
    const Bias& bias = *stage.biasing->bias;
    for (const int variable : bias.variables) add_named(variable);
    if (const auto* opes = std::get_if<Opes>(&bias.method); opes && opes->excluded)
      add_named(*opes->excluded);
  }
  acting = count();
  for (int index = 0; index < entries_in(named_nodes); ++index) add_named(index);
  all = count();
}

void VariableTables::add_restraints(const Stage& stage) {
  const auto* dynamics = std::get_if<Dynamics>(&stage.method);
  // The first release's checkpoints have no images.
  const bool has_images = !references_.images.empty();
  int first_image = 0;
  for (const CollectiveRestraint& restraint : stage.collective_restraints) {
    const int index = entries_in(restraints);
    VariableRestraint added{.shape = restraint.shape,
                            .start = restraint.start,
                            .is_periodic = restraint.groups.size() == 4,
                            .travel = restraint.travel,
                            .progress = Ramp::between(0, 1, dynamics ? dynamics->steps : 0)};
    if (restraint.variable) {
      added.node = add_named(*restraint.variable);
      added.is_periodic = (*variables_)[*restraint.variable].is_periodic();
    } else {
      added.node =
          add_geometry(own_variable(restraint), has_images && references_.is_unwrapped[index] != 0,
                       [&](int group) {
                         return has_images ? references_.images[first_image + group] : Vec3d{};
                       });
      geometries.back().anchor = references_.of_groups[index];
      first_image += entries_in(restraint.groups);
    }
    restraints.push_back(added);
  }

  restraint_order.resize(restraints.size());
  std::iota(restraint_order.begin(), restraint_order.end(), 0);
  std::ranges::stable_sort(restraint_order, {}, [&](int index) { return restraints[index].node; });
  for (int k = 0; k < entries_in(restraint_order); ++k) {
    const int node = restraints[restraint_order[k]].node;
    if (k == 0 || node != restrained_nodes.back().node) restrained_nodes.push_back({node, {k, k}});
    ++restrained_nodes.back().restraints.end;
  }
}

int VariableTables::add_named(int index) {
  if (named_nodes[index] >= 0) return named_nodes[index];
  const Variable& variable = (*variables_)[index];
  if (variable.type == Variable::Type::expression)
    return named_nodes[index] = add_expression(variable.formula);
  if (variable.type == Variable::Type::coordination)
    return named_nodes[index] = add_coordination(variable);
  const Vec3d* image = references_.member_images.data() + first_images_[index];
  return named_nodes[index] = add_geometry(variable, references_.is_in_one_piece[index] != 0,
                                           [&](int /*group*/) { return *image++; });
}

int VariableTables::add_geometry(const Variable& variable, bool is_unwrapped,
                                 const std::function<Vec3d(int)>& next_image) {
  GeometricVariable added{
      .type = variable.type,
      .node = nodes_++,
      .groups = {entries_in(groups), entries_in(groups) + entries_in(variable.groups)},
      .axes = variable.axes,
      .is_unwrapped = is_unwrapped};
  for (int group = 0; group < entries_in(variable.groups); ++group) {
    const std::vector<int>& atoms = variable.groups[group];
    const std::vector<double> weights = mass_fractions(topology_, atoms);
    const int first_chunk = entries_in(chunks), end = entries_in(members) + entries_in(atoms);
    for (int k = entries_in(members); k < end; k += members_per_chunk)
      chunks.push_back({k, std::min(k + members_per_chunk, end)});

    Vec3d centre{};
    for (int k = 0; k < entries_in(variable.reference); ++k)
      centre += variable.reference[k] * weights[k];
    for (int k = 0; k < entries_in(atoms); ++k) {
      const Vec3d reference = variable.reference.empty() ? Vec3d{} : variable.reference[k] - centre;
      added.reference_square += weights[k] * norm_squared(reference);
      members.push_back({next_image(group), reference, weights[k], atoms[k], entries_in(groups)});
    }
    groups.push_back({{first_chunk, entries_in(chunks)}, added.node});
  }
  geometries.push_back(added);
  return added.node;
}

int VariableTables::add_coordination(const Variable& variable) {
  const int first_batch = entries_in(batches), sides = entries_in(variable.groups);
  for (int side = 0; side < sides; ++side) {
    const std::vector<int>& others = variable.groups[sides - 1 - side];
    const int first = entries_in(partners), end = first + entries_in(others);
    partners.insert(partners.end(), others.begin(), others.end());
    for (const int atom : variable.groups[side]) {
      for (int k = first; k < end; k += partners_per_batch)
        batches.push_back(
            {entries_in(coordinations), atom, {k, std::min(k + partners_per_batch, end)}});
    }
  }
  coordinations.push_back(
      {RationalSwitch::of(variable), nodes_, {first_batch, entries_in(batches)}});
  return nodes_++;
}

int VariableTables::add_expression(const Formula& formula) {
  std::vector<int> results;
  for (Operation operation : formula) {
    if (operation.code == Operation::Code::variable) {
      operation.left = operation.right = add_named(operation.left);
    } else if (operation.code != Operation::Code::constant) {
      operation.left = results[operation.left];
      operation.right = results[operation.right];
    }
    results.push_back(nodes_++);
    steps.push_back({operation, results.back()});
  }
  return results.back();
}

VariableCounts VariableTables::count() const {
  // Beyond these sizes, a Block's threads would take longer than two more kernels.
  constexpr int most_members = 256, most_in_chunk = 8;
  const auto is_short = [](IndexRange chunk) { return chunk.end - chunk.begin <= most_in_chunk; };
  return {nodes_,
          entries_in(geometries),
          entries_in(members),
          entries_in(chunks),
          entries_in(coordinations),
          entries_in(batches),
          entries_in(steps),
          entries_in(members) <= most_members && std::ranges::all_of(chunks, is_short)};
}

}  // namespace roil::md
