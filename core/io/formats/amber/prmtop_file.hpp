#pragma once

// The layout of a prmtop: named sections, each an array in a Fortran format.

#include <array>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "roil/io/text/text_lines.hpp"

namespace roil::amber {

class PrmtopFile;

/// One %FLAG of a prmtop and the array below it, which is parsed on request. Any fault becomes an
/// InputError with file, line and section.
class Section {
 public:
  std::string_view name() const { return name_; }
  std::size_t line() const { return body_.count(); }

  /// Each of these fails unless the section holds `count` values.
  std::vector<int> integers(std::size_t count) const;
  std::vector<double> reals(std::size_t count) const;
  std::vector<std::string> names(std::size_t count) const;
  void check_size(std::size_t count) const;

  std::size_t size() const;
  /// Whether the section holds only zeros, in any format.
  bool is_all_zero() const;

  /// Fails at the line that holds the value at `index`.
  [[noreturn]] void fail(std::size_t index, std::string_view cause) const;

 private:
  friend class PrmtopFile;

  Section(const PrmtopFile& file, std::string_view name, TextLines body)
      : file_(&file), name_(name), body_(body) {}

  template <class Visit>
  void for_each_line(Visit visit) const;
  template <class Visit>
  void for_each_field(Visit visit) const;
  template <class Parse>
  auto values(std::size_t count, Parse parse) const;
  [[noreturn]] void fail_on_line(std::size_t number, std::string_view cause) const;

  const PrmtopFile* file_;
  std::string_view name_, format_;
  TextLines body_;  ///< Positioned after the %FLAG line.
};

/// The text of a prmtop, split into sections.
class PrmtopFile {
 public:
  explicit PrmtopFile(const std::filesystem::path& path);
  PrmtopFile(const PrmtopFile&) = delete;
  PrmtopFile& operator=(const PrmtopFile&) = delete;

  const std::string& path() const { return path_; }
  const std::vector<Section>& sections() const { return sections_; }

  /// The section of that name, or null.
  const Section* find(std::string_view name) const;
  /// Throws InputError if there is no such section.
  const Section& operator[](std::string_view name) const;

 private:
  std::string path_, text_;
  std::vector<Section> sections_;
  std::size_t line_count_ = 0;
};

/// The counts and switches in POINTERS. Each pair counts the terms with hydrogen, then those
/// without.
struct Pointers {
  explicit Pointers(const PrmtopFile& file);

  std::size_t atoms, types, residues, exclusions;
  std::array<std::size_t, 2> bonds, angles, torsions;
  std::size_t bond_types, angle_types, torsion_types;
  bool periodic, locally_enhanced, perturbed, capped;
};

}  // namespace roil::amber
