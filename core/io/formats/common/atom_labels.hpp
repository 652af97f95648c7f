#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "roil/io/formats/common/unit_cell.hpp"

// The names and numbers that a coordinate file gives to atoms and residues.
namespace roil {

/// Reads the residue numbers of a column that starts again at 0 when it is full.
class ResidueCounter {
 public:
  /// `period` is the first number that doesn't fit.
  explicit ResidueCounter(int period) : period_(period) {}

  /// Nothing for a field that is no decimal number, such as a hexadecimal one.
  std::optional<int> read(std::string_view field);

 private:
  int period_, last_ = 0, offset_ = 0;
};

/// A chain or an insertion code. A longer name gives a blank, lest two chains pass for one.
inline char single_letter(std::string_view name) { return name.size() == 1 ? name[0] : ' '; }

/// A residue for each molecule, whose atoms are numbered by element: readers of PDB files drop an
/// atom whose name its residue has already.
std::vector<AtomLabel> label_molecules(const Topology& topology);

/// Names the atoms, and makes the residues anew.
void take_names(const std::vector<AtomLabel>& labels, Topology& topology);

/// Takes the chains and insertion codes, and the residue numbers unless they merely count from 1.
/// Labels that divide the atoms into other residues than those of `topology` change nothing.
void take_residue_numbers(const std::vector<AtomLabel>& labels, Topology& topology);

}  // namespace roil
