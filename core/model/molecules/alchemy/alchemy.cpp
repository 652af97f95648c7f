#include "roil/model/molecules/alchemy/alchemy.hpp"

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "roil/model/errors.hpp"
#include "roil/model/molecules/describe.hpp"

namespace roil {
namespace {

/// For the states A and B, whether an atom repels any other.
std::array<bool, 2> repulsion_of(const AlchemicalAtom& atom, const Topology& topology) {
  const auto repels = [&](int type) {
    if (type == AlchemicalAtom::no_type || topology.lennard_jones.empty()) return false;
    const std::span row(&topology.lennard_jones[type * topology.type_count], topology.type_count);
    return std::ranges::any_of(row, [](LennardJones pair) { return pair.c12 > 0; });
  };
  return {repels(atom.type[0]), repels(atom.type[1])};
}

}  // namespace

AlchemicalChanges find_changes(const Alchemy& alchemy, const Topology& topology) {
  AlchemicalChanges changes;
  auto& [coulomb, vdw, bonded, restraint] = changes.depends_on;
  for (const AlchemicalAtom& atom : alchemy.atoms) {
    coulomb |= atom.charge[0] != atom.charge[1];
    vdw |= atom.type[0] != atom.type[1];
    const auto [in_a, in_b] = repulsion_of(atom, topology);
    changes.atoms_vanish |= in_a && !in_b;
    changes.atoms_appear |= in_b && !in_a;
  }
  for (const PerturbedPair& pair : alchemy.scaled_pairs) {
    const auto [a, b] = pair.lennard_jones;
    coulomb |= pair.charge_product[0] != pair.charge_product[1];
    vdw |= a.c6 != b.c6 || a.c12 != b.c12;
  }
  for (const PerturbedTerm& term : alchemy.terms) (term.is_restraint ? restraint : bonded) = true;
  return changes;
}

void require_shielded_charges(const Alchemy& alchemy, const Topology& topology) {
  const SoftCore& soft_core = alchemy.soft_core;
  for (const AlchemicalAtom& atom : alchemy.atoms) {
    const auto [in_a, in_b] = repulsion_of(atom, topology);
    if (in_a == in_b) continue;
    for (std::size_t index = 0; index < alchemy.states.size(); ++index) {
      const Lambdas& state = alchemy.states[index];
      const double whole_at = in_a ? 0 : 1;
      const bool is_gone = state.vdw == 1 - whole_at;
      if (state.vdw == whole_at || !(is_gone || soft_core.softens_vdw())) continue;
      // A state's charge is hard where lambda gives it the whole weight.
      const bool is_soft = soft_core.softens_coulomb() && state.coulomb > 0 && state.coulomb < 1;
      const double charge = between_states(atom.charge[0], atom.charge[1], state.coulomb);
      if (charge == 0 || is_soft) continue;
      throw InputError(fmt::format(
          "in state {} (coulomb {}, vdw {}), {} has a charge of {:.3g} e with {} repulsion and no "
          "soft core for the charge, so opposite charges would fall into it; {}",
          index, state.coulomb, state.vdw, describe_atom(topology, atom.atom), charge,
          is_gone ? "no" : "a softened",
          soft_core.softens_coulomb()
              ? "change 'coulomb' together with 'vdw'"
              : "change charges only while their atoms repel in full, or soften them too with "
                "'soft_core: {coulomb: true}'"));
    }
  }
}

}  // namespace roil
