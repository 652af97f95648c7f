#pragma once

// Turns a user's list of pair potentials into a term for each pair of atom types.

#include <array>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "roil/model/molecules/mixing.hpp"
#include "roil/model/molecules/pair_potentials/registry.hpp"
#include "roil/model/molecules/prepare/setting.hpp"
#include "roil/model/molecules/settings.hpp"

namespace roil {

/// One item of the list, like a `pair_coeff` command of LAMMPS.
struct PairRule {
  SourcePlace source;
  std::string kind;  ///< Such as "morse".
  /// Its curve is empty if the rule says that nothing acts between these types.
  pair::Instance potential;
  /// The potential has a range of its own, at which its energy ends at zero.
  bool has_own_range = false;
  /// Two types, as `resolve_atom_types` takes them.
  std::array<Setting<std::string>, 2> between{{{"*"}, {"*"}}};
  /// Whether the energy is shifted to end at zero. If empty, the Lennard-Jones modifier decides.
  std::optional<bool> shift;
  /// Set if the rule states its own cutoff.
  std::optional<SourcePlace> cutoff_source;
};

struct PairPotentials {
  /// The same terms as entries of the topology's Lennard-Jones table, whose kernel is faster.
  struct Table {
    std::vector<SigmaEpsilon> entries;
    double cutoff;
    bool is_repulsive;  ///< WCA, which is always shifted and has no tail.
  };

  std::vector<md::PairTerm> terms;
  /// The indices of the terms whose `shifted` is left to `apply_default_shift`.
  std::vector<std::size_t> default_shift_terms;
  /// Present if all terms are Lennard-Jones terms with one cutoff.
  std::optional<Table> table;
  /// The cutoffs that rules state themselves, for messages.
  std::vector<Setting<double>> rule_cutoffs;
  /// The least sigma sqrt(m / epsilon) of the Lennard-Jones terms, which limits the time step.
  double shortest_time_scale = std::numeric_limits<double>::infinity();

  double longest_cutoff() const;
  void apply_default_shift(bool shifted);
};

/// The types that `name` stands for: by their name, by their number from 1, or "*" for all. Throws
/// InputError if there are none.
std::vector<int> resolve_atom_types(const Setting<std::string>& name, const Topology& topology);

/// Rules of different kinds add up, and a later rule replaces an earlier one that has a "*". Unlike
/// types without a rule get Lennard-Jones terms by `mixing`. Any pair that is still left is an
/// InputError at `source`, unless the topology has a many-body potential.
PairPotentials combine_pair_rules(const std::vector<PairRule>& rules, const SourcePlace& source,
                                  const Topology& topology, std::optional<Mixing> mixing);

}  // namespace roil
