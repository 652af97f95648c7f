#include "roil/model/molecules/builders/assembly.hpp"

#include <algorithm>

#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/elements.hpp"
#include "roil/model/molecules/exclusions.hpp"

namespace roil {
namespace {

void renumber(int& atom, int offset) { atom += offset; }

template <std::size_t size>
void renumber(std::array<int, size>& atoms, int offset) {
  for (int& atom : atoms) atom += offset;
}

void renumber(VirtualSite& site, int offset) {
  site.atom += offset;
  renumber(site.parents, offset);
}

void renumber(WeightedParent& parent, int offset) { parent.atom += offset; }

void renumber(PerturbedAtom& in_b, int offset) { in_b.atom += offset; }

template <class Term>
void renumber(Term& term, int offset) {
  renumber(term.atoms, offset);
}

void sum_scaled_pairs(std::vector<ScaledPair>& pairs) {
  std::map<AtomPair, std::size_t> places;
  std::vector<ScaledPair> sums;
  for (const ScaledPair& pair : pairs) {
    const AtomPair atoms = ordered(pair.atoms[0], pair.atoms[1]);
    const auto [place, is_new] = places.try_emplace(atoms, sums.size());
    if (is_new) sums.push_back({atoms});
    ScaledPair& sum = sums[place->second];
    sum.charge_product += pair.charge_product;
    sum.lennard_jones.c6 += pair.lennard_jones.c6;
    sum.lennard_jones.c12 += pair.lennard_jones.c12;
  }
  pairs = std::move(sums);
}

void disconnect_water_hydrogens(Topology& topology) {
  const Adjacency bonded(topology);
  const auto may_be_hydrogen = [&](int i) {
    const Atom& atom = topology.atoms[i];
    return atom.element == element::hydrogen || (atom.element == element::none && atom.mass < 4.5);
  };
  std::erase_if(topology.connections, [&](AtomPair pair) {
    const auto first = bonded[pair[0]], second = bonded[pair[1]];
    if (first.size() != 2 || second.size() != 2) return false;
    const int apex = first[0] + first[1] - pair[1];
    return apex == second[0] + second[1] - pair[0] && may_be_hydrogen(pair[0]) &&
           may_be_hydrogen(pair[1]) && !may_be_hydrogen(apex);
  });
}

}  // namespace

void append_copies(Topology& whole, const Topology& part, int copies) {
  for (int copy = 0; copy < copies; ++copy) {
    const auto offset = static_cast<int>(whole.atoms.size());
    const auto append = [&](auto& to, const auto& from) {
      for (const auto& item : from) renumber(to.emplace_back(item), offset);
    };
    const auto append_lists = [&](auto... lists) { (append(whole.*lists, part.*lists), ...); };
    append_lists(&Topology::connections, &Topology::exclusions, &Topology::scaled_pairs,
                 &Topology::constraints, &Topology::fixed_distances);
    for (VirtualSite site : part.virtual_sites) {
      site.further_begin += static_cast<int>(whole.further_parents.size());
      site.further_end += static_cast<int>(whole.further_parents.size());
      renumber(whole.virtual_sites.emplace_back(site), offset);
    }
    append_lists(&Topology::further_parents);
    whole.bonded.for_each_list(
        [&]<class Term>(std::vector<Term>& terms) { append(terms, part.bonded.of<Term>()); });
    append(whole.state_b.atoms, part.state_b.atoms);
    append(whole.state_b.scaled_pairs, part.state_b.scaled_pairs);
    append(whole.state_b.terms, part.state_b.terms);
    if (whole.state_b.obstacle.empty()) whole.state_b.obstacle = part.state_b.obstacle;
    for (const auto& [name, atoms] : part.groups) append(whole.groups[name], atoms);
    for (const Atom& atom : part.atoms) {
      whole.atoms.emplace_back(atom).residue += static_cast<int>(whole.residue_names.size());
    }
    for (const std::string& name : part.residue_names) whole.residue_names.push_back(name);
    for (const int number : part.residue_numbers) whole.residue_numbers.push_back(number);
    whole.residue_chains += part.residue_chains;
    whole.residue_insertions += part.residue_insertions;
  }
}

void finalize_topology(Topology& topology) {
  std::vector<bool> is_site(topology.atoms.size());
  for (const VirtualSite& site : topology.virtual_sites) is_site[site.atom] = true;
  std::erase_if(topology.connections,
                [&](AtomPair pair) { return is_site[pair[0]] || is_site[pair[1]]; });
  sort_pairs(topology.connections);
  disconnect_water_hydrogens(topology);
  for (const VirtualSite& site : topology.virtual_sites) {
    topology.connections.push_back({site.parents[0], site.atom});
  }
  sort_pairs(topology.connections);
  sort_pairs(topology.exclusions);
  sum_scaled_pairs(topology.scaled_pairs);
}

}  // namespace roil
