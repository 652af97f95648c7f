#include "roil/model/geometry/levels.hpp"

#include <algorithm>
#include <cmath>

namespace roil::fluid {
namespace {

/// The cells from `low` up to `high`, of the level below that of the box which they become.
struct ParentCells {
  Vec3<int> low{}, high{1, 1, 1};

  bool is_near(const ParentCells& other) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (std::max(low[axis] - other.high[axis], other.low[axis] - high[axis]) >= min_level_gap)
        return false;
    }
    return true;
  }
};

ParentCells parent_cells_for(const Grid& domain, const LevelRequest& request, Vec3<bool> spanned) {
  // Rounding must not add a layer to a box whose faces lie on those of cells.
  constexpr double slack = 1e-6;
  const int scale = 1 << (request.level - 1);
  ParentCells cells;
  for (int axis = 0; axis < domain.dimensions(); ++axis) {
    const int end = domain.cells[axis] * scale;
    int &low = cells.low[axis], &high = cells.high[axis];
    low = static_cast<int>(std::clamp(request.bounds.min[axis] * scale + slack, 0.0, end - 1.0));
    high = static_cast<int>(
        std::ceil(std::clamp<double>(request.bounds.max[axis] * scale - slack, low + 1, end)));
    if (low < min_level_gap) low = 0;
    if (end - high < min_level_gap) high = end;
    if (spanned[axis] || (domain.periodic[axis] && (low == 0 || high == end))) low = 0, high = end;
  }
  return cells;
}

void add_joined(std::vector<ParentCells>& all, ParentCells added) {
  const auto is_near = [&](const ParentCells& other) { return added.is_near(other); };
  for (auto near = std::ranges::find_if(all, is_near); near != all.end();
       near = std::ranges::find_if(all, is_near)) {
    for (int axis = 0; axis < 3; ++axis) {
      added.low[axis] = std::min(added.low[axis], near->low[axis]);
      added.high[axis] = std::max(added.high[axis], near->high[axis]);
    }
    all.erase(near);
  }
  all.push_back(added);
}

LevelBox box_of_cells(const Grid& domain, const ParentCells& cells, int level) {
  LevelBox box{.level = level, .grid = domain};
  for (int axis = 0; axis < domain.dimensions(); ++axis) {
    box.first[axis] = 2 * cells.low[axis];
    box.grid.cells[axis] = 2 * (cells.high[axis] - cells.low[axis]);
    box.grid.periodic[axis] = domain.periodic[axis] && cells.low[axis] == 0;
  }
  return box;
}

}  // namespace

Transform LevelBox::from_domain() const {
  Vec3d shift = -first.as<double>();
  if (grid.flat) shift.z = (1 - scale()) * 0.5;
  return Transform::scaling(scale()).then(Transform::translation(shift));
}

Vec3d LevelBox::to_domain(Vec3d point) const {
  const Vec3d scaled = (point + first.as<double>()) / scale();
  return {scaled.x, scaled.y, grid.flat ? point.z : scaled.z};
}

bool LevelBox::contains(Vec3d point) const {
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    const double along = point[axis] * scale() - first[axis];
    if (along < 0 || along > grid.cells[axis]) return false;
  }
  return true;
}

bool LevelBox::touches(const Grid& domain, int face) const {
  const int axis = face / 2;
  return face % 2 == 0 || axis == grid.dimensions()
             ? first[axis] == 0
             : first[axis] + grid.cells[axis] == domain.cells[axis] * scale();
}

Region LevelBox::within(const LevelBox& coarser) const {
  Region region{.first = {}, .count = {1, 1, 1}};
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    region.first[axis] = first[axis] / 2 - coarser.first[axis];
    region.count[axis] = grid.cells[axis] / 2;
  }
  return region;
}

std::vector<LevelBox> lay_levels(const Grid& domain, const std::vector<LevelRequest>& requests,
                                 Vec3<bool> spanned) {
  int finest = 0;
  for (const LevelRequest& request : requests) finest = std::max(finest, request.level);

  // Each box asks for one of the next coarser level around it.
  std::vector<LevelRequest> wanted = requests;
  std::vector<LevelBox> boxes = {{.grid = domain}};
  for (int level = finest; level > 0; --level) {
    std::vector<ParentCells> joined;
    for (const LevelRequest& request : wanted) {
      if (request.level == level) add_joined(joined, parent_cells_for(domain, request, spanned));
    }
    for (const ParentCells& cells : joined) {
      boxes.push_back(box_of_cells(domain, cells, level));
      const Vec3<int> margin{level_margin, level_margin, level_margin};
      const double scale = 1 << (level - 1);
      wanted.push_back(
          {{(cells.low - margin).as<double>() / scale, (cells.high + margin).as<double>() / scale},
           level - 1});
    }
  }

  std::ranges::stable_sort(boxes, {}, &LevelBox::level);
  for (LevelBox& box : boxes) {
    const Vec3d point = box.to_domain(Grid::centre({}));
    for (int other = 0; boxes[other].level < box.level; ++other) {
      if (boxes[other].contains(point)) box.parent = other;
    }
  }
  return boxes;
}

int finest_box_at(const std::vector<LevelBox>& boxes, Vec3d point) {
  int box = static_cast<int>(boxes.size()) - 1;
  while (box > 0 && !boxes[box].contains(point)) --box;
  return box;
}

std::vector<Region> covered_parts(const std::vector<LevelBox>& boxes, int box) {
  std::vector<Region> parts;
  for (const LevelBox& finer : boxes) {
    if (finer.parent == box) parts.push_back(finer.within(boxes[box]));
  }
  return parts;
}

std::int64_t uncovered_cells(const std::vector<LevelBox>& boxes, int box) {
  std::int64_t cells = boxes[box].grid.size();
  for (const Region& part : covered_parts(boxes, box)) cells -= part.size();
  return cells;
}

}  // namespace roil::fluid
