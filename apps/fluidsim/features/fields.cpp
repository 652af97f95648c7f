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
      deck::list_of(deck::integer("stride", "write every nth cell")
                        .about("Of a refined grid, only the coarsest level is then written.")
                        .positive()
                        .at_most(1e6))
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

/// In cells. With this slack, rounding doesn't decide about a centre on a region's edge, or about a
/// slice between two layers.
constexpr double view_slack = 1e-6;

const deck::Value* find_plane(const deck::Value& keys, int axis) {
  const deck::Value* slice = keys.find("slice");
  return slice ? slice->find(axis_names[axis]) : nullptr;
}

/// The layer that holds a plane, among cells that are `scale` times finer than the domain's.
int read_layer(const Domain& domain, const deck::Value& plane, int axis, int scale) {
  const auto layer = static_cast<int>((domain.read_coordinate(plane, axis) + view_slack) * scale);
  return std::min(layer, domain.grid.cells[axis] * scale - 1);
}

fluid::Region read_view_region(const Domain& domain, const deck::Value& keys) {
  const fluid::Bounds part = domain.read_region(keys);
  const deck::Value &stride = keys["stride"], *slice = keys.find("slice");
  if (stride.children.size() > 1) domain.require_value_per_axis(stride);
  if (slice && slice->children.empty()) slice->fail("needs a plane, such as '{y: ...}'");
  if (slice && domain.grid.flat && slice->find("z")) (*slice)["z"].fail("a 2D flow has no z");
  fluid::Region region{.count = {1, 1, 1}};
  for (int axis = 0; axis < domain.dimensions(); ++axis) {
    if (const deck::Value* plane = find_plane(keys, axis)) {
      region.first[axis] = read_layer(domain, *plane, axis, 1);
      continue;
    }
    const auto first = static_cast<int>(std::ceil(part.min[axis] - 0.5 - view_slack));
    const auto last = static_cast<int>(std::floor(part.max[axis] - 0.5 + view_slack));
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

/// The cells of one box that a view shows.
struct ViewPart {
  int box;
  fluid::Region region;
};

/// The domain's cells in a view, and after them those of each finer box that lie within these. With
/// a stride, a view has only the domain's.
std::vector<ViewPart> read_view_parts(const Setup& setup, const deck::Value& keys) {
  const fluid::Region whole = read_view_region(setup.domain, keys);
  std::vector<ViewPart> parts = {{0, whole}};
  if (whole.stride != Vec3<int>{1, 1, 1}) return parts;
  const std::vector<fluid::LevelBox> boxes = setup.flow.boxes();
  for (int index = 1; index < std::ssize(boxes); ++index) {
    const fluid::LevelBox& box = boxes[index];
    fluid::Region region{.first = {}, .count = {1, 1, 1}};
    for (int axis = 0; axis < setup.domain.dimensions(); ++axis) {
      int first = whole.first[axis] * box.scale(), end = first + whole.count[axis] * box.scale();
      if (const deck::Value* plane = find_plane(keys, axis))
        first = read_layer(setup.domain, *plane, axis, box.scale()), end = first + 1;
      region.first[axis] = std::max(first - box.first[axis], 0);
      region.count[axis] =
          std::max(std::min(end - box.first[axis], box.grid.cells[axis]) - region.first[axis], 0);
    }
    if (region.size() > 0) parts.push_back({index, region});
  }
  return parts;
}

/// Cuts the rectangles or boxes that are left of `region` around `hole`.
void add_around_hole(fluid::Region region, const fluid::Region& hole,
                     std::vector<fluid::Region>& rest) {
  for (int axis = 0; axis < 3; ++axis) {
    const int end = region.first[axis] + region.count[axis];
    const int low = std::clamp(hole.first[axis], region.first[axis], end);
    const int high = std::clamp(hole.first[axis] + hole.count[axis], low, end);
    for (const auto& [from, to] : {std::pair{region.first[axis], low}, {high, end}}) {
      fluid::Region side = region;
      side.first[axis] = from, side.count[axis] = to - from;
      if (side.size() > 0) rest.push_back(side);
    }
    region.first[axis] = low, region.count[axis] = high - low;
  }
}

/// VTK hides a coarse cell only if finer ones fill it, which one layer of them doesn't. So a view
/// of a plane leaves the covered cells out.
std::vector<ViewPart> without_covered_cells(const Setup& setup,
                                            const std::vector<ViewPart>& parts) {
  std::vector<ViewPart> uncovered;
  for (const ViewPart& part : parts) {
    std::vector<fluid::Region> pieces = {part.region};
    for (const fluid::Region& hole : covered_parts(setup.flow.boxes(), part.box)) {
      for (const fluid::Region& piece : std::exchange(pieces, {}))
        add_around_hole(piece, hole, pieces);
    }
    for (const fluid::Region& piece : pieces) uncovered.push_back({part.box, piece});
  }
  return uncovered;
}

/// `whole` is the view's region of the domain's grid. The cells of a flat grid are cubes too, in
/// the layer that holds its middle.
frames::Levels levels_of(const Setup& setup, const fluid::Region& whole,
                         const std::vector<ViewPart>& parts) {
  const std::vector<fluid::LevelBox> boxes = setup.flow.boxes();
  const frames::Image coarsest = image_of(setup.domain, whole);
  frames::Levels nested{coarsest.corner};
  int level = -1;
  for (const ViewPart& part : parts) {
    const fluid::LevelBox& box = boxes[part.box];
    if (std::exchange(level, box.level) != box.level)
      nested.levels.push_back({coarsest.spacing / box.scale()});
    Vec3<int> first = box.first + part.region.first - whole.first * box.scale();
    if (box.grid.flat) first.z = box.scale() / 2;
    nested.levels.back().boxes.push_back({first, part.region.count});
  }
  return nested;
}

OutputRequest request_view(const std::string& stem, const deck::Value& keys, Setup& setup) {
  std::vector<ViewPart> parts = read_view_parts(setup, keys);
  const fluid::Region whole = parts[0].region;
  const std::vector<Variable> variables = choose_variables(setup, keys);
  frames::Contents contents{.geometry = image_of(setup.domain, whole)};
  if (parts.size() > 1) {
    if (driver::read_format(keys["format"]) != frames::Format::hdf5)
      keys["format"].fail(
          "can't hold the levels of a refined grid; use 'hdf5', or give a 'stride'");
    if (setup.domain.grid.flat || keys.find("slice")) parts = without_covered_cells(setup, parts);
    contents.geometry = levels_of(setup, whole, parts);
  }
  for (const Variable& variable : variables) {
    contents.arrays.push_back({variable.name, variable.components});
  }
  return request_dataset(stem, keys, std::move(contents),
                         [&setup, parts, variables](flow::Readout& engine, std::int64_t first) {
                           auto part = parts.begin();
                           for (; first >= part->region.size(); ++part)
                             first -= part->region.size();
                           return read_variables<float>(setup, engine, variables,
                                                        piece_of(part->region, first), part->box);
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
