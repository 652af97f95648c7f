#include "roil/model/molecules/alchemy/schedule.hpp"

#include <algorithm>

namespace roil {

std::vector<Lambdas> choose_states(const Alchemy& alchemy, const Topology& topology,
                                   std::optional<int> count) {
  const AlchemicalChanges changes = find_changes(alchemy, topology);
  std::vector<Lambdas> states(count.value_or(16));
  for (std::size_t k = 0; k < states.size(); ++k) {
    const double along = static_cast<double>(k) / static_cast<double>(states.size() - 1);
    const auto part = [&](double from, double to) {
      return std::clamp((along - from) / (to - from), 0.0, 1.0);
    };
    states[k] = {along, along, along, along};
    if (changes.atoms_appear == changes.atoms_vanish) continue;
    // Charges change only while their atoms repel in full.
    states[k].coulomb = changes.atoms_vanish ? part(0, 1.0 / 3) : part(2.0 / 3, 1);
    states[k].vdw = changes.atoms_vanish ? part(1.0 / 3, 1) : part(0, 2.0 / 3);
  }
  return states;
}

}  // namespace roil
