#pragma once

#include <cstdint>
#include <vector>

#include "roil/model/geometry/grid.hpp"

namespace roil::fluid {

/// By `Grid::index`: zero for fluid, and otherwise one more than the body's number. Only rows that
/// meet a body take memory, so a rank can know all bodies in a grid that it has no room for.
class SolidCells {
 public:
  /// For a grid with no body.
  SolidCells() = default;
  explicit SolidCells(const Grid& grid)
      : length_(grid.cells.x), rows_(grid.size() / length_), fluid_(length_) {}

  bool empty() const { return rows_.empty(); }
  std::uint8_t operator[](std::int64_t index) const {
    return empty() ? 0 : row(index)[index % length_];
  }

  /// The start of the row that has this cell.
  const std::uint8_t* row(std::int64_t index) const {
    const std::vector<std::uint8_t>& own = rows_[index / length_];
    return own.empty() ? fluid_.data() : own.data();
  }

  /// Unless the cell is another body's already.
  void claim(std::int64_t index, std::uint8_t value) {
    std::vector<std::uint8_t>& own = rows_[index / length_];
    if (own.empty()) own = fluid_;
    if (own[index % length_] == 0) own[index % length_] = value;
  }

  /// By value, up to that of the last body.
  std::vector<std::int64_t> counts(int bodies) const {
    std::vector<std::int64_t> all(bodies + 1);
    for (const std::vector<std::uint8_t>& own : rows_) {
      all[0] += length_ - std::ssize(own);
      for (const std::uint8_t value : own) ++all[value];
    }
    return all;
  }

  bool operator==(const SolidCells& other) const = default;

 private:
  int length_ = 0;
  std::vector<std::vector<std::uint8_t>> rows_;
  std::vector<std::uint8_t> fluid_;
};

}  // namespace roil::fluid
