#pragma once

// A data file's pair style, which decides what its pair coefficients mean and whether its charges
// act.

#include <string>

#include "roil/io/formats/common/lammps_options.hpp"
#include "roil/io/formats/lammps/data_file.hpp"
#include "roil/io/text/records.hpp"

namespace roil::lammps {

/// The deck's style, or else the one that the file names.
class PairStyle {
 public:
  /// Fails if the file's pair coefficients are needed but not known to be Lennard-Jones parameters.
  PairStyle(const DataFile& file, const LammpsOptions& options, bool assumes_lennard_jones);

  /// Empty if nothing names it.
  const std::string& name() const { return name_; }
  bool is_charmm() const { return name_.starts_with("lj/charmm"); }
  bool is_force_switched() const { return name_.starts_with("lj/charmmfsw"); }
  /// Whether a line may have a cutoff for charges after that for Lennard-Jones terms.
  bool has_coulomb_cutoffs() const;

  /// Whether the file's charges exert forces. Fails where they do so by a method that Roil lacks,
  /// unless the deck chooses another.
  bool computes_charges(const LammpsOptions& options) const;

  /// Fails for water whose oxygen's charge belongs on a fourth site, which the file doesn't hold.
  void refuse_four_site_water(const Topology& topology) const;

 private:
  void require_lennard_jones(const LammpsOptions& options) const;

  std::string name_;
  bool has_bonds_;
  bool is_stated_ = false;   ///< Whether the deck names the style.
  bool is_overlay_ = false;  ///< The script may add styles to the one that the file names.
  TextLocation location_;
};

}  // namespace roil::lammps
