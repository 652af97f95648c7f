#pragma once

// Values at cells of the whole grid, for the first rank. `read` gives those at cells of a slab's.

#include <algorithm>

#include "roil/device/launch.hpp"
#include "roil/device/rounding.hpp"
#include "roil/flow/halo.hpp"

namespace roil::flow {

template <class Read>
auto read_across(const Halo& halo, const fluid::Region& region, Read read) {
  const fluid::Slab& slab = halo.slab();
  if (slab.is_global()) return read(region);
  const int axis = slab.axis();
  fluid::Region own = region;
  own.first -= slab.origin;
  const auto layers_before = [&](int layer) {
    return std::min(ceil_div(std::max(layer - own.first[axis], 0), own.stride[axis]),
                    region.count[axis]);
  };
  const int skipped = layers_before(slab.first);
  own.count[axis] = layers_before(slab.end) - skipped;
  own.first[axis] += skipped * own.stride[axis];
  decltype(read(own)) values(region.size());
  std::ranges::copy(read(own), values.begin() + skipped * (region.size() / region.count[axis]));
  return halo.ranks().merged(std::move(values));
}

template <class Read>
auto read_across(const Halo& halo, const std::vector<Vec3<int>>& cells, Read read) {
  const fluid::Slab& slab = halo.slab();
  if (slab.is_global()) return read(cells);
  std::vector<Vec3<int>> own;
  for (const Vec3<int> cell : cells) {
    if (slab.owns(cell - slab.origin)) own.push_back(cell - slab.origin);
  }
  const auto found = read(own);
  decltype(read(own)) values(cells.size());
  for (std::size_t k = 0, next = 0; k < cells.size(); ++k) {
    if (slab.owns(cells[k] - slab.origin)) values[k] = found[next++];
  }
  return halo.ranks().merged(std::move(values));
}

}  // namespace roil::flow
