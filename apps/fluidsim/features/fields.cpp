#include <algorithm>

#include "roil/fluidsim/features/list.hpp"
#include "roil/fluidsim/output/output_request.hpp"
#include "roil/fluidsim/output/variables.hpp"

namespace roil::fluidsim {
namespace {

constexpr std::int64_t cells_in_a_piece = 1 << 19;

fluid::Region choose_cells(const Domain& domain, const deck::Value& keys) {
  // It keeps rounding from deciding about a centre on a region's edge, or a slice between layers.
  constexpr double slack = 1e-6;
  const fluid::Bounds part = domain.region(keys);
  const deck::Value &stride = keys["stride"], *slice = keys.find("slice");
  if (stride.children.size() > 1) domain.check_length(stride);
  if (slice && slice->children.empty()) slice->fail("needs a plane, such as '{y: ...}'");
  if (slice && domain.grid.flat && slice->find("z")) (*slice)["z"].fail("a flat flow has no z");
  fluid::Region region{.count = {1, 1, 1}};
  for (int axis = 0; axis < domain.dimensions(); ++axis) {
    if (const deck::Value* plane = slice ? slice->find(axis_names[axis]) : nullptr) {
      const auto layer = static_cast<int>(domain.coordinate(*plane, axis) + slack);
      region.first[axis] = std::min(layer, domain.grid.cells[axis] - 1);
      continue;
    }
    const auto first = static_cast<int>(std::ceil(part.min[axis] - 0.5 - slack));
    const auto last = static_cast<int>(std::floor(part.max[axis] - 0.5 + slack));
    if (last < first) keys["region"].fail("holds no cell's centre; widen it, or give a 'slice'");
    region.first[axis] = first;
    region.stride[axis] = static_cast<int>(stride.item(axis).integer);
    region.count[axis] = (last - first) / region.stride[axis] + 1;
  }
  return region;
}

/// Each of its cells is centred on the cell of the grid that it shows.
frames::Image image_of(const Domain& domain, const fluid::Region& region) {
  const Vec3d stride = region.stride.as<double>();
  return {region.count, domain.from_lattice(fluid::Grid::centre(region.first) - stride / 2),
          domain.edges_of(stride)};
}

/// Whole layers from cell number `first` on or, where one layer is too much, whole rows.
fluid::Region piece_of(fluid::Region region, std::int64_t first) {
  const Vec3<int> count = region.count, at = fluid::Grid{count}.cell(first);
  const std::int64_t rows = std::max<std::int64_t>(1, cells_in_a_piece / count.x);
  region.first = region.cell(first);
  region.count.y = static_cast<int>(std::min<std::int64_t>(rows, count.y - at.y));
  region.count.z = static_cast<int>(std::clamp<std::int64_t>(rows / count.y, 1, count.z - at.z));
  return region;
}

}  // namespace

OutputRequest request_fields(const std::string& stem, const deck::Value& keys, Setup& setup) {
  const fluid::Region region = choose_cells(setup.domain, keys);
  const std::vector<Variable> variables = choose_variables(setup, keys);
  frames::Contents contents{.geometry = image_of(setup.domain, region)};
  for (const Variable& variable : variables) {
    contents.arrays.push_back({variable.name, variable.components});
  }
  return request_dataset(stem, keys, std::move(contents),
                         [&setup, region, variables](flow::Readout& engine, std::int64_t first) {
                           return read_variables<float>(setup, engine, variables,
                                                        piece_of(region, first));
                         });
}

}  // namespace roil::fluidsim
