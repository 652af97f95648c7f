#pragma once

#include <algorithm>

#include "roil/device/rounding.hpp"
#include "roil/flow/spectral/modes/modes.hpp"
#include "roil/model/archive.hpp"
#include "roil/model/geometry/slab.hpp"

namespace roil::spectral {

/// The modes that one rank holds, and their layout on its device.
///
/// Ranks cut the cells into layers across z, or across y if the flow is flat. A column is a line of
/// modes along that axis. Columns are numbered with x varying fastest, in rows that are padded to
/// `pitch`. A rank holds consecutive columns, as [number along the column][column]. A mode whose
/// multiplicity is 0 is zero.
struct LocalModes {
  Modes modes;
  bool flat;
  int pitch, first_column = 0, columns = 0;

  explicit LocalModes(const Modes& all, int rank = 0, int ranks = 1)
      : modes(all), flat(all.cells.z == 1), pitch(round_up(all.width(), 8)) {
    const auto start = [&](int part) {
      const int share = fluid::start_of_part(max_ranks(), part, ranks);
      return part == ranks ? all_columns() : share * (flat ? 2 : pitch);
    };
    first_column = start(rank), columns = start(rank + 1) - first_column;
  }

  /// A rank takes whole rows, or pairs of columns if the flow is flat.
  int max_ranks() const { return flat ? ceil_div(modes.width(), 2) : rows(); }

  /// The axis of the columns. Along it, there are `layers` cells and `height` modes.
  ROIL_INLINE int axis() const { return flat ? 1 : 2; }
  ROIL_INLINE int layers() const { return modes.cells[axis()]; }
  ROIL_INLINE int cutoff() const { return modes.cutoff[axis()]; }
  ROIL_INLINE int height() const { return 2 * cutoff() + 1; }
  ROIL_INLINE int rows() const { return flat ? 1 : 2 * modes.cutoff.y + 1; }
  ROIL_INLINE int all_columns() const { return rows() * pitch; }
  ROIL_INLINE int size() const { return height() * columns; }

  /// The numbers of mode k of one of this rank's columns.
  ROIL_INLINE Vec3<int> numbers(int column, int k) const {
    const int row = (first_column + column) / pitch, x = first_column + column - row * pitch;
    return flat ? Vec3<int>{x, k, 0} : Vec3<int>{x, row - modes.cutoff.y, k};
  }
  ROIL_INLINE Vec3<int> numbers(int index) const {
    return numbers(index % columns, index / columns - cutoff());
  }
  ROIL_INLINE int column_of(Vec3<int> n) const {
    return (flat ? 0 : (n.y + modes.cutoff.y) * pitch) + n.x - first_column;
  }
  ROIL_INLINE bool holds(Vec3<int> n) const { return column_of(n) >= 0 && column_of(n) < columns; }
  ROIL_INLINE int index(Vec3<int> n) const {
    return (n[axis()] + cutoff()) * columns + column_of(n);
  }

  /// The index of one of this rank's columns among all columns, with the padding left out.
  int unpadded(int column) const {
    column += first_column;
    return column / pitch * modes.width() + std::min(column % pitch, modes.width());
  }
  /// This rank's part of a field in a checkpoint.
  Archive::Share share() const {
    constexpr std::size_t mode = sizeof(Complex<double>);
    const std::size_t layer = mode * rows() * modes.width();
    return {layer * height(), mode * unpadded(0), mode * (unpadded(columns) - unpadded(0)),
            static_cast<std::size_t>(height()), layer};
  }
};

/// A view of the modes of several fields, one field after another.
template <class Real>
struct ModeFields {
  Complex<Real>* data;
  std::int64_t size;

  ROIL_INLINE Complex<Real>& operator()(int field, int index) const {
    return data[field * size + index];
  }
  ROIL_INLINE Complex<Real>* of(int field) const { return data + field * size; }
};

}  // namespace roil::spectral
