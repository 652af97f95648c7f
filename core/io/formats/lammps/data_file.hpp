#pragma once

// The layout of a LAMMPS data file: its header and its sections.

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "roil/io/formats/common/lammps_options.hpp"
#include "roil/io/text/records.hpp"
#include "roil/model/units.hpp"

namespace roil::lammps {

/// What a data file counts, and has numbered types of.
enum Kind { atom_kind, bond_kind, angle_kind, dihedral_kind, improper_kind };
inline constexpr std::array<std::string_view, 5> kind_names{"atom", "bond", "angle", "dihedral",
                                                            "improper"};

inline constexpr std::array bonded_kinds{bond_kind, angle_kind, dihedral_kind, improper_kind};
inline constexpr std::array atoms_in_term{1, 2, 3, 4, 4};

/// The deck's style and coefficients for one of the `bonded_kinds`.
inline const LammpsOptions::Term& options_for(Kind kind, const LammpsOptions& options) {
  const std::array terms{&options.bond, &options.angle, &options.dihedral, &options.improper};
  return *terms[kind - bond_kind];
}

/// The headings of a kind's sections, such as "Bonds", "Bond Coeffs" and "Bond Type Labels".
std::string list_name(Kind kind);
std::string coefficients_name(Kind kind);
std::string labels_name(Kind kind);

/// The first word of `text`, without the suffix of an accelerator package. Of "hybrid lj/cut", with
/// a single sub-style, it is that sub-style.
std::string base_style(std::string_view text);

/// Whether that column of a line of coefficients names a sub-style, as under `hybrid`.
bool names_style(const Record& row, std::size_t column);

struct Section {
  Record heading;
  std::vector<Record> rows;

  /// The style that the heading's comment names, as by `base_style`.
  std::string style() const;
};

/// A data file, split into its header and its sections, whose sizes agree with the header.
class DataFile {
 public:
  DataFile(const std::filesystem::path& path, const UnitSystem& deck_units);

  /// The section with that heading, or null.
  const Section* find(const std::string& name) const;
  TextLocation start() const { return {file_.name(), 1}; }
  /// The type in that column, which is a number or a label, counted from 0.
  int type(Kind kind, const Record& row, std::size_t column) const;

  std::array<std::size_t, 5> counts{}, type_counts{};
  std::array<std::vector<std::string>, 5> labels;  ///< One for each type, or none.
  UnitSystem units;
  /// The box, in the file's units. The default is LAMMPS's.
  Vec3d origin{-0.5, -0.5, -0.5};
  std::array<Vec3d, 3> edges{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  TextLocation box_location;

 private:
  void choose_units(const Record& title);
  void read_header_line(const Record& line);
  void check_sizes() const;
  void read_labels(Kind kind);

  TextFile file_;
  std::map<std::string, Section> sections_;
  std::array<std::map<std::string_view, int>, 5> type_of_label_;
  std::array<bool, 3> has_edge_{};
};

}  // namespace roil::lammps
