#include "roil/driver/report/sections.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roil/driver/loop/progress.hpp"
#include "roil/driver/report/chart.hpp"
#include "roil/driver/report/surface_plots.hpp"

namespace roil::driver {
namespace {

using Rows = std::vector<std::vector<std::string>>;

/// The mean has the digits that its error allows.
std::string format_average(const BlockAverage& average) {
  const double mean = average.mean(), error = average.error().value_or(0);
  if (error <= 1e-9 * std::abs(mean)) return fmt::format("{:.6g}", mean);
  const auto decade = [](double value) { return std::floor(std::log10(std::abs(value))); };
  const double digits = std::clamp(decade(mean) - decade(error) + 2, 1.0, 12.0);
  const int decimals = 1 - static_cast<int>(decade(error));
  if (decimals > 7 || decimals < -5)
    return fmt::format("{:.{}e} ± {:.1e}", mean, static_cast<int>(digits) - 1, error);
  return fmt::format("{0:.{2}f} ± {1:.{2}f}", mean, error, std::max(decimals, 0));
}

Chart chart_of(const std::vector<Results>& runs, const std::string& name, const Column& column) {
  Chart chart{column.heading()};
  for (const Results& run : runs) {
    const Results::Stage* stage = run.find_stage(name);
    const int index = run.log.find(column.name);
    if (!stage || index < 0 || run.log.values.empty()) continue;
    // A lone row makes a line with the one that ended the stage before.
    const std::size_t first = stage->first - (stage->end - stage->first == 1 && stage->first > 0);
    const auto rows = [&](int of) {
      const auto start = run.log.values[of].begin();
      return std::vector<double>(start + first, start + stage->end);
    };
    const int across = stage->is_timeless ? step_column : time_column;
    chart.x_title = run.log.columns[across].heading();
    chart.curves.push_back({run.folder.filename(), rows(across), rows(index)});
  }
  return chart;
}

/// Whether the values vary by more than the rounding of single precision.
bool varies(const Chart& chart) {
  return std::ranges::any_of(chart.curves, [&](const Chart::Curve& curve) {
    const auto [least, most] = std::ranges::minmax(curve.y);
    const double first = chart.curves[0].y[0];
    return std::max(most - first, first - least) > 2.5e-7 * std::abs(first);
  });
}

Html plots_of(const std::vector<Results>& runs, const Results::Stage& stage,
              std::span<const Column> columns) {
  const int in_view = stage.is_timeless ? 2 : 12;
  Html first, rest;
  int count = 0;
  for (const Column& column : columns) {
    const Chart chart = chart_of(runs, stage.name, column);
    if (varies(chart)) (count++ < in_view ? first : rest) += draw(chart);
  }
  Html plots = Html::tag("div class=plots", first);
  if (rest.empty()) return plots;
  const Html more = Html::tag("summary", fmt::format("{} more of the log", count - in_view));
  return plots + Html::tag("details", more + Html::tag("div class=plots", rest));
}

Html averages_of(const std::vector<Results>& runs, const std::string& name,
                 std::span<const Column> columns) {
  Rows rows = {{"Run"}};
  for (const Column& column : columns) rows[0].push_back(column.heading());
  for (const Results& run : runs) {
    const Results::Stage* stage = run.find_stage(name);
    if (!stage || stage->is_timeless) continue;
    rows.push_back({run.folder.filename()});
    for (const Column& column : columns) {
      const auto found = stage->averages.find(column.name);
      rows.back().push_back(found == stage->averages.end() ? "" : format_average(found->second));
    }
  }
  if (rows.size() == 1) return {};
  Html table;
  for (std::size_t i = 1; i < rows[0].size() && runs.size() == 1; ++i)
    table += Html::tag("div", Html::tag("dt", rows[0][i]) + Html::tag("dd", rows[1][i]));
  return Html::tag("h3", "Averages, with standard errors") +
         (runs.size() == 1 ? Html::tag("dl class=averages", table) : table_of(rows));
}

Html effort_of(const Results& run, const std::string& name) {
  Json stage = run.summary.value("stages", Json::object()).value(name, Json::object());
  if (stage.empty()) return {};
  const std::string effort = fmt::format("{} steps in {}", stage.value("steps", std::int64_t{0}),
                                         format_duration(stage.value("seconds", 0.0)));
  stage.erase("steps"), stage.erase("seconds");
  const std::string speed = format_speed(stage);
  return Html::tag("p class=note", speed.empty() ? effort : effort + ": " + speed);
}

/// One curve for each stretch of rows that agree in the profile's `group`.
std::vector<Chart::Curve> curves_of(const CsvData& data, int group, int x, int y) {
  std::vector<Chart::Curve> curves;
  const std::vector<double>& keys = data.values[group];
  const Column& column = data.columns[group];
  for (std::size_t row = 0; row < keys.size(); ++row) {
    if (row == 0 || keys[row] != keys[row - 1]) {
      curves.push_back({column.name == "stage"
                            ? data.stages[static_cast<std::size_t>(keys[row])]
                            : fmt::format("{} {:.4g} {}", column.name, keys[row], column.unit)});
    }
    curves.back().x.push_back(data.values[x][row]);
    curves.back().y.push_back(data.values[y][row]);
  }
  return curves;
}

/// Plots a few curves from the first to the last for a single run, and each member's last curve for
/// an ensemble.
void add_profile(const Profile& profile, const Results& run, bool is_alone,
                 std::map<std::string, Chart>& charts) {
  const std::filesystem::path path = run.folder / (profile.stem + ".csv");
  if (!exists(path)) return;
  const CsvData data = read_csv(path);
  const int group = data.find(profile.group), x = data.find(profile.x);
  for (int y = 0; y < std::ssize(data.columns) && group >= 0 && x >= 0; ++y) {
    const Column& column = data.columns[y];
    if (profile.y.ends_with('_') ? !column.name.starts_with(profile.y) : column.name != profile.y)
      continue;
    const std::vector<Chart::Curve> curves = curves_of(data, group, x, y);
    if (curves.empty()) continue;
    const Chart empty{profile.stem + ": " + column.heading(),
                      data.columns[x].heading(),
                      {},
                      profile.is_logarithmic};
    Chart& chart = charts.try_emplace(column.name, empty).first->second;
    const std::size_t count = std::min<std::size_t>(curves.size(), is_alone ? 5 : 1);
    for (std::size_t k = 1; k <= count; ++k)
      chart.curves.push_back(curves[k * curves.size() / count - 1]);
    if (!is_alone) chart.curves.back().label = run.folder.filename();
  }
}

}  // namespace

Html stage_sections(const std::vector<Results>& runs) {
  const Results& furthest =
      *std::ranges::max_element(runs, {}, [](const Results& run) { return run.stages.size(); });
  Html sections;
  for (const Results::Stage& stage : furthest.stages) {
    const auto columns = std::span(furthest.log.columns).subspan(first_value_column);
    sections += Html::tag("h2", "Stage: " + stage.name) +
                (runs.size() == 1 ? effort_of(furthest, stage.name) : Html()) +
                plots_of(runs, stage, columns) + averages_of(runs, stage.name, columns);
  }
  return sections;
}

Html profile_section(const std::vector<Profile>& profiles, const std::vector<Results>& runs) {
  Html plots;
  for (const Profile& profile : profiles) {
    if (profile.is_surface) {
      plots += surface_plots(profile, runs);
      continue;
    }
    std::map<std::string, Chart> charts;
    for (const Results& run : std::span(runs).first(std::min(runs.size(), Chart::max_curves)))
      add_profile(profile, run, runs.size() == 1, charts);
    for (const auto& [name, chart] : charts) plots += draw(chart);
  }
  return plots.empty() ? plots : Html::tag("h2", "Analyses") + Html::tag("div class=plots", plots);
}

std::string format_speed(const Json& fields) {
  std::string text;
  for (const auto& [key, value] : fields.items()) {
    if (!value.is_number()) continue;
    std::string unit = key == "mlups" ? "million cell updates per second" : key;
    std::ranges::replace(unit, '_', ' ');
    if (unit.starts_with("us ")) unit.replace(0, 1, "µ");
    const double number = value;
    text += fmt::format("{}{:.{}g} {}", text.empty() ? "" : ", ",
                        number >= 1000 ? std::round(number) : number, number >= 999 ? 9 : 3, unit);
  }
  return text;
}

Html table_of(const Rows& rows) {
  Html table;
  for (const auto& row : rows)
    table += Html::tag("tr", Html::each(table.empty() ? "th" : "td", row));
  return Html::tag("div class=wide", Html::tag("table", table));
}

}  // namespace roil::driver
