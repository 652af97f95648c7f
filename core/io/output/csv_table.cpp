#include "roil/io/output/csv_table.hpp"

#include <cstdlib>
#include <fstream>

#include <fmt/core.h>

#include "roil/io/text/text_file.hpp"
#include "roil/model/errors.hpp"

namespace roil {
namespace {

std::string quote_cell(std::string_view text) {
  if (text.find_first_of(",\"\r\n") == std::string_view::npos) return std::string(text);
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

bool looks_like_formula(std::string_view text) { return text.find_first_of("=+-@\t\r") == 0; }

/// Returns `kept_bytes`, or throws InputError if the file can't be continued from there.
std::int64_t checked_kept_bytes(const std::filesystem::path& path,
                                const std::vector<std::string>& headings, std::int64_t kept_bytes) {
  if (kept_bytes > 0 && (!CsvTable::has_header(path, headings) ||
                         static_cast<std::int64_t>(file_size(path)) < kept_bytes)) {
    throw InputError(fmt::format("{}: is missing, cut or changed, so the run can't go on from it",
                                 path.string()));
  }
  return kept_bytes;
}

}  // namespace

CsvTable::CsvTable(const std::filesystem::path& path, const std::vector<std::string>& headings,
                   std::int64_t kept_bytes)
    : file_(path, checked_kept_bytes(path, headings, kept_bytes)) {
  if (kept_bytes == 0) file_.append(header(headings));
}

std::string CsvTable::line(const std::vector<std::string>& texts, std::span<const double> numbers) {
  std::string row;
  for (const std::string& text : texts) row += quote_cell(text) + ',';
  for (const double number : numbers) row += fmt::format("{},", number);
  row.back() = '\n';
  return row;
}

std::string CsvTable::escape_name(const std::string& name) {
  return looks_like_formula(name) ? "'" + name : name;
}

std::string CsvTable::escape_value(const std::string& text) {
  const bool is_number = text.find_first_not_of("+-.0123456789eE") == std::string::npos;
  char* end = nullptr;
  std::strtod(text.c_str(), &end);
  return is_number && *end == '\0' ? text : escape_name(text);
}

std::string CsvTable::unescape_name(const std::string& cell) {
  return cell.starts_with('\'') && looks_like_formula(cell.substr(1)) ? cell.substr(1) : cell;
}

std::string CsvTable::header(std::vector<std::string> headings) {
  for (std::string& heading : headings) heading = escape_name(heading);
  return line(headings);
}

bool CsvTable::has_header(const std::filesystem::path& path,
                          const std::vector<std::string>& headings) {
  return file_starts_with(path, header(headings)) || file_starts_with(path, line(headings));
}

std::string CsvTable::first_line(const std::filesystem::path& path) {
  std::string text;
  return std::getline(std::ifstream(path), text) ? text + '\n' : "";
}

}  // namespace roil
