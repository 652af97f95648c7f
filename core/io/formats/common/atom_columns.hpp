#pragma once

// Further quantities of each atom that a file may store beside its position.

#include <string>
#include <vector>

namespace roil {

/// An extra per-atom quantity in each frame. HDF5, VTK XML and extended XYZ store these.
struct AtomColumn {
  std::string name;
  int components = 1;  ///< A symmetric tensor has six: xx, yy, zz, xy, yz, xz.
  std::string unit;    ///< As H5MD spells it, such as "96.485 kJ mol-1".
};

/// For each of a file's columns, all components of the first atom, then of the second, and so
/// on. They are written as they are, so they are in the column's unit.
using AtomValues = std::vector<std::vector<double>>;

}  // namespace roil
