#pragma once

#include <memory>

#include "roil/io/formats/lammps/data_file.hpp"

namespace roil::lammps {

/// What the final data file repeats of the one that a system was read from. It is kept in memory,
/// since that file may change while the system runs.
struct DataSource {
  struct Term {
    int type;                ///< From 0.
    std::array<int, 4> ids;  ///< Of its atoms.
  };
  struct List {
    Kind kind;
    std::size_t type_count;
    std::vector<Term> terms;
  };

  /// `kinds` has an atom of each type.
  DataSource(const DataFile& file, const DataAtoms& atoms, const std::vector<Atom>& kinds,
             const LammpsOptions& options);

  UnitSystem units;
  Vec3d origin;  ///< In `units`.
  std::vector<int> ids;
  std::vector<int> molecules;   ///< Empty if the atom style has none.
  std::vector<double> charges;  ///< Likewise.
  std::vector<double> masses;   ///< Of each type.
  std::string coefficients;     ///< The text of the sections of labels and coefficients.
  std::vector<List> lists;      ///< Of each kind of bonded term that has types.
};

struct DataSystem {
  TopologyFile file;
  std::shared_ptr<const DataSource> source;
};

DataSystem read_data_system(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace roil::lammps
