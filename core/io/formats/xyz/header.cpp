#include "roil/io/formats/xyz/header.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "roil/io/formats/common/file_contents.hpp"
#include "roil/io/formats/common/unit_cell.hpp"
#include "roil/io/text/records.hpp"
#include "roil/model/spelling.hpp"

namespace roil::xyz {
namespace {

/// Where the value that starts `text` ends, if it is in quotes or brackets.
std::size_t closing_mark(std::string_view text, char mark) {
  if (text.starts_with("[[")) return text.find("]]");
  for (std::size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == mark) return at;
  }
  return std::string_view::npos;
}

/// ASE gives a slab or a wire no edge along its open axes. Each such edge becomes perpendicular to
/// the others, and longer than the atoms' extent by `margin`.
void complete_edges(std::array<Vec3d, 3>& edges, const std::vector<Vec3d>& positions,
                    double margin) {
  std::vector<Vec3d> basis;
  const auto perpendicular_part = [&](Vec3d v) {
    for (const Vec3d unit : basis) v -= unit * dot(v, unit);
    return v;
  };
  const auto extend_basis = [&](Vec3d v) { return basis.emplace_back(v / norm(v)); };
  for (const Vec3d edge : edges) {
    if (edge != Vec3d{}) extend_basis(perpendicular_part(edge));
  }
  for (int axis = 0; axis < 3; ++axis) {
    for (int trial = 0; trial < 3 && edges[axis] == Vec3d{}; ++trial) {
      Vec3d direction{};
      direction[(axis + trial) % 3] = 1;
      // At least one Cartesian axis has a part of 1 / sqrt(3) outside the basis.
      if (!(norm(perpendicular_part(direction)) > 0.5)) continue;
      direction = extend_basis(perpendicular_part(direction));
      double low = std::numeric_limits<double>::infinity(), high = -low;
      for (const Vec3d position : positions) {
        low = std::min(low, dot(position, direction));
        high = std::max(high, dot(position, direction));
      }
      edges[axis] = direction * (high - low + margin);
    }
  }
}

}  // namespace

bool read_logical(const TextLocation& location, std::string_view word) {
  const std::string flag = lower_case(word);
  if (flag == "t" || flag == "true" || flag == "1") return true;
  if (flag == "f" || flag == "false" || flag == "0") return false;
  location.fail(fmt::format("expected T or F, but found '{}'", printable(word)));
}

Header::Header(const TextFile& file, std::string_view line) : words_(file.split(line)) {
  if (line.find("CELL(") != std::string_view::npos || line.find("%PBC") != std::string_view::npos) {
    words_.fail(
        "Roil can't read a cell as i-PI or Open Babel write it; give it as Lattice=\"...\", in "
        "angstroms");
  }
  read_settings(line);
  read_columns();
}

void Header::read_settings(std::string_view line) {
  for (auto equals = line.find('='); equals != std::string_view::npos; equals = line.find('=')) {
    const auto before = split_words(line.substr(0, equals));
    line = trim(line.substr(equals + 1));
    if (before.empty() || line.empty()) continue;
    const std::size_t opening = std::string_view("\"'{[").find(line[0]);
    std::size_t end = line.find_first_of(blanks);
    if (opening != std::string_view::npos) {
      end = closing_mark(line, "\"'}]"[opening]);
      if (end == std::string_view::npos) words_.fail("a quotation mark or bracket is never closed");
    }
    std::string key = lower_case(before.back()), value(line.substr(0, end));
    const auto is_mark = [](char c) {
      return std::string_view("\"'{[],").find(c) != std::string_view::npos;
    };
    std::erase_if(key, is_mark);
    std::replace_if(value.begin(), value.end(), is_mark, ' ');
    settings_[key] = trim(value);
    line.remove_prefix(std::min(end, line.size()));
  }
}

void Header::read_columns() {
  std::string list =
      settings_.contains("properties") ? setting("properties") : "species:S:1:pos:R:3";
  std::replace(list.begin(), list.end(), ':', ' ');
  const Record parts{location(), split_words(list)};
  if (parts.size() % 3 != 0) words_.fail("'Properties' needs a name, a type and a size for each");
  for (std::size_t k = 0; k < parts.size(); k += 3) {
    const std::string name = lower_case(parts[k]);
    columns_.try_emplace(name, Column{name, width_, parts.count(k + 2)});
    width_ += parts.count(k + 2);
  }
}

std::string Header::setting(const std::string& key) const {
  const auto found = settings_.find(key);
  return found == settings_.end() ? "" : found->second;
}

const Header::Column* Header::column(std::initializer_list<const char*> names,
                                     std::initializer_list<std::size_t> sizes) const {
  for (const char* name : names) {
    const auto found = columns_.find(name);
    if (found == columns_.end()) continue;
    if (std::count(sizes.begin(), sizes.end(), found->second.size) > 0) return &found->second;
    words_.fail(fmt::format("the property '{}' can't have {} columns", name, found->second.size));
  }
  return nullptr;
}

Record Header::values(const std::string& key, std::size_t count) const {
  Record found{location(), split_words(settings_.at(key))};
  if (found.size() != count) words_.fail(fmt::format("'{}' needs {} values", key, count));
  return found;
}

std::optional<Periodic> Header::stated_periodic() const {
  if (!settings_.contains("pbc")) return std::nullopt;
  const bool is_single = split_words(settings_.at("pbc")).size() == 1;
  const Record flags = values("pbc", is_single ? 1 : 3);
  Periodic periodic{};
  for (int axis = 0; axis < 3; ++axis)
    periodic[axis] = read_logical(flags, flags[is_single ? 0 : axis]);
  return periodic;
}

bool Header::read_cell(double length, CoordinateFile& coordinates) const {
  Frame& frame = coordinates.frame;
  if (words_.size() > 0 && words_[0] == "cell:") {  // As Lumol and chemfiles once wrote it.
    frame.box = box_from_cell(words_, words_.vector(1) * length,
                              words_.size() > 4 ? words_.vector(4) : Vec3d{90, 90, 90});
    return false;
  }
  std::array<Vec3d, 3> edges{};
  for (std::size_t axis = 0; axis < 3 && settings_.contains("lattice"); ++axis) {
    edges[axis] = values("lattice", 9).vector(3 * axis) * length;
  }
  const bool has_cell = edges != std::array<Vec3d, 3>{};
  const std::optional<Periodic> stated = stated_periodic();
  const Periodic periodic = stated.value_or(has_cell ? all_periodic : Periodic{});
  for (int axis = 0; axis < 3; ++axis) {
    if (!periodic[axis] || edges[axis] != Vec3d{}) continue;
    words_.fail(
        fmt::format("edge {} of the cell is periodic, but has no length; give it one in "
                    "Lattice=\"...\", or an F in pbc=\"...\"",
                    axis + 1));
  }
  if (!has_cell) return false;
  coordinates.periodic = stated;
  if (settings_.contains("origin")) {
    const Vec3d origin = values("origin", 3).vector(0) * length;
    for (Vec3d& position : frame.positions) position -= origin;
  }
  complete_edges(edges, frame.positions, 10 * length);
  return set_box(words_, edges, periodic, frame);
}

}  // namespace roil::xyz
