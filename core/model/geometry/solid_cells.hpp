#pragma once

// A sparse flag field that says which body, if any, occupies each cell.

#include <cstdint>
#include <vector>

#include "roil/model/geometry/grid.hpp"

namespace roil::fluid {

/// A flag for each `Grid::index`: zero for fluid, and otherwise the body's index plus one. Only
/// rows along x that meet a body take memory, so every rank can hold the flags of the global grid.
class SolidCells {
 public:
  /// The flags of a grid with no body.
  SolidCells() = default;
  explicit SolidCells(const Grid& grid)
      : row_length_(grid.cells.x), rows_(grid.size() / row_length_), fluid_row_(row_length_) {}

  bool empty() const { return rows_.empty(); }
  std::uint8_t operator[](std::int64_t index) const {
    return empty() ? 0 : row(index)[index % row_length_];
  }

  /// The flags of the row that contains the cell `index`, from x = 0 on.
  const std::uint8_t* row(std::int64_t index) const {
    const std::vector<std::uint8_t>& flags = rows_[index / row_length_];
    return flags.empty() ? fluid_row_.data() : flags.data();
  }

  void set_if_fluid(std::int64_t index, std::uint8_t flag) {
    std::vector<std::uint8_t>& flags = rows_[index / row_length_];
    if (flags.empty()) flags = fluid_row_;
    if (flags[index % row_length_] == 0) flags[index % row_length_] = flag;
  }

  /// The number of cells that have each flag, from 0 to `bodies`.
  std::vector<std::int64_t> counts(int bodies) const {
    std::vector<std::int64_t> histogram(bodies + 1);
    for (const std::vector<std::uint8_t>& flags : rows_) {
      histogram[0] += row_length_ - std::ssize(flags);
      for (const std::uint8_t flag : flags) ++histogram[flag];
    }
    return histogram;
  }

  bool operator==(const SolidCells& other) const = default;

 private:
  int row_length_ = 0;
  /// A row of fluid cells is empty.
  std::vector<std::vector<std::uint8_t>> rows_;
  std::vector<std::uint8_t> fluid_row_;
};

}  // namespace roil::fluid
