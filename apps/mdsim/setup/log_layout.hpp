#pragma once

#include <map>
#include <string>
#include <vector>

#include "roil/io/output/csv_log.hpp"
#include "roil/md/context.hpp"
#include "roil/mdsim/setup/setup.hpp"

namespace roil::mdsim {

/// The terms of the energy that a system can have, but for restraints.
std::vector<md::term::Index> terms_of(const Setup& setup);

/// What a row of the log is made from, in the model's units.
struct Sample {
  md::Observables seen;
  Vec3d edges;  ///< The box's extent along x, y and z.
  double strain;
  int stage;
};

/// The log's columns. Which there are depends on the system, and on the strains and collective
/// restraints of the stages.
class LogLayout {
 public:
  /// `setup` outlives this. Throws InputError if a restraint's name is taken.
  explicit LogLayout(const Setup& setup);

  std::vector<Column> columns() const;
  /// In the units of results.
  std::vector<double> row(const Sample& sample) const;

 private:
  struct Cell {
    Column column;
    double value;
  };

  struct Restraint {
    std::string name;
    bool is_angle;
    std::map<int, int> places;  ///< For each stage that has it, among that stage's.
  };

  void add_restraints();
  std::vector<Cell> cells(const Sample& sample) const;

  const Setup& setup_;
  double mass_;
  std::vector<md::term::Index> terms_;
  bool has_strain_ = false;
  std::vector<Restraint> restraints_;
};

}  // namespace roil::mdsim
