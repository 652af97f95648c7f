#pragma once

// The function types of [ bonds ], [ angles ] and [ dihedrals ], and the terms that they become.

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include "roil/io/text/records.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil::gromacs {

/// A line of one of these directives, with one set of its parameters.
struct TermLine {
  const TextLocation& location;
  std::span<const int> atom_indices;
  std::span<const double> parameters;  ///< In the file's order, with angles in degrees.
  BondedTerms& bonded;
  /// Whether a term with no force constant is added too, since it has one in the other state.
  bool keeps_idle_terms = false;

  template <std::size_t size>
  std::array<int, size> atoms() const {
    std::array<int, size> result{};
    std::copy_n(atom_indices.begin(), size, result.begin());
    return result;
  }
};

struct BondedFunction {
  std::string_view directive;
  int number;
  std::size_t parameter_count;
  /// Adds the terms of one line. It is null for a function without parameters or energy.
  void (*add)(const TermLine& line);
  /// Whether the atoms count as chemically bonded, so that `nrexcl` makes exclusions along them.
  bool connects = false;
};

/// Fails at `location` if Roil doesn't compute that function.
const BondedFunction& find_bonded_function(const TextLocation& location, std::string_view directive,
                                           int number);

/// Fails for a function of any directive, and gives its name if that is known.
[[noreturn]] void refuse_function(const TextLocation& location, std::string_view directive,
                                  int number);

}  // namespace roil::gromacs
