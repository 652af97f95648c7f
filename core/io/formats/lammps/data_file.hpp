#pragma once

#include <map>

#include "roil/io/formats/common/unit_cell.hpp"

namespace roil::lammps {

/// What a value in a file is multiplied by to be in the model's units.
struct Scales {
  explicit Scales(const UnitSystem& units)
      : length(1 / units.scale(Quantity::length)),
        energy(1 / units.scale(Quantity::energy)),
        velocity(1 / units.scale(Quantity::velocity)) {}

  double length, energy, velocity;
};

/// The things that have types.
enum Kind { atom_kind, bond_kind, angle_kind, dihedral_kind, improper_kind };
inline constexpr std::array<std::string_view, 5> kind_words{"atom", "bond", "angle", "dihedral",
                                                            "improper"};

inline constexpr std::array bonded_kinds{bond_kind, angle_kind, dihedral_kind, improper_kind};
inline constexpr std::array atoms_in_term{1, 2, 3, 4, 4};

/// The deck's style and coefficients for one of the `bonded_kinds`.
inline const LammpsOptions::Term& options_for(Kind kind, const LammpsOptions& options) {
  const std::array terms{&options.bond, &options.angle, &options.dihedral, &options.improper};
  return *terms[kind - bond_kind];
}

/// The names of a kind's sections.
std::string list_name(Kind kind);
std::string coefficients_name(Kind kind);
std::string labels_name(Kind kind);

/// The first word of `text`, without the suffix of an accelerator package. Of "hybrid lj/cut", with
/// a single sub-style, it is that sub-style.
std::string plain_style(std::string_view text);

/// Whether a line of coefficients has a word in that column, as it has its sub-style under
/// `hybrid`.
bool names_style(const Record& row, std::size_t column);

struct Section {
  Record heading;
  std::vector<Record> rows;

  /// The style that the heading's comment names, as by `plain_style`.
  std::string style() const;
};

/// A data file, split into its header and its sections, whose sizes agree with the header.
class DataFile {
 public:
  DataFile(const std::filesystem::path& path, const UnitSystem& deck_units);

  const Section* find(const std::string& name) const;
  Place start() const { return {file_.name(), 1}; }
  /// The type in that column, which is a number or a label, counted from 0.
  int type(Kind kind, const Record& row, std::size_t column) const;

  std::array<std::size_t, 5> counts{}, type_counts{};
  std::array<std::vector<std::string>, 5> labels;  ///< Of each type, or empty.
  UnitSystem units;
  /// In the file's units.
  Vec3d origin{-0.5, -0.5, -0.5};
  std::array<Vec3d, 3> edges{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Place box_place;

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

/// The atoms of a data file, in the order of their ids.
struct DataAtoms {
  DataAtoms(const DataFile& file, const ReadOptions& options);

  /// The atom whose id is in that column.
  int index(const Record& row, std::size_t column) const;

  bool has_molecules = false, has_charges = false;
  std::vector<int> ids, types, molecules;
  std::vector<double> charges;
  Frame frame;
  bool turned = false;  ///< Whether the box had to be turned, and the atoms with it.
};

}  // namespace roil::lammps
