#include "roil/model/geometry/voxelize/interior.hpp"

#include <bit>

#include "roil/model/geometry/mesh/edge_table.hpp"

namespace roil::fluid {
namespace {

/// A cell has a bit for each axis whose line finds it inside, and above those one for each axis
/// whose line doesn't close, and so has no say.
constexpr int abstention_shift = 3;

void cast_votes(const Shape& shape, const Window& window, int axis, unsigned bit,
                std::vector<std::uint8_t>& votes) {
  Lines lines{};
  lines.step[axis] = 1;
  const Grid cells = window.grid();
  const std::int64_t stride = cells.index(lines.step);
  const Span whole{window.begin[axis], window.end[axis]};
  const auto mark = [&](const Crossing& line, Span span, unsigned bits) {
    const std::int64_t start = cells.index(lines.cell(line.u, line.v, 0) - window.begin);
    for (int s = span.begin; s < span.end; ++s) votes[start + s * stride] |= bits;
  };
  for (const Crossings& side : find_crossings(shape, lines, window)) {
    for_each_line(side, [&](std::span<const Crossing> line, bool closes) {
      if (!closes) mark(line[0], whole, bit << abstention_shift);
      for (std::size_t k = 0; closes && k < line.size(); k += 2) {
        mark(line[k], whole.between(line[k].s, line[k + 1].s), bit);
      }
    });
  }
}

/// The middle of each open edge.
std::vector<Vec3d> rim_points(const Shape& shape) {
  std::vector<Vec3d> points;
  if (const auto* mesh = std::get_if<Mesh>(&shape)) {
    for (const Side& side : Edges(*mesh).open()) {
      points.push_back((mesh->points[side.from] + mesh->points[side.to]) / 2);
    }
  }
  return points;
}

/// An axis has no vote if the mesh is open only at the domain's faces across it, as a house with no
/// floor is, or a pipe with no ends.
std::vector<int> voting_axes(const Grid& grid, const std::vector<Vec3d>& rim) {
  std::vector<int> axes;
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    const auto within = [&](Vec3d p) { return p[axis] > 0.5 && p[axis] < grid.cells[axis] - 0.5; };
    if (std::any_of(rim.begin(), rim.end(), within)) axes.push_back(axis);
  }
  if (axes.empty()) axes.push_back(0);
  return axes;
}

}  // namespace

Interior find_interior(const Grid& grid, const Shape& shape, const Window& window) {
  const Grid cells = window.grid();
  Interior result{std::vector<std::uint8_t>(cells.size())};
  std::vector<std::uint8_t>& votes = result.inside;
  const std::vector<Vec3d> rim = rim_points(shape);
  const std::vector<int> axes = voting_axes(grid, rim);
  for (const int axis : axes) {
    cast_votes(shape, window, axis, rim.empty() ? 1U : 1U << axis, votes);
  }
  if (rim.empty()) return result;

  std::int64_t sure = 0, doubtful = 0;
  Vec3d doubtful_sum{};
  for (std::int64_t index = 0; index < cells.size(); ++index) {
    const unsigned ayes = votes[index] % (1U << abstention_shift);
    if (ayes == 0) {
      votes[index] = 0;
      continue;
    }
    const int inside = std::popcount(ayes);
    const int outside = std::ssize(axes) - std::popcount(ayes | (votes[index] >> abstention_shift));
    votes[index] = inside >= outside;
    if (inside == std::ssize(axes)) {
      ++sure;
    } else {
      ++doubtful;
      doubtful_sum += Grid::centre(window.begin + cells.cell(index));
    }
  }
  if (3 * doubtful < sure) return result;
  const Vec3d middle = doubtful > 0 ? doubtful_sum / doubtful : bounds(rim).centre();
  result.opening = *std::min_element(rim.begin(), rim.end(), [&](Vec3d a, Vec3d b) {
    return norm_squared(a - middle) < norm_squared(b - middle);
  });
  return result;
}

}  // namespace roil::fluid
