// Reads the files of `pair_style table`.

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "roil/io/formats/lammps/potentials/file_units.hpp"
#include "roil/io/formats/lammps/potentials/potentials.hpp"
#include "roil/io/formats/lammps/unit_scales.hpp"
#include "roil/io/text/records.hpp"

namespace roil::lammps {
namespace {

using Column = std::vector<double>;

/// The second derivatives of the cubic spline through `y` that has these slopes at its ends.
Column spline_curvatures(const Column& x, const Column& y, double first_slope, double last_slope) {
  const std::size_t n = x.size();
  const auto width = [&](std::size_t i) { return i > 0 && i < n ? x[i] - x[i - 1] : 0; };
  const auto slope = [&](std::size_t i) {
    return i == 0 ? first_slope : i == n ? last_slope : (y[i] - y[i - 1]) / width(i);
  };
  // A tridiagonal system, solved by elimination.
  Column diagonal(n), result(n);
  for (std::size_t i = 0; i < n; ++i) {
    diagonal[i] = 2 * (width(i) + width(i + 1));
    result[i] = 6 * (slope(i + 1) - slope(i));
    if (i == 0) continue;
    const double factor = width(i) / diagonal[i - 1];
    diagonal[i] -= factor * width(i);
    result[i] -= factor * result[i - 1];
  }
  for (std::size_t i = n; i-- > 0;) {
    result[i] = (result[i] - (i + 1 < n ? width(i + 1) * result[i + 1] : 0)) / diagonal[i];
  }
  return result;
}

double evaluate_spline(const Column& x, const Column& y, const Column& curvature, double at) {
  const std::size_t high = std::upper_bound(x.begin() + 1, x.end() - 1, at) - x.begin();
  const std::size_t low = high - 1;
  const double width = x[high] - x[low], t = (at - x[low]) / width;
  return y[low] + t * (y[high] - y[low]) -
         t * (1 - t) * ((2 - t) * curvature[low] + (1 + t) * curvature[high]) * width * width / 6;
}

/// One section, in the file's units.
struct TableSection {
  TableSection(TextFile& file, const Record& heading) : location(heading), keyword(heading[0]) {
    const Record settings = file.record("the size of its table");
    if (settings[0] != "N") settings.fail("expected 'N' and the number of rows");
    const std::size_t rows = settings.count(1);
    if (rows < 2) settings.fail("a table needs at least two rows");
    while (distances.size() < rows) {
      const Record row = file.record(fmt::format("row {} of '{}'", distances.size() + 1, keyword));
      if (row.size() < 4) {
        row.fail(
            fmt::format("'{}' needs {} rows of index, distance, energy and force", keyword, rows));
      }
      distances.push_back(row.real(1));
      energies.push_back(row.real(2));
      forces.push_back(row.real(3));
    }
    for (std::size_t k = 2; k < settings.size(); k += 3) apply_option(settings, k);
    if (std::adjacent_find(distances.begin(), distances.end(), std::greater_equal()) !=
        distances.end()) {
      settings.fail("the distances must rise from row to row");
    }
  }

  void apply_option(const Record& settings, std::size_t k) {
    const std::string_view option = settings[k];
    if (option != "R" && option != "RSQ" && option != "FPRIME") {
      settings.fail(fmt::format("Roil reads R, RSQ and FPRIME, but not '{}'", printable(option)));
    }
    const double first = settings.real(k + 1), last = settings.real(k + 2);
    if (option == "FPRIME") force_slopes = {first, last};
    for (std::size_t i = 0; option != "FPRIME" && i < distances.size(); ++i) {
      const double t = static_cast<double>(i) / static_cast<double>(distances.size() - 1);
      distances[i] = option == "R" ? std::lerp(first, last, t)
                                   : std::sqrt(std::lerp(first * first, last * last, t));
    }
  }

  /// LAMMPS moves atoms by the forces alone, so tables with dummy energies exist. This compares the
  /// drop in energy with the work of the force, over stretches long enough to outweigh rounding,
  /// and lets the majority of stretches decide.
  bool forces_match_energies() const {
    const std::size_t last = distances.size() - 1, stretch = std::max<std::size_t>(last / 20, 1);
    int balance = 0;
    for (std::size_t from = 0; from + stretch <= last; from += stretch) {
      double work = 0, uncertainty = 0;
      for (std::size_t i = from; i < from + stretch; ++i) {
        const double width = distances[i + 1] - distances[i];
        work += (forces[i] + forces[i + 1]) / 2 * width;
        uncertainty += std::abs(forces[i + 1] - forces[i]) / 2 * width;
      }
      const double fall = energies[from] - energies[from + stretch];
      if (fall != 0 || work != 0)
        balance += std::abs(fall - work) <= uncertainty + 0.1 * std::abs(work) ? 1 : -1;
    }
    return balance >= 0;
  }

  TextLocation location;
  std::string keyword;
  Column distances, energies, forces;
  std::optional<std::array<double, 2>> force_slopes;
};

TableSection find_table(TextFile& file, const std::string& keyword) {
  std::vector<TableSection> tables;
  std::string names;
  while (const auto heading = file.next_record()) {
    if (looks_numeric((*heading)[0]) && heading->size() >= 4 && !tables.empty()) {
      heading->fail(fmt::format("'{}' has more rows than its 'N' says", tables.back().keyword));
    }
    tables.emplace_back(file, *heading);
    names += ' ' + tables.back().keyword;
  }
  if (tables.empty()) file.fail_for_end("its first table");
  for (const TableSection& table : tables) {
    if (table.keyword == keyword || (keyword.empty() && tables.size() == 1)) return table;
  }
  file.location().fail(keyword.empty()
                           ? "a keyword must choose among the tables" + names
                           : fmt::format("there is no table '{}', only{}", keyword, names));
}

Column scaled_column(Column values, double factor) {
  for (double& value : values) value *= factor;
  return values;
}

}  // namespace

PairTable::PairTable(const std::filesystem::path& path, const std::string& keyword,
                     const UnitSystem& units) {
  TextFile file(path);
  const UnitScales scales = tagged_scales(file, units);
  const TableSection table = find_table(file, keyword);
  if (!table.forces_match_energies()) {
    table.location.fail(
        "the forces of this table are not minus the slope of its energies, and Roil needs both to "
        "agree");
  }
  distances_ = scaled_column(table.distances, scales.length);
  energies_ = scaled_column(table.energies, scales.energy);
  forces_ = scaled_column(table.forces, scales.energy / scales.length);

  const auto force_slope = [&](int end) {
    if (table.force_slopes) {
      return (*table.force_slopes)[end] * scales.energy / std::pow(scales.length, 2);
    }
    const std::size_t i = end == 0 ? 1 : forces_.size() - 1;
    return (forces_[i] - forces_[i - 1]) / (distances_[i] - distances_[i - 1]);
  };
  energy_curvatures_ = spline_curvatures(distances_, energies_, -forces_.front(), -forces_.back());
  force_curvatures_ = spline_curvatures(distances_, forces_, force_slope(0), force_slope(1));
}

double PairTable::energy(double distance) const {
  if (distance > last_distance()) return 0;
  if (distance < first_distance()) return energies_[0] + forces_[0] * (first_distance() - distance);
  return evaluate_spline(distances_, energies_, energy_curvatures_, distance);
}

double PairTable::force(double distance) const {
  if (distance > last_distance()) return 0;
  return evaluate_spline(distances_, forces_, force_curvatures_,
                         std::max(distance, first_distance()));
}

}  // namespace roil::lammps
