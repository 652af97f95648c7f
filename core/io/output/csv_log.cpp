#include "roil/io/output/csv_log.hpp"

#include <fstream>

#include <fmt/core.h>

#include "roil/model/errors.hpp"

namespace roil {
namespace {

CsvTable open_log(const std::filesystem::path& path, std::string_view time_unit,
                  const std::vector<Column>& columns, std::int64_t kept_bytes) {
  std::vector<std::string> headings = {"step", Column{"time", std::string(time_unit)}.heading(),
                                       "stage"};
  for (const Column& column : columns) headings.push_back(column.heading());
  const std::string found = kept_bytes > 0 ? CsvTable::first_line(path) : "";
  if (found.starts_with("step,") && !CsvTable::has_header(path, headings) &&
      CsvLog::has_rows(path)) {
    throw InputError(fmt::format(
        "{}: has other columns than this deck gives, so the run can't go on from it; a stage that "
        "adds a column needs another --out",
        path.string()));
  }
  return {path, headings, kept_bytes};
}

}  // namespace

CsvLog::CsvLog(const std::filesystem::path& path, std::string_view time_unit,
               const std::vector<Column>& columns, std::int64_t kept_bytes)
    : table_(open_log(path, time_unit, columns, kept_bytes)) {}

void CsvLog::append(std::int64_t step, double time, std::string_view stage,
                    const std::vector<double>& values) {
  table_.append(CsvTable::line(
      {std::to_string(step), fmt::format("{}", time), CsvTable::escape_name(std::string(stage))},
      values));
}

bool CsvLog::has_rows(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::string line;
  return std::getline(file, line) && std::getline(file, line);
}

}  // namespace roil
