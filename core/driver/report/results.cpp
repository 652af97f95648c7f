#include "roil/driver/report/results.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roil/driver/folder/folder.hpp"
#include "roil/driver/report/runs_on_disk.hpp"

namespace roil::driver {
namespace {

bool takes_no_time(const deck::Node& deck, const std::string& name) {
  return std::ranges::any_of(deck["stages"].children, [&](const deck::Node& stage) {
    return stage["name"].text == name && !stage["duration"] && !stage["steps"];
  });
}

}  // namespace

Results::Results(const Program& program, const std::filesystem::path& folder, bool keeps_rows)
    : folder(folder),
      state(describe_run(folder)),
      summary(read_json(folder / file_names::summary)) {
  if (!exists(folder / file_names::deck)) return;
  deck = deck::read_document(folder / file_names::deck, {});
  for (const deck::Node& given : deck.children) {
    if (std::ranges::count(program.schema.parts, given.name, &deck::Key::name) > 0) continue;
    throw InputError(fmt::format("{}: is no run of {}; ask {} for its report", folder.string(),
                                 program.name, summary.value("program", "its own program")));
  }
  if (exists(folder / file_names::log)) log = read_csv(folder / file_names::log);
  if (log.find("stage") != stage_column) return;
  const std::vector<double>& indices = log.values[stage_column];
  for (const std::string& name : log.stages) {
    const auto rows =
        std::equal_range(indices.begin(), indices.end(), static_cast<double>(stages.size()));
    const std::size_t first = rows.first - indices.begin(), end = rows.second - indices.begin();
    Stage stage{name, first, end, takes_no_time(deck, name)};
    for (std::size_t i = first_value_column; i < log.columns.size() && !stage.is_timeless; ++i) {
      BlockAverage& average = stage.averages[log.columns[i].name];
      for (std::size_t row = stage.first; row < stage.end; ++row) average.add(log.values[i][row]);
    }
    stages.push_back(std::move(stage));
  }
  if (!keeps_rows) log.values.clear();
}

const Results::Stage* Results::find_stage(const std::string& name) const {
  const auto found = std::ranges::find(stages, name, &Stage::name);
  return found == stages.end() ? nullptr : &*found;
}

}  // namespace roil::driver
