#include "roil/io/output/csv_reader.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roil/io/text/records.hpp"

namespace roil {
namespace {

/// Removes one row from the front of `rest` and splits it into `cells`. Returns false if the row
/// has no line end.
bool take_row(std::string_view& rest, std::vector<std::string>& cells) {
  cells.assign(1, "");
  bool is_quoted = false;
  for (std::size_t at = 0; at < rest.size(); ++at) {
    const char c = rest[at];
    if (c == '"') {
      if (!is_quoted && at > 0 && rest[at - 1] == '"') cells.back() += c;
      is_quoted = !is_quoted;
    } else if (!is_quoted && c == ',') {
      cells.emplace_back();
    } else if (!is_quoted && c == '\n') {
      rest.remove_prefix(at + 1);
      return true;
    } else if (is_quoted || c != '\r') {
      cells.back() += c;
    }
  }
  return false;
}

Column column_of(const std::string& heading) {
  const std::size_t open = heading.ends_with(']') ? heading.rfind(" [") : std::string::npos;
  if (open == std::string::npos) return {heading, ""};
  return {heading.substr(0, open), heading.substr(open + 2, heading.size() - open - 3)};
}

}  // namespace

int CsvData::find(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &Column::name);
  return found == columns.end() ? -1 : static_cast<int>(found - columns.begin());
}

CsvData read_csv(const std::filesystem::path& path) {
  const TextFile file(path);
  std::string_view rest = file.text();
  CsvData data;
  std::vector<std::string> cells;
  if (!take_row(rest, cells)) return data;
  for (const std::string& cell : cells)
    data.columns.push_back(column_of(CsvTable::unescape_name(cell)));
  data.values.resize(cells.size());
  const int stage = data.find("stage");
  for (TextLocation location{file.name(), 2}; take_row(rest, cells); ++location.line) {
    if (cells.size() == 1 && cells[0].empty()) continue;
    if (cells.size() != data.columns.size())
      location.fail(fmt::format("expected {} values, not {}", data.columns.size(), cells.size()));
    for (int i = 0; i < std::ssize(cells); ++i) {
      if (i == stage) {
        const std::string name = CsvTable::unescape_name(cells[i]);
        if (data.stages.empty() || data.stages.back() != name) data.stages.push_back(name);
      }
      data.values[i].push_back(i == stage ? static_cast<double>(data.stages.size() - 1)
                                          : location.real(trim(cells[i])));
    }
  }
  return data;
}

}  // namespace roil
