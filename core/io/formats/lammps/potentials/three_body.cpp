// Reads the parameter files of the Tersoff and Stillinger-Weber potentials.

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "roil/io/formats/lammps/potentials/file_units.hpp"
#include "roil/io/formats/lammps/potentials/potentials.hpp"
#include "roil/io/formats/lammps/unit_scales.hpp"
#include "roil/io/text/records.hpp"
#include "roil/model/spelling.hpp"

namespace roil::lammps {
namespace {

/// Styles whose files look like those of `tersoff` and `sw`, by the numbers in an entry.
std::string_view styles_with(std::size_t numbers) {
  if (numbers == 11) return "'sw', which is the type 'stillinger-weber'";
  if (numbers == 14) return "'tersoff' or 'vashishta'";
  if (numbers == 17) return "'tersoff/mod' or 'edip', which Roil can't compute";
  if (numbers == 18) return "'tersoff/zbl' or 'tersoff/mod/c', which Roil can't compute";
  return "another style, such as 'sw/angle/table'";
}

/// Some other styles have entries of the same shape, so only a file's name or its comments give
/// them away.
void refuse_lookalike_style(const TextFile& file, const std::string& style) {
  std::string ending = "." + style + ".";
  std::replace(ending.begin(), ending.end(), '/', '.');
  std::string name = lower_case(std::filesystem::path(file.name()).filename().string()) + ".";
  std::replace_if(
      name.begin(), name.end(), [](char c) { return c == '_' || c == '-'; }, '.');
  const auto refuse = [&](std::size_t line, std::string_view mark) {
    TextLocation{file.name(), line}.fail(fmt::format(
        "{} marks the file as one for the style '{}', which Roil can't compute; if that is not "
        "its style, change {}",
        mark, style, mark));
  };
  if (name.find(ending) != std::string::npos) refuse(1, "its name");
  TextLines lines(file.text());
  while (const auto line = lines.next()) {
    const std::string comment = lower_case(file.split(line->text, '#').comment);
    const std::string mark = style.find('/') == std::string::npos ? "style " + style : style;
    if (comment.find(mark) != std::string::npos) refuse(line->number, "this comment");
  }
}

/// A file's entries: three elements and some numbers each, on one line or on several.
class ThreeBodyEntries {
 public:
  ThreeBodyEntries(TextFile& file, std::string_view style, std::size_t numbers) : file_(file) {
    std::optional<Record> next = file.next_record();
    if (!next) file.fail_for_end("its first entry");
    while (next) {
      Record entry = std::move(*next);
      while ((next = file.next_record()) && (entry.size() < 3 || looks_numeric((*next)[0]))) {
        entry.words.insert(entry.words.end(), next->words.begin(), next->words.end());
      }
      if (!next && entry.size() < 3 + numbers && !by_elements_.empty())
        file.fail_for_end("the end of its last entry");
      if (entry.size() != 3 + numbers || looks_numeric(entry[0])) {
        entry.fail(
            fmt::format("an entry of the style '{}' has three elements and {} numbers; is this "
                        "file one for {}?",
                        style, numbers, styles_with(entry.size() - 3)));
      }
      if (!by_elements_.emplace(Triple{entry[0], entry[1], entry[2]}, entry).second) {
        entry.fail(fmt::format("'{} {} {}' has an entry already", entry[0], entry[1], entry[2]));
      }
      if (entry[0] == entry[1] && entry[0] == entry[2])
        element_list_ += fmt::format(" {}", entry[0]);
    }
  }

  /// The entry for each triple of atom types, with the last type running fastest.
  std::vector<const Record*> of(std::vector<std::string> elements) const {
    const TextLocation end = file_.location();
    for (std::string& element : elements) {
      if (element.empty() && by_elements_.size() == 1) element = by_elements_.begin()->first[0];
      if (element.empty()) end.fail("the deck's 'elements' must choose among" + element_list_);
      if (by_elements_.contains({element, element, element})) continue;
      end.fail(fmt::format("the potential has no element '{}', only{}", element, element_list_));
    }
    std::vector<const Record*> found;
    const std::size_t n = elements.size();
    for (std::size_t index = 0; index < n * n * n; ++index) {
      const Triple key{elements[index / n / n], elements[index / n % n], elements[index % n]};
      const auto entry = by_elements_.find(key);
      if (entry == by_elements_.end())
        end.fail(fmt::format("there is no entry for '{} {} {}'", key[0], key[1], key[2]));
      found.push_back(&entry->second);
    }
    return found;
  }

 private:
  using Triple = std::array<std::string_view, 3>;

  const TextFile& file_;
  std::map<Triple, Record> by_elements_;
  std::string element_list_;  ///< The elements that have an entry of their own.
};

/// The entry's numbers, of which only those at `signed_columns` may be negative.
std::vector<double> checked_numbers(const Record& entry, std::array<int, 2> signed_columns) {
  std::vector<double> numbers = entry.reals(3);
  for (int k = 0; k < static_cast<int>(numbers.size()); ++k) {
    if (numbers[k] >= 0 || k == signed_columns[0] || k == signed_columns[1]) continue;
    entry.fail(fmt::format("number {} of this entry can't be negative", k + 1));
  }
  return numbers;
}

}  // namespace

Tersoff read_tersoff(const std::filesystem::path& path, const std::vector<std::string>& elements,
                     const PotentialUnits& units) {
  TextFile file(path);
  for (const char* lookalike : {"gw", "vashishta"}) refuse_lookalike_style(file, lookalike);
  const ThreeBodyEntries entries(file, "tersoff", 14);
  const UnitScales scales = manybody_scales(file, units);
  const double length = scales.length, energy = scales.energy;
  Tersoff potential;
  for (const Record* entry : entries.of(elements)) {
    const std::vector<double> v = checked_numbers(*entry, {2, 5});
    if (v[0] != 1 && v[0] != 3)
      entry->fail("the exponent m must be 1 or 3; is this file one for 'vashishta'?");
    if (v[11] > v[10]) entry->fail("the width D of the cutoff exceeds its radius R");
    potential.entries.push_back({v[0], v[1], v[2] / length, v[3], v[4], v[5], v[6], v[7],
                                 v[8] / length, v[9] * energy, v[10] * length, v[11] * length,
                                 v[12] / length, v[13] * energy});
  }
  return potential;
}

StillingerWeber read_stillinger_weber(const std::filesystem::path& path,
                                      const std::vector<std::string>& elements,
                                      const PotentialUnits& units) {
  TextFile file(path);
  refuse_lookalike_style(file, "sw/mod");
  const ThreeBodyEntries entries(file, "sw", 11);
  // Files of this style are often in kcal/mol, as that of mW water is, so `units: molecular`
  // doesn't imply eV.
  PotentialUnits strict = units;
  if (units.system.name() == "molecular") strict.system = UnitSystem("real");
  const UnitScales scales = manybody_scales(file, strict);
  StillingerWeber potential;
  for (const Record* entry : entries.of(elements)) {
    const std::vector<double> v = checked_numbers(*entry, {5, 5});
    if (v[10] != 0)
      entry->fail("Roil can't shorten the cutoff by 'tol', the last number; make it 0");
    potential.entries.push_back({v[0] * scales.energy, v[1] * scales.length, v[2], v[3], v[4], v[5],
                                 v[6], v[7], v[8], v[9]});
  }
  return potential;
}

}  // namespace roil::lammps
