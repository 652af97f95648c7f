#include "roil/mdsim/windows/conclusion.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace roil::mdsim {
namespace {

using statistics::Estimate;
using statistics::WindowAnalysis;
using TableRows = std::vector<std::vector<double>>;

/// Below the first there is no result. The second is the least that Klimovich, Shirts and Mobley
/// advise, in J. Comput. Aided Mol. Des. 29, 397 (2015).
constexpr double least_overlap = 0.01, advised_overlap = 0.03;
/// Likewise for the samples of a window.
constexpr std::size_t fewest_samples = 4, advised_samples = 30;

void write_overlaps(const WindowResults& results) {
  const statistics::Mbar& mbar = results.analysis.mbar();
  std::vector<Column> columns = {{"window"}};
  TableRows rows;
  for (int window = 0; window < mbar.states(); ++window) {
    columns.push_back({fmt::format("overlap_{}", window)});
    const auto first = mbar.overlaps().begin() + std::ptrdiff_t{window} * mbar.states();
    rows.push_back({static_cast<double>(window)});
    rows.back().insert(rows.back().end(), first, first + mbar.states());
  }
  results.write_table(window_tables::overlap, columns, rows);
}

/// Each window's parameters, the samples that were used, the means of its values, and, if there
/// are any, its free energy relative to the first.
void write_windows(const Windows& windows, const WindowResults& results,
                   const std::string& energy_unit, bool has_free_energies) {
  const WindowAnalysis& analysis = results.analysis;
  std::vector<Column> columns = {{"window"}, {"first_sample"}, {"stride"}, {"samples"}};
  const auto add_columns = [&](const Column& column) {
    columns.insert(columns.end(), {column, {column.name + ".error", column.unit}});
  };
  if (has_free_energies) add_columns({"free_energy", energy_unit});
  std::ranges::for_each(windows.values, add_columns);

  TableRows rows;
  for (int window = 0; window < windows.size(); ++window) {
    const auto [first, stride, count] = analysis.choices()[window];
    std::vector<double> row = {static_cast<double>(window), static_cast<double>(first),
                               static_cast<double>(stride), static_cast<double>(count)};
    if (has_free_energies) {
      const auto [value, error] = analysis.difference(0, window);
      row.insert(row.end(), {value * results.kt, error * results.kt});
    }
    for (std::size_t index = 0; index < windows.values.size(); ++index) {
      TableRows factors(windows.size(), std::vector<double>(windows.values.size()));
      factors[window][index] = 1;
      const auto [mean, error] = analysis.sum_of_means(factors);
      row.insert(row.end(), {mean, error});
    }
    rows.push_back(row);
  }
  results.write_table(window_tables::windows, columns, rows);
}

/// The free energy from the first window to the last, from growing parts of the samples that were
/// used: their first tenths, and their last. Returns whether the two halves agree.
bool follow_convergence(const WindowResults& results, bool have_exchanged,
                        const std::string& energy_unit) {
  constexpr std::size_t parts = 10;
  const auto estimate = [&](std::size_t tenths, bool is_from_end) {
    std::vector<WindowAnalysis::Choice> choices = results.analysis.choices();
    for (WindowAnalysis::Choice& choice : choices) {
      const std::size_t count = std::max<std::size_t>(1, choice.count * tenths / parts);
      if (is_from_end) choice.first += (choice.count - count) * choice.stride;
      choice.count = count;
    }
    const WindowAnalysis part(results.series, have_exchanged, choices);
    const Estimate found = part.difference(0, part.mbar().states() - 1);
    return Estimate{found.value * results.kt, found.error * results.kt};
  };
  TableRows rows;
  bool halves_agree = true;
  for (std::size_t tenths = 1; tenths <= parts; ++tenths) {
    const Estimate forward = estimate(tenths, false), backward = estimate(tenths, true);
    rows.push_back({static_cast<double>(tenths) / parts, forward.value, forward.error,
                    backward.value, backward.error});
    if (tenths != parts / 2) continue;
    const double noise = std::hypot(forward.error, backward.error) + 1e-6 * results.kt;
    halves_agree = std::abs(forward.value - backward.value) <= 4 * noise;
  }
  results.write_table(window_tables::convergence,
                      {{"fraction"},
                       {"forward", energy_unit},
                       {"forward.error", energy_unit},
                       {"backward", energy_unit},
                       {"backward.error", energy_unit}},
                      rows);
  return halves_agree;
}

/// Warns of each pair of neighbours with a poor overlap, and returns the least.
double judge_overlaps(const Windows& windows, const WindowResults& results) {
  double least = 1;
  for (int window = 0; window + 1 < windows.size(); ++window) {
    const double overlap = results.analysis.overlap_after(window);
    least = std::min(least, overlap);
    if (overlap >= advised_overlap) continue;
    results.console.warn(windows.keys->located(fmt::format(
        "windows {} and {} {} ({:.2g}, where {} is advised){}; {}", window, window + 1,
        overlap >= least_overlap ? "overlap poorly" : "do not overlap", overlap, advised_overlap,
        overlap >= least_overlap ? "" : ", so there is no free energy", windows.advise(window))));
  }
  return least;
}

}  // namespace

