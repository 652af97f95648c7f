#pragma once

// The Lennard-Jones parameters of a data file and of its deck, in the model's units.

#include <map>

#include "roil/io/formats/common/lammps_options.hpp"
#include "roil/io/formats/lammps/pair_style.hpp"
#include "roil/io/text/records.hpp"

namespace roil::lammps {

class PairCoefficients {
 public:
  struct Entry {
    SigmaEpsilon normal, pair_14;
    double cutoff = 0;  ///< Zero where the pair has none of its own.
  };

  PairCoefficients(const DataFile& file, const PairStyle& style, const LammpsOptions& options);

  bool empty() const { return entries_.empty(); }
  /// The parameters between two types: as given, or else mixed.
  Entry between(int i, int j) const;

 private:
  void read(const DataFile& file, const Section& section, std::size_t type_columns,
            const PairStyle& style);

  std::map<AtomPair, Entry> entries_;
  Mixing mixing_;
  double common_cutoff_;
  TextLocation start_;
};

}  // namespace roil::lammps
