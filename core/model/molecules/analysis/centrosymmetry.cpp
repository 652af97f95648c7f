#include "roil/model/molecules/analysis/centrosymmetry.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "roil/model/molecules/cell_list.hpp"

namespace roil::analysis {
namespace {

constexpr double unit_sphere_volume = 4 * std::numbers::pi / 3;

/// `nearby` holds the atom itself and at least `count` others. `sums` is scratch space.
double centrosymmetry_of(std::vector<Neighbor>& nearby, int count, std::vector<double>& sums) {
  std::partial_sort(nearby.begin(), nearby.begin() + count + 1, nearby.end(),
                    [](const Neighbor& a, const Neighbor& b) {
                      return norm_squared(a.offset) < norm_squared(b.offset);
                    });
  sums.clear();
  for (int i = 1; i <= count; ++i) {
    for (int j = 1; j < i; ++j) sums.push_back(norm_squared(nearby[i].offset + nearby[j].offset));
  }
  std::partial_sort(sums.begin(), sums.begin() + count / 2, sums.end());
  return std::accumulate(sums.begin(), sums.begin() + count / 2, 0.0);
}

}  // namespace

std::vector<double> centrosymmetry(const Frame& frame, Periodic periodic,
                                   const std::vector<int>& atoms, int neighbors) {
  std::vector<int> all(frame.positions.size()), pending(atoms.size());
  std::iota(all.begin(), all.end(), 0);
  std::iota(pending.begin(), pending.end(), 0);
  std::vector<double> values(atoms.size()), sums;
  std::vector<Neighbor> nearby;
  // The first range suits the bulk. Wider ones serve the few atoms at surfaces and in voids.
  const double volume = frame.box.value_or(Box{}).volume();
  double range = 1.2 * std::cbrt((neighbors + 1) * volume / (unit_sphere_volume * all.size()));
  for (int attempt = 0; attempt < 4 && !pending.empty(); ++attempt, range *= 1.6) {
    const CellList cell_list(frame, periodic, all, range);
    std::erase_if(pending, [&](int index) {
      nearby.clear();
      cell_list.view().for_each_near(frame.positions[atoms[index]],
                                     [&](const Neighbor& neighbor) { nearby.push_back(neighbor); });
      if (std::ssize(nearby) <= neighbors) return false;
      values[index] = centrosymmetry_of(nearby, neighbors, sums);
      return true;
    });
  }
  return values;
}

}  // namespace roil::analysis
