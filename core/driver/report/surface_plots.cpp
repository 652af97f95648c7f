#include "roil/driver/report/surface_plots.hpp"

#include <algorithm>
#include <set>

#include "roil/driver/report/chart.hpp"

namespace roil::driver {
namespace {

std::set<std::string> surface_files(const Profile& profile, const std::filesystem::path& folder) {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(profile.stem) && name.ends_with(".csv")) names.insert(name);
  }
  return names;
}

/// The variables' columns and then the function's, with the rows of the last group. It has no
/// columns if the file is of another kind.
CsvData read_surface(const Profile& profile, const std::filesystem::path& path) {
  if (!is_regular_file(path)) return {};
  const CsvData all = read_csv(path);
  const int group = all.find(profile.group), last = all.find(profile.y);
  if (last - group < 2 || last - group > 3 || all.values[last].empty()) return {};
  std::ptrdiff_t first_row = 0;
  if (group >= 0) {
    const std::vector<double>& keys = all.values[group];
    first_row = std::ranges::find(keys, keys.back()) - keys.begin();
  }
  CsvData kept;
  for (int column = group + 1; column <= last; ++column) {
    kept.columns.push_back(all.columns[column]);
    kept.values.emplace_back(all.values[column].begin() + first_row, all.values[column].end());
  }
  return kept;
}

}  // namespace

Html surface_plots(const Profile& profile, const std::vector<Results>& runs) {
  Html plots;
  for (const std::string& name : surface_files(profile, runs.front().folder)) {
    const CsvData first = read_surface(profile, runs.front().folder / name);
    if (first.columns.empty()) continue;
    const std::string title = first.columns.back().heading(), x_title = first.columns[0].heading();
    if (first.columns.size() == 3) {
      plots += draw(Surface{title, x_title, first.columns[1].heading(), first.values[0],
                            first.values[1], first.values[2]});
      continue;
    }
    Chart chart{title, x_title};
    for (std::size_t k = 0; k < std::min(runs.size(), Chart::max_curves); ++k) {
      const CsvData data = read_surface(profile, runs[k].folder / name);
      if (data.columns.size() == 2)
        chart.curves.push_back({runs[k].folder.filename(), data.values[0], data.values[1]});
    }
    plots += draw(chart);
  }
  return plots;
}

}  // namespace roil::driver
