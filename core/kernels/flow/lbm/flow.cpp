#include "roil/flow/lbm/fields/storage.hpp"
#include "roil/flow/lbm/flow_field.hpp"

namespace roil::lbm {

Footprint::Footprint(const Settings& settings, Storage storage)
    : lattice{settings.grid.flat                          ? 9
              : settings.collision == Collision::cumulant ? 27
                                                          : 19},
      values_per_cell(lattice.size),
      value_bytes(storage == Storage::half     ? 2
                  : storage == Storage::single ? 4
                                               : 8),
      buffers(settings.collision == Collision::regularized ? 2 : 1) {
  if (settings.collision == Collision::regularized) values_per_cell = settings.grid.flat ? 6 : 10;
}

std::unique_ptr<Flow> Flow::create(Stream& stream, flow::Halo& halo, const Settings& settings,
                                   Storage storage) {
  if (storage == Storage::half) return make_flow<Half>(stream, halo, settings);
  if (storage == Storage::single) return make_flow<float>(stream, halo, settings);
  return make_flow<double>(stream, halo, settings);
}

}  // namespace roil::lbm
