#pragma once

// The style and the coefficients of each bond, angle, dihedral or improper type of a data file.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "roil/io/formats/common/lammps_options.hpp"
#include "roil/io/formats/lammps/bonded_styles.hpp"
#include "roil/io/text/records.hpp"

namespace roil::lammps {

struct BondedType {
  const BondedStyle* style = nullptr;  ///< Null for the style `zero`.
  /// In the file's units. Under `zero`, they are empty or hold the length or the angle at rest.
  std::vector<double> coefficients;
};

/// The types of one kind of bonded term. The deck's coefficients take the place of the file's.
class BondedTypes {
 public:
  BondedTypes(const DataFile& file, Kind kind, const LammpsOptions::Term& given);

  /// Fails at `user`, the line of a term, if the type has no coefficients.
  const BondedType& of(int type, const TextLocation& user) const;

 private:
  void read_row(const Record& row, int type, const std::string& style, const Section& section);
  /// `source` says in a message where the numbers come from.
  void set(int type, const std::string& style, std::vector<double> numbers,
           const TextLocation& location, std::string_view source);

  Kind kind_;
  std::string_view word_;
  std::vector<std::optional<BondedType>> types_;
};

}  // namespace roil::lammps
