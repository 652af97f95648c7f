#include "roil/mdsim/windows/report_section.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roil/driver/report/chart.hpp"
#include "roil/driver/report/results.hpp"
#include "roil/mdsim/windows/conclusion.hpp"

namespace roil::mdsim {
namespace {

using driver::Chart;
using driver::Html;
using driver::Json;

CsvData read_if_there(const std::filesystem::path& path) {
  return exists(path) ? read_csv(path) : CsvData();
}

Html list_free_energies(const Json& summary) {
  const Json found = summary.value("free_energy", Json::object());
  const std::string unit = summary.value("units", Json::object()).value("free_energy", "");
  const Json windows = summary.value("windows", Json::object());
  Html list;
  const auto add = [&](const char* name, const std::string& value) {
    list += Html::tag("dt", name) + Html::tag("dd", value);
  };
  const auto add_estimate = [&](const char* name, const Json& estimate) {
    if (!estimate.contains("value")) return;
    add(name, show_estimate({estimate.value("value", 0.0), estimate.value("error", 0.0)}, unit));
  };
  add_estimate("First state to last, by MBAR", found);
  add_estimate("By thermodynamic integration", found.value("ti", Json::object()));
  if (found.contains("boresch"))
    add("Release of the restraints", fmt::format("{:.2f} {}", found.value("boresch", 0.0), unit));
  if (!windows.empty()) {
    add("Samples in a window", fmt::format("{}, of which {} were used", windows.value("samples", 0),
                                           windows.value("samples_used", 0)));
    add("Least overlap", fmt::format("{:.2g}", windows.value("least_overlap", 0.0)));
  }
  if (windows.contains("round_trips")) add("Round trips", windows["round_trips"].dump());
  return Html::tag("dl class=facts", list);
}

Html draw_overlaps(const CsvData& table) {
  if (table.values.size() < 2) return {};
  const std::size_t count = table.values.size() - 1;
  Html cells;
  for (std::size_t row = 0; row < table.values[0].size(); ++row) {
    for (std::size_t column = 0; column < count; ++column) {
      const double overlap = table.values[column + 1][row];
      if (overlap < 1e-3) continue;
      cells += Html::tag(
          fmt::format(R"(rect x="{}" y="{}" width="1" height="1" opacity="{:.2f}")", column, row,
                      std::min(1.0, std::sqrt(2 * overlap))),
          Html::tag("title", fmt::format("windows {} and {}: {:.3f}", row, column, overlap)));
    }
  }
  const std::string svg = fmt::format(
      R"(svg class="c0" role="img" fill="currentColor" height="210" viewBox="0 0 {0} {0}")", count);
  return Html::tag("figure", Html::tag("figcaption", "Overlap matrix") + Html::tag(svg, cells));
}

Html draw_neighbor_overlaps(const CsvData& table) {
  Chart::Curve curve;
  for (std::size_t row = 0; row + 2 < table.values.size() && row < table.values[0].size(); ++row) {
    curve.x.push_back(static_cast<double>(row));
    curve.y.push_back(table.values[row + 2][row]);
  }
  return draw(Chart{"Overlap with the next window", "window", {curve}});
}

/// The table's first column across, and a curve for each of `names` that is not all zero.
Html draw_columns(const CsvData& table, const std::string& title,
                  const std::vector<std::string>& names) {
  Chart chart;
  for (const std::string& name : names) {
    const int index = table.find(name);
    if (index < 0 || std::ranges::count(table.values[index], 0) == std::ssize(table.values[index]))
      continue;
    chart.title = Column{title, table.columns[index].unit}.heading();
    chart.x_title = table.columns[0].heading();
    chart.curves.push_back({name, table.values[0], table.values[index]});
  }
  return draw(chart);
}

/// A few of the replicas, through all sampled stages.
Html draw_walks(const CsvData& samples) {
  constexpr int most_walks = 3;
  constexpr std::size_t most_rounds = 400;
  const int time = samples.find("time"), window = samples.find("window"),
            replica = samples.find("replica");
  if (std::min({time, window, replica}) < 0 || samples.values[window] == samples.values[replica])
    return {};
  const double last = std::ranges::max(samples.values[replica]);
  Html plots;
  for (int walk = 0; walk < std::min<double>(most_walks, last + 1); ++walk) {
    const double chosen = std::ceil(walk * last / (most_walks - 1));
    Chart::Curve curve;
    for (std::size_t row = 0; row < samples.values[time].size(); ++row) {
      if (samples.values[replica][row] != chosen) continue;
      curve.x.push_back(samples.values[time][row]);
      curve.y.push_back(samples.values[window][row]);
    }
    // A longer stretch would fill the plot with ink.
    for (std::vector<double>* values : {&curve.x, &curve.y})
      values->erase(values->begin(), values->end() - std::min(values->size(), most_rounds));
    plots += draw(Chart{fmt::format("Walk of replica {} through the windows", chosen),
                        samples.columns[time].heading(),
                        {curve}});
  }
  return plots;
}

}  // namespace

Html report_windows(const driver::Results& run) {
  const CsvData overlap = read_if_there(run.folder / window_tables::overlap),
                windows = read_if_there(run.folder / window_tables::windows);
  const Html plots =
      draw_overlaps(overlap) + draw_neighbor_overlaps(overlap) +
      draw_columns(read_if_there(run.folder / window_tables::convergence),
                   "Convergence, from the first and the last samples", {"forward", "backward"}) +
      draw_columns(windows, "Free energy", {"free_energy"}) +
      draw_columns(windows, "Mean dH/dλ",
                   {"dhdl_coulomb", "dhdl_vdw", "dhdl_bonded", "dhdl_restraint"}) +
      draw_walks(read_if_there(run.folder / samples_file));
  if (plots.empty()) return {};
  return Html::tag("h2", "Windows") + list_free_energies(run.summary) +
         Html::tag("div class=plots", plots);
}

}  // namespace roil::mdsim
