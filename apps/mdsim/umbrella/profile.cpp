#include "roil/mdsim/umbrella/profile.hpp"

#include <cmath>
#include <map>
#include <vector>

#include "roil/mdsim/features/bias/free_energy_surfaces.hpp"

namespace roil::mdsim {

std::string UmbrellaProfile::file_name() const { return surface_prefix + variable.name + ".csv"; }

void UmbrellaProfile::write(const WindowResults& results) const {
  const statistics::Mbar& mbar = results.analysis.mbar();
  std::vector<double> values = results.analysis.values(0);
  for (double& value : values) value /= variable.scale;
  const Bins grid(bins, is_periodic, values);

  // Without a spring, all samples have the same energy. A bin is that state, confined to it.
  const std::vector<double> weights = mbar.state(std::vector<double>(values.size())).weights;
  std::map<int, double> probabilities;
  int likeliest = grid.index_of(values.front());
  for (std::size_t n = 0; n < values.size(); ++n) {
    const int bin = grid.index_of(values[n]);
    if ((probabilities[bin] += weights[n]) > probabilities[likeliest]) likeliest = bin;
  }
  const auto state_of = [&](int bin) {
    std::vector<double> energies(values.size());
    for (std::size_t n = 0; n < values.size(); ++n)
      energies[n] = grid.index_of(values[n]) == bin ? 0 : INFINITY;
    return mbar.state(energies);
  };

  const statistics::Mbar::State lowest = state_of(likeliest);
  std::vector<std::vector<double>> rows;
  for (const auto& entry : probabilities) {
    const auto [value, error] = results.analysis.difference(lowest, state_of(entry.first));
    rows.push_back(
        {grid.centre(entry.first) * variable.scale, value * results.kt, error * results.kt});
  }
  std::vector<Column> columns = free_energy_columns(units);
  columns.insert(columns.begin(), variable);
  results.write_table(file_name(), columns, rows);
  results.headline = "the free energy along " + variable.name + " is in " + file_name();
}

}  // namespace roil::mdsim
