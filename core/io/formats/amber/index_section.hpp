#pragma once

// The sections of a prmtop whose integers point into other arrays.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "roil/io/formats/amber/prmtop_file.hpp"

namespace roil::amber {

/// Reads such a section, and checks the range of each value when it is used.
class IndexSection {
 public:
  IndexSection(const Section& section, std::size_t count)
      : section_(section), values_(section.integers(count)) {}

  std::size_t size() const { return values_.size(); }
  int operator[](std::size_t position) const { return values_[position]; }

  /// The value at `position`, which counts `what` from 1 to `count`, as an index from 0.
  int index(std::size_t position, std::size_t count, std::string_view what) const {
    const int value = values_[position];
    if (value < 1 || static_cast<std::size_t>(value) > count) {
      fail(position, fmt::format("{} {} is out of range: there are {}", what, value, count));
    }
    return value - 1;
  }

  /// The atoms of the term at `position`. Each is stored as the offset of its x in a flat array,
  /// and the third and fourth of a torsion carry flags in their signs.
  template <std::size_t size>
  std::array<int, size> atoms(std::size_t position, std::size_t atom_count) const {
    std::array<int, size> found{};
    for (std::size_t k = 0; k < size; ++k) {
      const int offset = values_[position + k];
      found[k] = std::abs(offset / 3);
      if (offset % 3 != 0 || (offset < 0 && (size < 4 || k < 2)) ||
          static_cast<std::size_t>(found[k]) >= atom_count) {
        fail(position + k,
             fmt::format("atom pointer {} is out of range: expected a multiple of 3 from 0 to {}",
                         offset, 3 * (atom_count - 1)));
      }
      if (std::count(found.begin(), found.begin() + k, found[k]) > 0) {
        fail(position + k, fmt::format("a term holds atom {} twice", found[k] + 1));
      }
    }
    return found;
  }

  [[noreturn]] void fail(std::size_t position, std::string_view cause) const {
    section_.fail(position, cause);
  }

 private:
  const Section& section_;
  std::vector<int> values_;
};

}  // namespace roil::amber
