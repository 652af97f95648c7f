#pragma once

// Free energies as functions of variables, in the files surface_NAME.csv.

#include <span>
#include <string>
#include <vector>

#include "roil/mdsim/features/bias/variables.hpp"
#include "roil/mdsim/setup/outputs.hpp"

namespace roil::mdsim {

inline constexpr const char* surface_prefix = "surface_";

/// `bins`, the number along each variable.
deck::Key bins_key();

/// Equal bins over a dihedral's whole turn, or else over the range of some values.
class Bins {
 public:
  Bins(int count, bool is_periodic, std::span<const double> values);

  int count() const { return count_; }
  int index_of(double value) const;
  double centre(int index) const { return low_ + (index + 0.5) * width_; }

 private:
  int count_;
  double low_, width_;
};

/// The columns "free_energy" and "error".
std::vector<Column> free_energy_columns(const UnitSystem& units);

/// Appends a table for each variable that a bias acts on, and for each pair of them.
void add_reweighted_surfaces(const Setup& setup, std::vector<OutputRequest>& outputs);

}  // namespace roil::mdsim
