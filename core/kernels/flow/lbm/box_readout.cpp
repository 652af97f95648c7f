#include "roil/flow/lbm/box_readout.hpp"

namespace roil::lbm {
namespace {

void add_weighted(double& sum, double value, double weight) { sum += value * weight; }

void add_weighted(flow::CellValues& sum, const flow::CellValues& value, double weight) {
  sum.velocity += value.velocity * weight;
  sum.pressure += value.pressure * weight;
  for (int axis = 0; axis < 3; ++axis) sum.gradient[axis] += value.gradient[axis] * weight;
  sum.mean_velocity += value.mean_velocity * weight;
  sum.mean_pressure += value.mean_pressure * weight;
}

/// With the gradients in the units of the domain's grid.
template <class Cells>
std::vector<flow::CellValues> read_block(Block& block, const Cells& cells) {
  std::vector<flow::CellValues> values = block.read(cells);
  const double scale = block.settings().nesting.box.scale();
  if (scale == 1) return values;
  for (flow::CellValues& cell : values) {
    for (Vec3d& derivative : cell.gradient) derivative *= scale;
  }
  return values;
}

}  // namespace

BoxReadout::BoxReadout(Hierarchy& hierarchy, int box, flow::Readout& whole)
    : hierarchy_(hierarchy), box_(box), whole_(whole) {}

template <class Value, class CellAt, class ReadIn>
void BoxReadout::fill_covered(std::vector<Value>& values, CellAt cell_at, ReadIn read_in) const {
  const std::vector<fluid::LevelBox>& boxes = hierarchy_.boxes();
  if (covered_parts(boxes, box_).empty()) return;
  const auto flag_of = [&](int box, Vec3<int> cell) {
    return hierarchy_.blocks()[box].settings().placement.solid[boxes[box].grid.index(cell)];
  };

  // By box: the cells to read, and the value that each is for.
  std::vector<std::vector<Vec3<int>>> sources(boxes.size());
  std::vector<std::vector<std::size_t>> targets(boxes.size());
  std::vector<std::uint8_t> counts(values.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (flag_of(box_, cell_at(k)) != covered_flag) continue;
    const Vec3d centre = boxes[box_].to_domain(Grid::centre(cell_at(k)));
    for (int corner = 0; corner < 1 << boxes[box_].grid.dimensions(); ++corner) {
      const Vec3d side{(corner & 1) - 0.5, (corner >> 1 & 1) - 0.5, (corner >> 2) - 0.5};
      const Vec3d point = centre + side / boxes.back().scale();
      const int box = finest_box_at(boxes, point);
      Vec3<int> cell = boxes[box].from_domain()(point).template as<int>();
      if (boxes[box].grid.flat) cell.z = 0;
      if (flag_of(box, cell) != 0) continue;
      sources[box].push_back(cell);
      targets[box].push_back(k);
      ++counts[k];
    }
  }
  for (std::size_t box = 0; box < boxes.size(); ++box) {
    if (sources[box].empty()) continue;
    const std::vector<Value> found = read_in(hierarchy_.blocks()[box], sources[box]);
    for (std::size_t k = 0; k < found.size(); ++k)
      add_weighted(values[targets[box][k]], found[k], 1.0 / counts[targets[box][k]]);
  }
}

template <class Cells, class CellAt>
std::vector<flow::CellValues> BoxReadout::read_flow(const Cells& cells, CellAt cell_at) {
  std::vector<flow::CellValues> values = read_block(hierarchy_.blocks()[box_], cells);
  fill_covered(values, cell_at, read_block<std::vector<Vec3<int>>>);
  return values;
}

std::vector<flow::CellValues> BoxReadout::read(const fluid::Region& region) {
  return read_flow(region, [&](std::int64_t k) { return region.cell(k); });
}

std::vector<flow::CellValues> BoxReadout::read(const std::vector<Vec3<int>>& cells) {
  return read_flow(cells, [&](std::int64_t k) { return cells[k]; });
}

std::vector<double> BoxReadout::read_scalar(int scalar, const fluid::Region& region) {
  std::vector<Vec3<int>> cells(region.size());
  for (std::int64_t k = 0; k < region.size(); ++k) cells[k] = region.cell(k);
  return read_scalar(scalar, cells);
}

std::vector<double> BoxReadout::read_scalar(int scalar, const std::vector<Vec3<int>>& cells) {
  const auto read_in = [&](Block& block, const std::vector<Vec3<int>>& list) {
    return block.read_scalar(scalar, list);
  };
  std::vector<double> values = read_in(hierarchy_.blocks()[box_], cells);
  fill_covered(
      values, [&](std::int64_t k) { return cells[k]; }, read_in);
  return values;
}

}  // namespace roil::lbm
