#pragma once

// What the final data file repeats of the one that a system was read from. It is kept in memory,
// since that file may change while the system runs.

#include <array>
#include <string>
#include <vector>

#include "roil/io/formats/common/lammps_options.hpp"
#include "roil/io/formats/lammps/data_atoms.hpp"
#include "roil/io/formats/lammps/data_file.hpp"
#include "roil/model/units.hpp"

namespace roil::lammps {

struct DataSource {
  struct Term {
    int type;                ///< From 0.
    std::array<int, 4> ids;  ///< The ids of its atoms.
  };
  struct List {
    Kind kind;
    std::size_t type_count;
    std::vector<Term> terms;
  };

  /// `type_atoms` has one atom of each type.
  DataSource(const DataFile& file, const DataAtoms& atoms, const std::vector<Atom>& type_atoms,
             const LammpsOptions& options);

  UnitSystem units;
  Vec3d origin;  ///< In `units`.
  std::vector<int> ids;
  std::vector<int> molecules;   ///< Empty if the atom style has none.
  std::vector<double> charges;  ///< Empty if the atom style has none.
  std::vector<double> masses;   ///< One for each type.
  std::string coefficients;     ///< The text of the sections of labels and coefficients.
  std::vector<List> lists;      ///< One for each kind of bonded term that has types.
};

}  // namespace roil::lammps
