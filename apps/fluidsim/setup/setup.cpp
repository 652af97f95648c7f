#include "roil/fluidsim/setup/setup.hpp"

#include <algorithm>

#include "roil/driver/time/clock.hpp"

namespace roil::fluidsim {

Interval Setup::read_interval(const deck::Value& value) const {
  if (value.interval_type == deck::IntervalType::steps) return {.steps = value.integer};
  if (spectral) return {.time = value.number};
  return {.steps = std::max<std::int64_t>(1, driver::nearest_steps(value.number, timestep))};
}

double Setup::run_length() const {
  double length = 0;
  for (const Stage& stage : stages) {
    if (stage.length.steps == 0) {
      length += stage.length.time / timestep;
      continue;
    }
    const double step = spectral ? stage.timestep.value_or(0) : 1;
    length += static_cast<double>(stage.length.steps) * step;
  }
  return length;
}

std::int64_t Setup::cell_count() const {
  const std::vector<fluid::LevelBox> boxes = flow.boxes();
  std::int64_t count = 0;
  for (int box = 0; box < std::ssize(boxes); ++box) count += uncovered_cells(boxes, box);
  return count;
}

std::int64_t Setup::updates_per_step() const {
  const std::vector<fluid::LevelBox> boxes = flow.boxes();
  std::int64_t count = 0;
  for (int box = 0; box < std::ssize(boxes); ++box)
    count += uncovered_cells(boxes, box) * boxes[box].scale();
  return count;
}

bool Setup::reaches_absorbing_layer(const fluid::Solid& solid, int face) const {
  const fluid::Bounds extent = bounds(solid.shape);
  const int axis = face / 2;
  const double gap = face % 2 ? domain.grid.cells[axis] - extent.max[axis] : extent.min[axis];
  return flow.faces[face].absorbing_layer > 0 && gap < flow.faces[face].absorbing_layer;
}

}  // namespace roil::fluidsim
