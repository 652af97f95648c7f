#include "roil/driver/ensemble/ensemble_table.hpp"

#include <algorithm>
#include <map>

#include "roil/driver/folder/folder.hpp"
#include "roil/driver/json_file.hpp"
#include "roil/io/output/csv_table.hpp"

namespace roil::driver {
namespace {

/// Members of a sweep may log different columns, so the headings are those of all rows.
class Table {
 public:
  void add_row() { rows_.emplace_back(); }

  void set(const std::string& heading, const Json& value) {
    if (std::ranges::count(headings_, heading) == 0) headings_.push_back(heading);
    if (value.is_null()) return;
    rows_.back()[heading] = value.is_string() ? value.get<std::string>() : value.dump();
  }

  std::string to_csv() {
    std::string text = CsvTable::header(headings_);
    for (auto& row : rows_) {
      std::vector<std::string> cells(headings_.size());
      for (std::size_t k = 0; k < cells.size(); ++k) cells[k] = row[headings_[k]];
      text += CsvTable::line(cells);
    }
    return text;
  }

 private:
  std::vector<std::string> headings_;
  std::vector<std::map<std::string, std::string>> rows_;
};

void add_results(Table& table, Json summary) {
  table.set("status", summary["status"]);
  table.set("step", summary["step"]);
  std::string last;
  for (const auto& [name, stage] : summary["stages"].items()) {
    if (stage.contains("averages")) last = name;
  }
  table.set("stage", CsvTable::escape_name(last));
  for (const auto& [name, value] : summary["speed"].items()) table.set(name, value);
  const auto set_estimate = [&](const std::string& name, const Json& value, const Json& error) {
    const std::string unit = summary["units"].value(name, "");
    const std::string ending = unit.empty() ? "" : " [" + unit + "]";
    table.set(name + ending, value);
    table.set(std::string(name).append(".error").append(ending), error);
  };
  if (Json found = summary["free_energy"]; found.is_object())
    set_estimate("free_energy", found["value"], found["error"]);
  for (const auto& [name, average] : summary["stages"][last]["averages"].items())
    set_estimate(name, average["mean"], average["error"]);
}

}  // namespace

std::string ensemble_table(const std::filesystem::path& folder, const Members& members,
                           const std::vector<std::string>& outcomes) {
  Table table;
  for (int index = 0; index < members.size(); ++index) {
    table.add_row();
    table.set("folder", member_name(index));
    table.set("replica", index / members.points());
    table.set("seed", members.seed_of(index));
    const std::vector<std::string> values = members.values_of(index);
    for (std::size_t k = 0; k < values.size(); ++k) {
      table.set(members.sweeps()[k].name, CsvTable::escape_value(values[k]));
    }
    // A summary that this command didn't confirm is of a run with other stages, or of another run.
    Json summary = read_json(folder / member_name(index) / file_names::summary);
    if (summary["status"] != outcomes[index] || summary["seed"] != members.seed_of(index)) {
      summary = {{"status", outcomes[index] == "stopped" ? "waiting" : outcomes[index]}};
    }
    add_results(table, summary);
  }
  return table.to_csv();
}

}  // namespace roil::driver
