#include "roil/flow/lbm/setup/absorbing_layers.hpp"

#include <algorithm>

namespace roil::lbm {

std::vector<double> absorbing_layer_profiles(const Settings& settings, const fluid::Slab& slab) {
  // The relaxation time rises with the square of the depth into a layer, up to this at the outlet.
  constexpr double time_at_outlet = 0.65;
  const double rise = std::max(time_at_outlet - settings.relaxation_time(), 0.0);
  std::vector<double> added;
  for (int axis = 0; axis < 3; ++axis) {
    const int cells = settings.grid.cells[axis];
    const auto depth = [&](int side, double distance) {
      const Face& face = settings.faces[2 * axis + side];
      const bool absorbs = face.type == Face::Type::outlet && face.raises_viscosity;
      return absorbs && distance < face.absorbing_layer ? 1 - distance / face.absorbing_layer : 0;
    };
    for (int k = slab.origin[axis]; k < slab.origin[axis] + slab.grid.cells[axis]; ++k) {
      const double deepest = std::max(depth(0, k + 0.5), depth(1, cells - k - 0.5));
      added.push_back(rise * deepest * deepest);
    }
  }
  if (std::ranges::max(added) == 0) added.clear();
  return added;
}

}  // namespace roil::lbm
