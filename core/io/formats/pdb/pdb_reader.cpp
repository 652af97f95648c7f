// Reads a PDB file. Atoms must keep the file's order, also where residue numbers wrap around.
// Libraries that build a hierarchy of chains and residues regroup such atoms, so the columns are
// read here.

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "roil/io/formats/common/atom_labels.hpp"
#include "roil/io/formats/common/file_contents.hpp"
#include "roil/io/formats/common/unit_cell.hpp"
#include "roil/io/formats/common/units.hpp"
#include "roil/io/formats/pdb/pdb.hpp"
#include "roil/io/text/records.hpp"

namespace roil::pdb {
namespace {

/// Columns count from 1, as in the format's specification.
std::string_view columns(std::string_view line, std::size_t first, std::size_t last) {
  return trim(line.substr(std::min(first - 1, line.size()), last - first + 1));
}

Vec3d three_numbers(const TextLocation& location, std::string_view line, std::size_t first,
                    std::size_t width) {
  Vec3d numbers{};
  for (int k = 0; k < 3; ++k) {
    const std::size_t start = first + k * width, end = start + width - 1;
    if (line.size() < end)
      location.fail(fmt::format("expected a number in columns {} to {}", start, end));
    numbers[k] = location.real(columns(line, start, end));
  }
  return numbers;
}

/// Reads CRYST1. Scripts seldom keep to its columns, so those are used only where numbers touch.
std::optional<Box> read_cell(const TextFile& file, std::string_view line) {
  const Record cell = file.split(line.substr(6));
  const bool in_columns = has_touching_numbers(cell.words);
  const Vec3d lengths = in_columns ? three_numbers(cell, line, 7, 9) : cell.vector(0);
  // A structure without a cell has one of 1 Å, or of none.
  if (std::max({lengths.x, lengths.y, lengths.z}) <= 1) return std::nullopt;
  return box_from_cell(cell, lengths * angstrom,
                       in_columns ? three_numbers(cell, line, 34, 7) : cell.vector(3));
}

}  // namespace

CoordinateFile read_pdb(const std::filesystem::path& path) {
  TextFile file(path);
  CoordinateFile result;
  std::string_view residue, kept_alternative;
  ResidueCounter numbers(residue_number_period);
  while (const auto next = file.next_line()) {
    const std::string_view line = next->text;
    if (line.starts_with("END") && !result.labels.empty()) break;
    if (line.starts_with("CRYST1")) result.frame.box = read_cell(file, line);
    if (!line.starts_with("ATOM") && !line.starts_with("HETATM")) continue;
    const Vec3d position = three_numbers(file.location(), line, 31, 8);
    if (columns(line, 22, 27) != residue) kept_alternative = "";
    residue = columns(line, 22, 27);
    const std::string_view alternative = columns(line, 17, 17);
    if (kept_alternative.empty()) kept_alternative = alternative;
    if (!alternative.empty() && alternative != kept_alternative) continue;
    result.frame.positions.push_back(position * angstrom);
    result.labels.push_back({std::string(columns(line, 13, 16)), std::string(columns(line, 18, 21)),
                             std::string(columns(line, 18, 27)),
                             numbers.read(columns(line, 23, 26)), line[21], line[26]});
  }
  if (result.labels.empty()) file.fail_for_end("its first ATOM");
  return result;
}

}  // namespace roil::pdb
