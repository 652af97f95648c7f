#include "roil/io/formats/lammps/pair_coefficients.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "roil/io/formats/common/lammps_options.hpp"
#include "roil/io/formats/lammps/unit_scales.hpp"
#include "roil/io/text/records.hpp"
#include "roil/model/molecules/adjacency.hpp"

namespace roil::lammps {

PairCoefficients::PairCoefficients(const DataFile& file, const PairStyle& style,
                                   const LammpsOptions& options)
    : mixing_(options.mixing.value_or(style.is_charmm() ? Mixing::arithmetic : Mixing::geometric)),
      common_cutoff_(options.cutoff),
      start_(file.start()) {
  if (!options.replaces_pairs && style.name() != "zero") {
    if (const Section* section = file.find("Pair Coeffs")) read(file, *section, 1, style);
    if (const Section* section = file.find("PairIJ Coeffs")) read(file, *section, 2, style);
  }
  for (const auto& [types, given] : options.lennard_jones) {
    entries_[ordered(types[0], types[1])] = {given, given};
  }
}

void PairCoefficients::read(const DataFile& file, const Section& section, std::size_t type_columns,
                            const PairStyle& style) {
  const UnitScales scales(file.units);
  for (const Record& row : section.rows) {
    Entry& entry = entries_[ordered(file.type(atom_kind, row, 0),
                                    file.type(atom_kind, row, type_columns - 1))] = {};
    const bool is_hybrid = names_style(row, type_columns);
    if (is_hybrid && row[type_columns] == "none") continue;
    // Epsilon and sigma come first. CHARMM's styles may add those of 1-4 pairs, and the others
    // cutoffs.
    const std::vector<double> c = row.reals(type_columns + (is_hybrid ? 1 : 0));
    const std::size_t most = style.is_charmm() || style.has_coulomb_cutoffs() ? 4 : 3;
    if (c.size() < 2 || c.size() > most || (style.is_charmm() && c.size() == 3)) {
      row.fail(fmt::format("'{}' doesn't take {} coefficients", style.name(), c.size()));
    }
    if (*std::min_element(c.begin(), c.end()) < 0) row.fail("a coefficient is negative");
    const auto at = [&](std::size_t k) {
      return SigmaEpsilon{c[k + 1] * scales.length, c[k] * scales.energy};
    };
    entry.normal = at(0);
    entry.pair_14 = at(style.is_charmm() && c.size() == 4 ? 2 : 0);
    if (style.is_charmm() || c.size() == 2) continue;
    entry.cutoff = c[2] * scales.length;
    if (entry.cutoff == 0) entry.normal.epsilon = 0;
  }
}

PairCoefficients::Entry PairCoefficients::between(int i, int j) const {
  if (const auto given = entries_.find(ordered(i, j)); given != entries_.end())
    return given->second;
  const auto first = entries_.find({i, i}), second = entries_.find({j, j});
  if (first == entries_.end() || second == entries_.end()) {
    start_.fail(
        fmt::format("there are no pair coefficients between the types {} and {}", i + 1, j + 1));
  }
  const Entry &a = first->second, &b = second->second;
  Entry mixed{mix(a.normal, b.normal, mixing_), mix(a.pair_14, b.pair_14, mixing_), a.cutoff};
  if (a.cutoff != b.cutoff) {
    // LAMMPS mixes cutoffs as it does sigmas.
    const auto cutoff = [&](const Entry& entry) {
      return entry.cutoff > 0 ? entry.cutoff : common_cutoff_;
    };
    mixed.cutoff = mix({cutoff(a)}, {cutoff(b)}, mixing_).sigma;
  }
  return mixed;
}

}  // namespace roil::lammps
