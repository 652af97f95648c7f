#pragma once

// The sections Atoms and Velocities of a data file.

#include <vector>

#include "roil/io/formats/common/read_options.hpp"
#include "roil/io/formats/lammps/data_file.hpp"
#include "roil/io/text/records.hpp"
#include "roil/model/molecules/frame.hpp"

namespace roil::lammps {

/// The atoms of a data file, in the order of their ids.
struct DataAtoms {
  DataAtoms(const DataFile& file, const ReadOptions& options);

  /// The index of the atom whose id is in that column.
  int index(const Record& row, std::size_t column) const;

  bool has_molecules = false, has_charges = false;
  std::vector<int> ids, types, molecules;
  std::vector<double> charges;
  Frame frame;
  bool is_rotated = false;  ///< Whether the box and the atoms had to be rotated.
};

}  // namespace roil::lammps
