// `output.fields` and `output.views`: the flow on the grid, or on a part of it, for ParaView.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "roil/driver/deck/common_keys.hpp"
#include "roil/fluidsim/features/features.hpp"
#include "roil/fluidsim/output/variables.hpp"

namespace roil::fluidsim {
namespace {

std::vector<deck::Key> view_keys() {
  std::vector<deck::Key> planes;
  planes.reserve(axis_names.size());
  for (const char* axis : axis_names) planes.push_back(length_key(axis, "the plane").optional());
  return {
      driver::every_key(),
      write_key(),
      corners_key("region", "the part to write")
          .about("It takes the cells whose centres lie within.")
          .optional(),
      deck::record("slice", "one layer of cells", planes).about("Such as `{z: 0.2 m}`.").optional(),
      deck::list_of(deck::integer("stride", "write every nth cell").positive().at_most(1e6))
          .or_single()
          .by_default("1"),
      driver::format_key()};
}

deck::Key fields_key() {
  return deck::record("fields", "the flow on the grid", view_keys()).optional();
}

deck::Key views_key() {
  return deck::table_of(deck::record("views", "further parts of the flow", view_keys())
                            .about("Each goes to `views/NAME.vtkhdf`, at its own pace."))
      .optional();
}

/// A frame is read and written in pieces, so that one of any size needs bounded memory.
constexpr std::int64_t max_cells_per_piece = 1 << 19;

fluid::Region read_view_region(const Domain& domain, const deck::Value& keys) {
  // In cells. With this slack, rounding doesn't decide about a centre on a region's edge, or about
  // a slice between two layers.
  constexpr double slack = 1e-6;
  const fluid::Bounds part = domain.read_region(keys);
  const deck::Value &stride = keys["stride"], *slice = keys.find("slice");
  if (stride.children.size() > 1) domain.require_value_per_axis(stride);
  if (slice && slice->children.empty()) slice->fail("needs a plane, such as '{y: ...}'");
  if (slice && domain.grid.flat && slice->find("z")) (*slice)["z"].fail("a 2D flow has no z");
  fluid::Region region{.count = {1, 1, 1}};
  for (int axis = 0; axis < domain.dimensions(); ++axis) {
    if (const deck::Value* plane = slice ? slice->find(axis_names[axis]) : nullptr) {
      const auto layer = static_cast<int>(domain.read_coordinate(*plane, axis) + slack);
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

/// Each cell of the image is centred on the grid's cell whose values it shows.
frames::Image image_of(const Domain& domain, const fluid::Region& region) {
  const Vec3d stride = region.stride.as<double>();
  return {region.count, domain.from_lattice(fluid::Grid::centre(region.first) - stride / 2),
          domain.size_of(stride)};
}

/// The piece that starts at the region's cell number `first`: whole layers, or whole rows if one
/// layer is too large.
fluid::Region piece_of(fluid::Region region, std::int64_t first) {
  const Vec3<int> count = region.count, at = fluid::Grid{count}.cell(first);
  const std::int64_t rows = std::max<std::int64_t>(1, max_cells_per_piece / count.x);
  region.first = region.cell(first);
  region.count.y = static_cast<int>(std::min<std::int64_t>(rows, count.y - at.y));
  region.count.z = static_cast<int>(std::clamp<std::int64_t>(rows / count.y, 1, count.z - at.z));
  return region;
}

OutputRequest request_view(const std::string& stem, const deck::Value& keys, Setup& setup) {
  const fluid::Region region = read_view_region(setup.domain, keys);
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

void add_field_outputs(Setup& setup, OutputRequests& requests) {
  if (const deck::Value* fields = setup.deck["output"].find("fields"))
    requests.push_back(request_view("fields", *fields, setup));
  const deck::Value* views = setup.deck["output"].find("views");
  if (!views) return;
  for (const deck::Value& view : views->children) {
    require_plain_name(view, view.name);
    requests.push_back(request_view("views/" + view.name, view, setup));
  }
}

}  // namespace

Feature fields_feature() {
  return {.keys = {.output = {fields_key(), views_key()}}, .add_outputs = add_field_outputs};
}

}  // namespace roil::fluidsim
