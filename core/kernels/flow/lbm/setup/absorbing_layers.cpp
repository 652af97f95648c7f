#include "roil/flow/lbm/setup/absorbing_layers.hpp"

#include <algorithm>

namespace roil::lbm {

std::vector<double> absorbing_layer_profiles(const Settings& settings, const fluid::Slab& slab) {
  // The relaxation time rises with the square of the depth into a layer, up to this at the outlet.
  constexpr double time_at_outlet = 0.65;
  // A finer block has the same viscosity there as the domain's grid would.
  const Settings& whole = settings.whole();
  const fluid::LevelBox& box = settings.nesting.box;
  const double rise = std::max(time_at_outlet - whole.relaxation_time(), 0.0) * box.scale();
  std::vector<double> added;
  for (int axis = 0; axis < 3; ++axis) {
    const int cells = whole.grid.cells[axis];
    const auto depth = [&](int side, double distance) {
      const Face& face = whole.faces[2 * axis + side];
      const bool absorbs = face.type == Face::Type::outlet && face.raises_viscosity;
      return absorbs && distance < face.absorbing_layer ? 1 - distance / face.absorbing_layer : 0;
    };
    for (int k = slab.origin[axis]; k < slab.origin[axis] + slab.grid.cells[axis]; ++k) {
      const double centre = (box.first[axis] + k + 0.5) / box.scale();
      const double deepest = std::max(depth(0, centre), depth(1, cells - centre));
      added.push_back(rise * deepest * deepest);
    }
  }
  if (std::ranges::max(added) == 0) added.clear();
  return added;
}

}  // namespace roil::lbm
