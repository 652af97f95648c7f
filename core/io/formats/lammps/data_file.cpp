#include "roil/io/formats/lammps/data_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "roil/io/text/records.hpp"
#include "roil/model/spelling.hpp"

namespace roil::lammps {
namespace {

constexpr std::array all_kinds{atom_kind, bond_kind, angle_kind, dihedral_kind, improper_kind};

std::string capitalised(Kind kind) {
  std::string word(kind_names[kind]);
  word[0] += 'A' - 'a';
  return word;
}

std::vector<std::string> section_names() {
  std::vector<std::string> names{"Masses", "Velocities", "PairIJ Coeffs"};
  for (const Kind kind : all_kinds) {
    names.insert(names.end(), {list_name(kind), coefficients_name(kind), labels_name(kind)});
  }
  return names;
}

bool is_heading(const Record& line) {
  return std::none_of(line.words.begin(), line.words.end(), looks_numeric);
}

bool is_cross_term(std::string_view name) {
  return name.ends_with("Torsion Coeffs") || name.starts_with("BondBond") ||
         name.starts_with("BondAngle") || name.starts_with("AngleAngle");
}

}  // namespace

std::string list_name(Kind kind) { return capitalised(kind) + "s"; }
std::string labels_name(Kind kind) { return capitalised(kind) + " Type Labels"; }
std::string coefficients_name(Kind kind) {
  return (kind == atom_kind ? "Pair" : capitalised(kind)) + " Coeffs";
}

std::string base_style(std::string_view text) {
  std::vector<std::string_view> words = split_words(text);
  std::erase_if(words, looks_numeric);
  if (words.empty()) return "";
  std::string_view word = words[words.size() == 2 && words[0] == "hybrid" ? 1 : 0];
  for (const std::string_view suffix :
       {"/kk/device", "/kk/host", "/kk", "/omp", "/gpu", "/opt", "/intel", "/cuda"}) {
    if (word.ends_with(suffix)) word.remove_suffix(suffix.size());
  }
  return std::string(word);
}

bool names_style(const Record& row, std::size_t column) {
  if (row.size() <= column || row[column] == "nan" || row[column] == "inf") return false;
  return row[column][0] >= 'a' && row[column][0] <= 'z';
}

std::string Section::style() const { return base_style(heading.comment); }

DataFile::DataFile(const std::filesystem::path& path, const UnitSystem& deck_units)
    : units(deck_units), file_(path) {
  choose_units(file_.split(file_.line("its title")));
  const std::vector<std::string> known = section_names();
  Section* section = nullptr;
  while (auto line = file_.next_record()) {
    if (is_heading(*line)) {
      const std::string name = line->joined();
      if (std::count(known.begin(), known.end(), name) == 0) {
        if (is_cross_term(name)) {
          line->fail(fmt::format("Roil can't compute '{}', a cross term of 'class2'", name));
        }
        line->fail(fmt::format("Roil can't use the section '{}'{}", printable(name),
                               suggestion(name, known)));
      }
      if (find(name)) line->fail(fmt::format("there is a second section '{}'", name));
      section = &(sections_[name] = {*line});
    } else if (section) {
      section->rows.push_back(std::move(*line));
    } else {
      read_header_line(*line);
    }
  }
  check_sizes();
  for (const Kind kind : all_kinds) read_labels(kind);
}

/// `write_data` ends its title with "units = NAME".
void DataFile::choose_units(const Record& title) {
  const auto& words = title.words;
  const auto word = std::find(words.begin(), words.end(), "units");
  if (words.end() - word > 2 && word[1] == "=") {
    const std::string_view name = word[2];
    if (name != "metal" && name != "real" && name != "lj") {
      title.fail(fmt::format("the units are '{}', and Roil reads only metal, real and lj", name));
    }
    if ((name == "lj") != units.is_reduced()) {
      title.fail(
          fmt::format("the file has 'units = {0}', but the deck's are '{1}'; set 'units: {0}'",
                      name, units.name()));
    }
    units = UnitSystem(name);
  }
  if (units.name() == "molecular") {
    title.fail("a LAMMPS data file doesn't state its units; set 'units' to metal, real or lj");
  }
}

void DataFile::read_header_line(const Record& line) {
  const auto numbers = static_cast<std::size_t>(
      std::find_if_not(line.words.begin(), line.words.end(), looks_numeric) - line.words.begin());
  const std::string key = line.joined(numbers);
  for (const Kind kind : all_kinds) {
    const std::string word(kind_names[kind]);
    if (key != word + "s" && key != word + " types") continue;
    (key == word + "s" ? counts : type_counts)[kind] = line.count(0);
    line.require_at_most(type_counts[kind],
                         kind == atom_kind ? limits::atom_types : limits::bonded_types, key);
    return;
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (key == fmt::format("{0}lo {0}hi", "xyz"[axis])) {
      origin[axis] = line.real(0);
      edges[axis][axis] = line.real(1) - line.real(0);
      if (edges[axis][axis] <= 0) line.fail("the box must end above where it starts");
    } else if (key == fmt::format("{}vec", "abc"[axis])) {
      edges[axis] = line.vector(0);
    } else {
      continue;
    }
    has_edge_[axis] = true;
    box_location = line;
    return;
  }
  if (key == "xy xz yz") {
    edges[1].x = line.real(0);
    edges[2].x = line.real(1);
    edges[2].y = line.real(2);
  } else if (key == "abc origin") {
    origin = line.vector(0);
  } else if (numbers != 1 || (!key.starts_with("extra ") && line.real(0) != 0)) {
    // The "extra" lines only reserve memory.
    line.fail(fmt::format("Roil can't use the header line '{}'", printable(line.joined())));
  }
}

void DataFile::check_sizes() const {
  const auto check = [&](const std::string& name, std::size_t count) {
    const Section* section = find(name);
    if (!section || section->rows.size() == count) return;
    section->heading.fail(fmt::format("'{}' has {} lines, but the header calls for {}", name,
                                      section->rows.size(), count));
  };
  if (counts[atom_kind] == 0) {
    start().fail("the header counts no atoms; mind that the first line is only a title");
  }
  // A film may do without bounds along z.
  if (!has_edge_[0] || !has_edge_[1]) start().fail("the header lacks 'xlo xhi' or 'ylo yhi'");
  for (const Kind kind : all_kinds) {
    check(list_name(kind), counts[kind]);
    check(coefficients_name(kind), type_counts[kind]);
    check(labels_name(kind), type_counts[kind]);
    if (counts[kind] > 0 && !find(list_name(kind))) {
      file_.fail_for_end(fmt::format("the section '{}'", list_name(kind)));
    }
  }
  const std::size_t types = type_counts[atom_kind];
  check("Masses", types);
  check("Velocities", counts[atom_kind]);
  check("PairIJ Coeffs", types * (types + 1) / 2);
}

void DataFile::read_labels(Kind kind) {
  const Section* section = find(labels_name(kind));
  if (!section) return;
  labels[kind].resize(type_counts[kind]);
  for (const Record& row : section->rows) {
    const int type = row.index(0, type_counts[kind], "type");
    if (!labels[kind][type].empty()) row.fail("this type has a label already");
    if (!type_of_label_[kind].emplace(row[1], type).second) row.fail("two types have this label");
    labels[kind][type] = row[1];
  }
}

const Section* DataFile::find(const std::string& name) const {
  const auto found = sections_.find(name);
  return found == sections_.end() ? nullptr : &found->second;
}

int DataFile::type(Kind kind, const Record& row, std::size_t column) const {
  const auto label = type_of_label_[kind].find(row[column]);
  if (label != type_of_label_[kind].end()) return label->second;
  return row.index(column, type_counts[kind], std::string(kind_names[kind]) + " type");
}

}  // namespace roil::lammps