void WindowResults::write_table(const std::string& name, const std::vector<Column>& columns,
                                const std::vector<std::vector<double>>& rows) const {
  if (folder.empty()) return;
  std::vector<std::string> headings(columns.size());
  std::ranges::transform(columns, headings.begin(), &Column::heading);
  std::string text = CsvTable::header(headings);
  for (const std::vector<double>& row : rows) text += CsvTable::line({}, row);
  replace_text(folder / name, text);
}

std::string conclude_windows(const Windows& windows, const StageSamples& samples, double kt,
                             const UnitSystem& units, const std::filesystem::path& folder,
                             Report& summary, driver::Console& console) {
  std::string headline = "no free energy; the warnings say why";
  const auto [shortest, longest] =
      std::ranges::minmax_element(samples.times, {}, &std::vector<double>::size);
  if (shortest->size() < fewest_samples) {
    console.warn(windows.every->located(fmt::format(
        "window {} has {} samples of the last sampled stage, and a free energy needs {} or more",
        shortest - samples.times.begin(), shortest->size(), fewest_samples)));
    return headline;
  }

  const bool have_exchanged = samples.have_exchanged();
  const WindowAnalysis analysis(samples.series, have_exchanged);
  const WindowResults results{
      samples.series, analysis, *longest, kt * units.scale(Quantity::energy),
      folder,         console,  headline};
  const std::string energy_unit(units.unit(Quantity::energy));
  const double overlap = judge_overlaps(windows, results);
  const std::size_t used = std::ranges::min(analysis.mbar().counts());
  Report& figures = summary["windows"];
  figures["count"] = windows.size();
  figures["samples"] = shortest->size();
  figures["samples_used"] = used;
  figures["least_overlap"] = overlap;
  if (have_exchanged) figures["round_trips"] = samples.round_trips();
  write_overlaps(results);
  write_windows(windows, results, energy_unit, overlap >= least_overlap);
  if (!(overlap >= least_overlap)) return headline;

  const bool halves_agree = follow_convergence(results, have_exchanged, energy_unit);
  if (used < advised_samples) {
    console.warn(windows.keys->located(fmt::format(
        "a window has only {} samples in equilibrium, so the errors are rough; run for longer",
        used)));
  } else if (!halves_agree) {
    console.warn(windows.keys->located(
        "the two halves of the samples give free energies that differ by more than four standard "
        "errors, so the result has not converged; run for longer"));
  }
  headline.clear();
  windows.conclude(results, summary);
  return headline;
}

Report describe_estimate(Estimate estimate, double factor) {
  Report report;
  report["value"] = estimate.value * factor;
  report["error"] = estimate.error * factor;
  return report;
}

std::string show_estimate(Estimate estimate, std::string_view unit) {
  // Two digits of the error.
  const int decimals = std::clamp(
      1 - static_cast<int>(std::floor(std::log10(std::max(estimate.error, 1e-9)))), 0, 6);
  return fmt::format("{0:.{2}f} ± {1:.{2}f}{3}{4}", estimate.value, estimate.error, decimals,
                     unit.empty() ? "" : " ", unit);
}

}  // namespace roil::mdsim
