#pragma once

// The bond, angle, dihedral and improper styles that Roil reads, and the terms that they become.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "roil/io/formats/common/lammps_options.hpp"
#include "roil/io/formats/common/units.hpp"
#include "roil/io/formats/lammps/data_file.hpp"
#include "roil/io/formats/lammps/unit_scales.hpp"
#include "roil/io/text/records.hpp"

namespace roil::lammps {

/// The end atoms of a CHARMM dihedral, and the weight of their 1-4 terms.
struct WeightedPair {
  AtomPair atoms;
  double weight;
};

/// A line of Bonds, Angles, Dihedrals or Impropers, with the coefficients of its type.
struct TermLine {
  const TextLocation& location;
  const LammpsOptions& options;
  std::span<const int> atom_indices;
  std::span<const double> coefficients;  ///< In the file's units.
  const UnitScales& scales;
  Topology& topology;
  std::vector<WeightedPair>& weighted_pairs;

  template <std::size_t size>
  std::array<int, size> atoms() const {
    std::array<int, size> result{};
    std::copy_n(atom_indices.begin(), size, result.begin());
    return result;
  }

  // Coefficient `k` in the model's units. An energy may be per a power of length.
  double length(std::size_t k) const { return coefficients[k] * scales.length; }
  double angle(std::size_t k) const { return coefficients[k] * degree; }
  double energy(std::size_t k, int length_power = 0) const {
    return coefficients[k] * scales.energy / std::pow(scales.length, length_power);
  }

  template <class Term>
  void add(const Term& term) const {
    topology.bonded.add(term);
  }
};

struct BondedStyle {
  Kind kind;
  std::string_view name;
  std::size_t coefficient_count;
  /// Adds the terms of one line to the topology.
  void (*add)(const TermLine& line);
  /// Fails for coefficients that the style can't have. It may be null.
  void (*check)(std::string_view style, std::span<const double> coefficients,
                const TextLocation& location) = nullptr;
  /// If not zero, the first coefficient counts further groups of this many.
  std::size_t group_size = 0;
};

/// All styles but `zero`, `none` and `hybrid`.
std::span<const BondedStyle> bonded_styles();

}  // namespace roil::lammps
