#pragma once

#include "roil/io/formats/lammps/data_file.hpp"

namespace roil::lammps {

struct BondedType {
  std::string_view style;  ///< Empty if the type has no coefficients.
  /// In the file's units. Under `zero` they are the length or angle at rest, or else there are
  /// none.
  std::vector<double> coefficients;

  bool is(std::string_view name) const { return style == name; }
};

/// The types of one kind of bonded term, from the deck and from the file's section of coefficients.
class BondedTypes {
 public:
  BondedTypes(const DataFile& file, Kind kind, const LammpsOptions::Term& given);

  /// Fails at `user` if the type has no coefficients.
  const BondedType& of(int type, const Place& user) const;

 private:
  void read_row(const Record& row, int type, const std::string& style, const Section& section);
  void set(int type, const std::string& style, std::vector<double> numbers, const Place& place,
           std::string_view source);

  Kind kind_;
  std::string_view word_;
  std::vector<BondedType> types_;
};

}  // namespace roil::lammps
