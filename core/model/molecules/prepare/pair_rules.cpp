#include "roil/model/molecules/prepare/pair_rules.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/model/molecules/adjacency.hpp"

namespace roil {
namespace {

/// A rule as it applies to one pair of types. Mixing gives it a potential other than the rule's.
struct AppliedRule {
  const PairRule* rule;
  pair::Instance potential;
};

/// By pair of types, the lower type first.
using AppliedRules = std::map<AtomPair, std::vector<AppliedRule>>;

bool has_wildcard(const PairRule& rule) {
  return rule.between[0].value == "*" || rule.between[1].value == "*";
}

void apply_rule(std::vector<AppliedRule>& applied, const PairRule& rule) {
  // A rule with a wildcard reaches a pair of types in both orders.
  if (!applied.empty() && applied.back().rule == &rule) return;
  std::erase_if(applied, [&](const AppliedRule& earlier) {
    const bool adds_up =
        earlier.rule->kind != rule.kind && earlier.potential.curve && rule.potential.curve;
    if (adds_up) return false;
    if (!has_wildcard(*earlier.rule)) rule.source.fail("these types have a potential already");
    return true;
  });
  applied.push_back({&rule, rule.potential});
}

AppliedRules apply_rules(const std::vector<PairRule>& rules, const Topology& topology) {
  AppliedRules applied;
  for (const PairRule& rule : rules) {
    for (const int a : resolve_atom_types(rule.between[0], topology)) {
      for (const int b : resolve_atom_types(rule.between[1], topology)) {
        apply_rule(applied[ordered(a, b)], rule);
      }
    }
  }
  return applied;
}

/// Empty unless each of the two types has a single Lennard-Jones term, and both are of one kind.
std::optional<AppliedRule> mix_rules(const std::vector<AppliedRule>& a,
                                     const std::vector<AppliedRule>& b, Mixing mixing) {
  if (a.size() != 1 || b.size() != 1 || a[0].rule->kind != b[0].rule->kind) return std::nullopt;
  const pair::Instance &first = a[0].potential, &second = b[0].potential;
  if (!first.lennard_jones) return std::nullopt;
  AppliedRule mixed = a[0];
  mixed.potential.lennard_jones = mix(*first.lennard_jones, *second.lennard_jones, mixing);
  // As in LAMMPS, cutoffs mix like sigma.
  if (first.cutoff != second.cutoff) {
    mixed.potential.cutoff = mix({first.cutoff, 1}, {second.cutoff, 1}, mixing).sigma;
  }
  return mixed;
}

void fill_missing_pairs(AppliedRules& applied, const SourcePlace& source, const Topology& topology,
                        std::optional<Mixing> mixing) {
  for (int b = 0; b < topology.type_count; ++b) {
    for (int a = b; a >= 0; --a) {
      if (!applied[{a, b}].empty()) continue;
      const auto mixed =
          mixing ? mix_rules(applied[{a, a}], applied[{b, b}], *mixing) : std::nullopt;
      if (mixed) {
        applied[{a, b}].push_back(*mixed);
      } else if (!topology.manybody) {
        source.fail(
            fmt::format("has no potential between [{}, {}]; add one, or one of type 'none'{}",
                        topology.type_names[a], topology.type_names[b],
                        a != b && !mixing ? ", or give forces.mixing" : ""));
      }
    }
  }
}

std::optional<PairPotentials::Table> as_lennard_jones_table(const AppliedRules& applied,
                                                            int type_count) {
  std::optional<PairPotentials::Table> table;
  for (const auto& [types, list] : applied) {
    for (const auto& [rule, potential] : list) {
      if (!potential.curve) continue;
      if (list.size() > 1 || !potential.lennard_jones || rule->shift.has_value()) return {};
      if (!table) {
        table = {std::vector<SigmaEpsilon>(type_count * type_count), potential.cutoff,
                 rule->has_own_range};
      }
      if (table->cutoff != potential.cutoff || table->is_repulsive != rule->has_own_range) {
        return {};
      }
      const auto [a, b] = types;
      table->entries[a * type_count + b] = table->entries[b * type_count + a] =
          *potential.lennard_jones;
    }
  }
  return table;
}

void add_pair_term(PairPotentials& pairs, AtomPair types, const AppliedRule& applied) {
  const PairRule& rule = *applied.rule;
  if (!rule.has_own_range && !rule.shift) pairs.default_shift_terms.push_back(pairs.terms.size());
  md::PairTerm term{types, applied.potential.cutoff, rule.shift.value_or(true)};
  if (applied.potential.lennard_jones) {
    term.potential = coefficients(*applied.potential.lennard_jones);
  } else {
    term.potential = [curve = applied.potential.curve](double r) {
      const auto [energy, force] = curve(r);
      return md::CurvePoint{energy, force};
    };
  }
  pairs.terms.push_back(std::move(term));
}

std::vector<double> lightest_mass_by_type(const Topology& topology) {
  std::vector<double> masses(topology.type_count, std::numeric_limits<double>::infinity());
  for (const Atom& atom : topology.atoms) {
    masses[atom.type] = std::min(masses[atom.type], atom.mass);
  }
  return masses;
}

}  // namespace

double PairPotentials::longest_cutoff() const {
  double longest = 0;
  for (const md::PairTerm& term : terms) longest = std::max(longest, term.cutoff);
  return longest;
}

void PairPotentials::apply_default_shift(bool shifted) {
  for (const std::size_t index : default_shift_terms) terms[index].shifted = shifted;
}

std::vector<int> resolve_atom_types(const Setting<std::string>& name, const Topology& topology) {
  std::vector<int> named, numbered;
  for (int type = 0; type < topology.type_count; ++type) {
    if (name.value == "*" || name.value == topology.type_names[type]) named.push_back(type);
    if (name.value == std::to_string(type + 1)) numbered.push_back(type);
  }
  if (named.empty() && numbered.empty()) {
    name.source.fail(fmt::format("the system has no type '{}', but only {}", name.value,
                                 fmt::join(topology.type_names, ", ")));
  }
  return named.empty() ? numbered : named;
}

PairPotentials combine_pair_rules(const std::vector<PairRule>& rules, const SourcePlace& source,
                                  const Topology& topology, std::optional<Mixing> mixing) {
  AppliedRules applied = apply_rules(rules, topology);
  fill_missing_pairs(applied, source, topology, mixing);

  PairPotentials pairs{.table = as_lennard_jones_table(applied, topology.type_count)};
  const std::vector<double> masses = lightest_mass_by_type(topology);
  for (const auto& [types, list] : applied) {
    for (const AppliedRule& entry : list) {
      if (entry.potential.curve) add_pair_term(pairs, types, entry);
      const auto& well = entry.potential.lennard_jones;
      if (!well || well->epsilon == 0 || well->sigma == 0) continue;
      const double mass = std::min(masses[types[0]], masses[types[1]]);
      pairs.shortest_time_scale =
          std::min(pairs.shortest_time_scale, well->sigma * std::sqrt(mass / well->epsilon));
    }
  }
  for (const PairRule& rule : rules) {
    if (!rule.cutoff_source) continue;
    pairs.rule_cutoffs.push_back({rule.potential.cutoff, *rule.cutoff_source});
  }
  return pairs;
}

}  // namespace roil
