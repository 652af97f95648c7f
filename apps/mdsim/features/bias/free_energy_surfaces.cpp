#include "roil/mdsim/features/bias/free_energy_surfaces.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <utility>

#include "roil/mdsim/features/outputs/analysis.hpp"
#include "roil/mdsim/features/outputs/sampling.hpp"

namespace roil::mdsim {
namespace {

/// The histogram of a bias's weighted samples, along one or two of its variables.
class ReweightedSurface {
 public:
  /// `axes` are indices among the bias's variables.
  ReweightedSurface(const Setup& setup, int stage, std::vector<int> axes)
      : setup_(setup), stage_(stage), axes_(std::move(axes)) {}

  /// A row for each bin that has samples: its place, its free energy, and the error of that.
  SampledTable::Rows rows(std::span<const md::BiasSample> samples) const {
    // The bias changes too quickly at first for its weights to hold.
    samples = samples.subspan(samples.size() / 5);
    if (samples.size() < blocks) return {};
    const std::vector<Bins> bins = choose_bins(samples);
    const double largest = std::ranges::max(samples, {}, &md::BiasSample::log_weight).log_weight;
    std::map<std::array<int, 2>, ByBlock> weights;
    ByBlock totals{};
    for (std::size_t n = 0; n < samples.size(); ++n) {
      std::array<int, 2> bin{};
      for (std::size_t k = 0; k < bins.size(); ++k)
        bin[k] = bins[k].index_of(samples[n].point[axes_[k]]);
      const double weight = std::exp(samples[n].log_weight - largest);
      if (weight == 0) continue;
      weights[bin][n * blocks / samples.size()] += weight;
      totals[n * blocks / samples.size()] += weight;
    }

    double highest = 0;
    for (const auto& entry : weights) highest = std::max(highest, sum_of(entry.second));
    const double kt = bias().thermal_energy * setup_.deck.units.scale(Quantity::energy);
    SampledTable::Rows found;
    for (const auto& [bin, own] : weights) {
      std::vector<double>& row = found.emplace_back();
      for (std::size_t k = 0; k < bins.size(); ++k) {
        const VariableUnit unit(variable(axes_[k]).type, setup_.deck.units);
        row.push_back(bins[k].centre(bin[k]) * unit.scale());
      }
      row.push_back(kt * (std::log(highest) - std::log(sum_of(own))));
      row.push_back(kt * relative_error(own, totals));
    }
    return found;
  }

 private:
  /// The errors come from the scatter between so many stretches of time.
  static constexpr std::size_t blocks = 8;
  using ByBlock = std::array<double, blocks>;

  static double sum_of(const ByBlock& values) {
    return std::accumulate(values.begin(), values.end(), 0.0);
  }

  /// That of a bin's probability, which is a ratio of sums over the blocks.
  static double relative_error(const ByBlock& own, const ByBlock& totals) {
    double squares = 0;
    for (std::size_t k = 0; k < blocks; ++k)
      squares += std::pow(own[k] / sum_of(own) - totals[k] / sum_of(totals), 2);
    return std::sqrt(squares * blocks / (blocks - 1));
  }

  const md::Bias& bias() const { return *setup_.stages[stage_].biasing->bias; }
  const md::Variable& variable(int axis) const {
    return variable_of(setup_.stages[stage_], bias().variables[axis]);
  }

  std::vector<Bins> choose_bins(std::span<const md::BiasSample> samples) const {
    const auto count = static_cast<int>(setup_.stage_keys(stage_)["bias"]["bins"].integer);
    std::vector<Bins> bins;
    for (const int axis : axes_) {
      std::vector<double> values;
      for (const md::BiasSample& sample : samples) values.push_back(sample.point[axis]);
      bins.emplace_back(count, variable(axis).is_periodic(), values);
    }
    return bins;
  }

  const Setup& setup_;
  int stage_;
  std::vector<int> axes_;
};

}  // namespace

deck::Key bins_key() {
  return deck::integer("bins", "the points of the free energy along each variable")
      .at_least(2)
      .at_most(500)
      .by_default("60");
}

Bins::Bins(int count, bool is_periodic, std::span<const double> values) : count_(count) {
  const auto [least, most] = std::ranges::minmax(values);
  low_ = is_periodic ? -std::numbers::pi : least;
  width_ = (is_periodic ? 2 * std::numbers::pi : most - least) / count;
}

int Bins::index_of(double value) const {
  return width_ > 0 ? std::clamp(static_cast<int>((value - low_) / width_), 0, count_ - 1) : 0;
}

std::vector<Column> free_energy_columns(const UnitSystem& units) {
  return {analysis_column("free_energy", Quantity::energy, units),
          analysis_column("error", Quantity::energy, units)};
}

void add_reweighted_surfaces(const Setup& setup, std::vector<OutputRequest>& outputs) {
  // By the indices of its variables: for each stage that has a surface, their axes in that bias.
  std::map<std::vector<int>, std::map<int, std::vector<int>>> surfaces;
  for (int stage = 0; stage < std::ssize(setup.stages); ++stage) {
    const auto& biasing = setup.stages[stage].biasing;
    if (!biasing || !biasing->bias) continue;
    const std::vector<int>& variables = biasing->bias->variables;
    for (int a = 0; a < std::ssize(variables); ++a) {
      surfaces[{variables[a]}][stage] = {a};
      for (int b = a + 1; b < std::ssize(variables); ++b)
        surfaces[{variables[a], variables[b]}][stage] = {a, b};
    }
  }
  for (const auto& [variables, axes_by_stage] : surfaces) {
    SampledTable table{surface_prefix};
    for (const int index : variables) {
      const md::Variable& variable = variable_of(setup.stages.front(), index);
      table.name += (table.columns.empty() ? "" : "-") + variable.name;
      table.columns.push_back(VariableUnit(variable.type, setup.deck.units).column(variable.name));
    }
    for (const Column& column : free_energy_columns(setup.deck.units))
      table.columns.push_back(column);
    table.rows = [&setup, axes = axes_by_stage](const md::Samples& samples, int stage) {
      if (!axes.contains(stage)) return SampledTable::Rows{};
      return ReweightedSurface(setup, stage, axes.at(stage)).rows(samples.bias);
    };
    outputs.push_back(request_table(std::move(table), setup));
  }
}

}  // namespace roil::mdsim
