#pragma once

#include "roil/io/formats/lammps/pair_style.hpp"

namespace roil::lammps {

/// The Lennard-Jones parameters of a data file and of its deck, in the model's units.
class PairCoefficients {
 public:
  struct Entry {
    SigmaEpsilon usual, one_four;
    double cutoff = 0;  ///< Zero where the pair has none of its own.
  };

  PairCoefficients(const DataFile& file, const PairStyle& style, const LammpsOptions& options);

  bool empty() const { return entries_.empty(); }
  /// As they are given, or else mixed.
  Entry between(int i, int j) const;

 private:
  void read(const DataFile& file, const Section& section, std::size_t type_columns,
            const PairStyle& style);

  std::map<AtomPair, Entry> entries_;
  Mixing mixing_;
  double common_cutoff_;
  Place start_;
};

}  // namespace roil::lammps
