#include "roil/model/molecules/bias/queries.hpp"

#include <algorithm>
#include <vector>

#include "roil/model/molecules/bias/biasing.hpp"

namespace roil::md {

bool is_tethered(const Stage& stage) {
  // For each named variable, whether it changes when all atoms move alike.
  std::vector<bool> is_absolute;
  if (stage.biasing) {
    for (const Variable& variable : *stage.biasing->variables) {
      const auto uses_absolute = [&](const Operation& operation) {
        return operation.code == Operation::Code::variable && is_absolute[operation.left];
      };
      is_absolute.push_back(
          (variable.type == Variable::Type::position && variable.groups.size() == 1) ||
          std::ranges::any_of(variable.formula, uses_absolute));
    }
    const auto& bias = stage.biasing->bias;
    if (bias && std::ranges::any_of(bias->variables, [&](int k) -> bool { return is_absolute[k]; }))
      return true;
  }
  return std::ranges::any_of(stage.collective_restraints, [&](const CollectiveRestraint& one) {
    return one.variable ? is_absolute[*one.variable] : one.groups.size() == 1;
  });
}

}  // namespace roil::md
