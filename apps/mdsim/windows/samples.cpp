#include "roil/mdsim/windows/samples.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roil/io/output/csv_reader.hpp"

namespace roil::mdsim {

std::vector<Column> sample_columns(const Windows& windows) {
  std::vector<Column> columns = {{"window"}, {"replica"}};
  for (int window = 0; window < windows.size(); ++window)
    columns.push_back({fmt::format("u_{}", window)});
  columns.insert(columns.end(), windows.values.begin(), windows.values.end());
  return columns;
}

void StageSamples::read(const std::filesystem::path& folder, const Windows& windows,
                        const std::string& stage) {
  constexpr int time_at = 1, stage_at = 2, window_at = 3, replica_at = 4, energies_at = 5;
  const std::filesystem::path path = folder / samples_file;
  const auto refuse = [&](const std::string& cause) {
    throw InputError(fmt::format("{}: {}", path.string(), cause));
  };
  const CsvData data = read_csv(path);
  if (data.find("stage") != stage_at ||
      !std::ranges::equal(std::span(data.columns).subspan(window_at), sample_columns(windows), {},
                          &Column::heading, &Column::heading)) {
    refuse("does not have the columns of the deck's windows");
  }
  const auto index_in = [&](int column, std::size_t row) {
    const double index = data.values[column][row];
    if (index < 0 || index >= windows.size() || index != std::floor(index))
      refuse(fmt::format("there is no {} {}", data.columns[column].name, index));
    return static_cast<int>(index);
  };

  std::vector<bool> is_new(series.size());
  for (std::size_t row = 0; row < data.values[0].size(); ++row) {
    if (data.stages[static_cast<std::size_t>(data.values[stage_at][row])] != stage) continue;
    const int window = index_in(window_at, row);
    if (!is_new[window] && !times[window].empty())
      refuse(fmt::format("has window {}, which an earlier folder has too", window));
    is_new[window] = true;
    times[window].push_back(data.values[time_at][row]);
    replicas[window].push_back(index_in(replica_at, row));
    statistics::WindowSeries::Sample& sample = series[window].samples.emplace_back();
    for (int column = energies_at; column < std::ssize(data.columns); ++column) {
      (column < energies_at + windows.size() ? sample.energies : sample.values)
          .push_back(data.values[column][row]);
    }
  }
  // Exchanged windows come in whole rounds, and a run may be writing the last one.
  if (!have_exchanged()) return;
  const std::size_t rounds = std::ranges::min(times, {}, &std::vector<double>::size).size();
  for (std::size_t window = 0; window < series.size(); ++window) {
    series[window].samples.resize(rounds);
    times[window].resize(rounds);
    replicas[window].resize(rounds);
  }
}

bool StageSamples::have_exchanged() const {
  for (int window = 0; window < std::ssize(replicas); ++window) {
    if (std::ranges::count(replicas[window], window) != std::ssize(replicas[window])) return true;
  }
  return false;
}

int StageSamples::round_trips() const {
  // For each replica: the end that it saw last, and how often it has changed ends.
  std::vector<int> last_end(replicas.size(), -1), crossings(replicas.size());
  const std::size_t rounds = std::min(replicas.front().size(), replicas.back().size());
  for (std::size_t round = 0; round < rounds; ++round) {
    for (const int end : {0, 1}) {
      const int replica = (end == 0 ? replicas.front() : replicas.back())[round];
      crossings[replica] += last_end[replica] == 1 - end;
      last_end[replica] = end;
    }
  }
  int trips = 0;
  for (const int count : crossings) trips += count / 2;
  return trips;
}

}  // namespace roil::mdsim
