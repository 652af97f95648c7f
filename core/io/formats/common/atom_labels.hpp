#pragma once

// The names and numbers that a coordinate file gives to atoms and residues.

#include <optional>
#include <string_view>
#include <vector>

#include "roil/io/formats/common/file_contents.hpp"

namespace roil {

/// Reads residue numbers from a column of fixed width, which wraps around to 0 when it overflows.
class ResidueCounter {
 public:
  /// `period` is the first number that doesn't fit.
  explicit ResidueCounter(int period) : period_(period) {}

  /// Returns nothing for a field that is no decimal number, such as a hexadecimal one.
  std::optional<int> read(std::string_view field);

 private:
  int period_, last_ = 0, offset_ = 0;
};

/// The letter of a chain or an insertion code. A longer name gives a blank, so that two chains with
/// the same initial don't pass for one.
inline char single_letter(std::string_view name) { return name.size() == 1 ? name[0] : ' '; }

/// Labels for a system that has none: a residue for each molecule, with its atoms numbered by
/// element. Names must differ, since readers of PDB files drop an atom whose name its residue has
/// already.
std::vector<AtomLabel> label_molecules(const Topology& topology);

/// Gives the atoms the names of their labels, and replaces the topology's residues by the labels'.
void apply_names(const std::vector<AtomLabel>& labels, Topology& topology);

/// Copies the labels' chains and insertion codes, and their residue numbers unless they merely
/// count from 1. Does nothing if the labels divide the atoms into other residues than `topology`
/// does.
void apply_residue_numbers(const std::vector<AtomLabel>& labels, Topology& topology);

/// The name of an atom's residue, or "MOL" if it has none.
std::string_view residue_name(const Topology& topology, const Atom& atom);

}  // namespace roil
