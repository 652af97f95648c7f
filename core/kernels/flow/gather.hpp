#pragma once

// Collects values at cells of the whole grid on the first rank. Each rank calls `read` for those
// that it owns, as cells of its slab's grid.

#include <algorithm>

#include "roil/device/launch.hpp"
#include "roil/device/rounding.hpp"
#include "roil/flow/halo.hpp"

namespace roil::flow {

template <class Read>
auto gather(const Halo& halo, const fluid::Region& region, Read read) {
  const fluid::Slab& slab = halo.slab();
  if (slab.is_global()) return read(region);
  const int axis = slab.axis();
  fluid::Region local = region;
  local.first -= slab.origin;
  const auto layers_before = [&](int layer) {
    return std::min(ceil_div(std::max(layer - local.first[axis], 0), local.stride[axis]),
                    region.count[axis]);
  };
  const int skipped = layers_before(slab.first);
  local.count[axis] = layers_before(slab.end) - skipped;
  local.first[axis] += skipped * local.stride[axis];
  decltype(read(local)) values(region.size());
  std::ranges::copy(read(local), values.begin() + skipped * (region.size() / region.count[axis]));
  return halo.ranks().merged(std::move(values));
}

template <class Read>
auto gather(const Halo& halo, const std::vector<Vec3<int>>& cells, Read read) {
  const fluid::Slab& slab = halo.slab();
  if (slab.is_global()) return read(cells);
  std::vector<Vec3<int>> local;
  for (const Vec3<int> cell : cells) {
    if (slab.owns(cell - slab.origin)) local.push_back(cell - slab.origin);
  }
  const auto found = read(local);
  decltype(read(local)) values(cells.size());
  for (std::size_t k = 0, next = 0; k < cells.size(); ++k) {
    if (slab.owns(cells[k] - slab.origin)) values[k] = found[next++];
  }
  return halo.ranks().merged(std::move(values));
}

}  // namespace roil::flow
