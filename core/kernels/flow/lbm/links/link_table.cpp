#include "roil/flow/lbm/links/link_table.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

namespace roil::lbm {
namespace {

/// Halfway bounce-back, until it is told otherwise.
Link plain_link(Vec3<int> cell, Vec3<int> step, int owner) {
  const auto number = static_cast<std::uint8_t>(number_of(step));
  return {cell.as<std::uint16_t>(),          number, number_of({}), number, false,
          static_cast<std::uint16_t>(owner), 0};
}

void mix_in(Link& link, double share, Vec3<int> to_other, Vec3<int> other_step) {
  link.other_share = static_cast<float>(share);
  link.to_other = number_of(to_other);
  link.other_step = number_of(other_step);
}

auto place_of(const Link& link) {
  return std::tuple(link.cell.z, link.cell.y, link.cell.x, link.step);
}
bool precedes(const Link& a, const Link& b) { return place_of(a) < place_of(b); }

}  // namespace

Links::Links(const Settings& settings, const fluid::Slab& slab, Lattice lattice, bool padded)
    : settings_(settings), slab_(slab), lattice_(lattice) {
  add_body_links();
  const Grid& grid = settings.grid;
  const auto at_face = [&](int k, int axis) {
    return axis < grid.dimensions() && !grid.periodic[axis] &&
           (k == 0 || k == grid.cells[axis] - 1);
  };
  for (int z = 0; z < grid.cells.z; ++z) {
    for (int y = 0; y < grid.cells.y; ++y) {
      if (!slab.owns(Vec3<int>{0, y, z} - slab.origin)) continue;
      const int stride = at_face(y, 1) || at_face(z, 2) ? 1 : std::max(grid.cells.x - 1, 1);
      for (int x = 0; x < grid.cells.x; x += stride) add_face_links({x, y, z}, padded);
    }
  }
  for (Link& link : links) link.cell = (link.cell.as<int>() - slab.origin).as<std::uint16_t>();
  sort();
  find_kinds();
}

bool Links::is_fluid(Vec3<int> cell) const {
  const Grid& grid = settings_.grid;
  cell = grid.wrap(cell);
  return grid.contains(cell) && settings_.placement.solid[grid.index(cell)] == 0;
}

/// Linear interpolation, after Bouzidi, Firdaouss and Lallemand, Phys. Fluids 13, 3452.
void Links::add_body_links() {
  std::vector<Link> cut;
  for (const fluid::CutLink& link : settings_.placement.links) {
    if (slab_.owns(link.cell - slab_.origin))
      cut.push_back(plain_link(link.cell, link.step.as<int>(), 0));
  }
  std::sort(cut.begin(), cut.end(), precedes);

  for (const auto& [cell, short_step, body, fraction] : settings_.placement.links) {
    const Vec3<int> step = short_step.as<int>();
    if (!lattice_.has(step) || !slab_.owns(cell - slab_.origin)) continue;
    Link link = plain_link(cell, step, Link::first_body + body);
    double share = 1;
    if (fraction >= 0.5) {
      share = 0.5 / fraction;
      mix_in(link, 1 - share, {}, -step);
    } else if (is_fluid(cell - step) &&
               !std::binary_search(cut.begin(), cut.end(), plain_link(cell, -step, 0), precedes)) {
      mix_in(link, 1 - 2 * fraction, -step, step);
    }
    drive(link, fraction, share, {&settings_.bodies[body].motion});
    links.push_back(link);
  }
}

void Links::add_face_links(Vec3<int> cell, bool padded) {
  if (!is_fluid(cell)) return;
  const Grid& grid = settings_.grid;
  std::vector<int> faces;
  for (int number = 0; number < step_count; ++number) {
    const Vec3<int> step = step_of(number), target = cell + step;
    if (!lattice_.has(step)) continue;
    const auto leaves = [&](int axis) {
      return target[axis] < 0 || target[axis] >= grid.cells[axis];
    };
    faces.clear();
    for (int axis = 0; axis < 3; ++axis) {
      if (leaves(axis) && !grid.periodic[axis]) faces.push_back(2 * axis + (step[axis] > 0));
    }
    if (!faces.empty()) {
      add_face_link(cell, step, faces);
    } else if (padded && leaves(0)) {
      mix_in(links.emplace_back(plain_link(cell, step, Link::seam)), 1, step, -step);
    }
  }
}

/// Where faces meet, an inlet prevails, which keeps its flux whole. Walls come next. Their edge
/// has their mean velocity along it, and none through either: any would act as a leak there.
void Links::add_face_link(Vec3<int> cell, Vec3<int> step, const std::vector<int>& faces) {
  using Type = Face::Type;
  const auto first_of = [&](Type type) {
    const auto found = std::find_if(faces.begin(), faces.end(),
                                    [&](int face) { return settings_.faces[face].type == type; });
    return found == faces.end() ? -1 : *found;
  };
  Link& link = links.emplace_back(plain_link(cell, step, faces.front()));
  if (const int inlet = first_of(Type::inlet); inlet >= 0) {
    link.owner = inlet;
    return drive(link, 0.5, 1, {&settings_.faces[inlet].motion});
  }
  if (first_of(Type::wall) >= 0) {
    std::array<const Motion*, 3> motions{};
    Vec3d kept = {1, 1, 1};
    int walls = 0;
    for (const int face : faces) {
      const Face& met = settings_.faces[face];
      if (met.type == Type::wall) motions[walls++] = &met.motion;
      if (!met.is_open()) kept[face / 2] = 0;
    }
    drive(link, 0.5, 1.0 / walls, motions);
    if (link.drive == Link::still) return;
    for (int axis = 0; axis < 3; ++axis) drives_.back().factor[axis] *= kept[axis];
    return;
  }

  // The cell beyond a slip face is the mirror image of the one before it. Beyond an outlet, it is a
  // copy with another pressure.
  Vec3<int> to_other = step, other_step = -step;
  for (const int face : faces) {
    to_other[face / 2] = 0;
    if (settings_.faces[face].type == Type::slip) other_step[face / 2] *= -1;
  }
  if (!is_fluid(cell + to_other)) return;
  mix_in(link, 1, to_other, other_step);
  if (const int outlet = first_of(Type::outlet); outlet >= 0)
    link.is_outlet = true, link.owner = outlet;
}

void Links::drive(Link& link, double fraction, double share,
                  const std::array<const Motion*, 3>& motions) {
  const bool fades_in = settings_.initial_velocity && settings_.ramp_steps > 0;
  const auto moves = [](const Motion* one) { return one && one->velocity; };
  if (!fades_in && std::none_of(motions.begin(), motions.end(), moves)) return;
  const Vec3<int> step = step_of(link.step);
  link.drive = static_cast<int>(drives_.size());
  drives_.push_back({Grid::centre(link.cell.as<int>()) + step.as<double>() * fraction,
                     step.as<double>() * (-6 * share * lattice_.weight(step)), motions});
}

void Links::sort() {
  // A body's link comes first, and so displaces one across the seam.
  std::stable_sort(links.begin(), links.end(), precedes);
  const auto same = [](const Link& a, const Link& b) { return place_of(a) == place_of(b); };
  links.erase(std::unique(links.begin(), links.end(), same), links.end());
  for (int index = 0; index < static_cast<int>(links.size()); ++index) {
    const Link& link = links[index];
    if (edge_cells.empty() || edge_cells.back().cell != link.cell)
      edge_cells.push_back({link.cell, 0, index});
    edge_cells.back().steps |= 1U << link.step;
  }
  for (const EdgeCell& edge : edge_cells) {
    for (int axis = 0; axis < 3; ++axis) calm_gap(edge, axis);
  }
}

Stack Links::stack(int first, int end) {
  const auto first_from = [&](int layer) {
    return std::partition_point(edge_cells.begin(), edge_cells.end(), [&](const EdgeCell& edge) {
      return edge.cell[slab_.axis()] < layer;
    });
  };
  const auto is_lone = [&](const EdgeCell& edge) {
    const std::int64_t index = slab_.grid.index(edge.cell.as<int>());
    return (edge.cell.x == 0 || kinds[index - 1] != Kinds::edge) &&
           (edge.cell.x == slab_.grid.cells.x - 1 || kinds[index + 1] != Kinds::edge);
  };
  // Cells in a patch across x have most of their neighbours in common.
  const auto in_patches = [](const EdgeCell& edge) {
    return std::tuple(edge.cell.z / 8, edge.cell.x, edge.cell.y, edge.cell.z);
  };
  const auto lowest = first_from(first), above = first_from(end);
  const auto joined = std::stable_partition(lowest, above, is_lone);
  std::sort(lowest, joined,
            [&](const EdgeCell& a, const EdgeCell& b) { return in_patches(a) < in_patches(b); });
  return {first, end, static_cast<int>(lowest - edge_cells.begin()),
          static_cast<int>(above - lowest), static_cast<int>(joined - lowest)};
}

void Links::find_kinds() {
  const fluid::SolidCells& solid = settings_.placement.solid;
  if (links.empty() && solid.empty()) return;
  const Grid& grid = slab_.grid;
  kinds.resize(grid.size());
  for (std::int64_t row = 0; row < grid.size() && !solid.empty(); row += grid.cells.x) {
    const std::uint8_t* bodies = solid.row(slab_.global.index(slab_.to_global(grid.cell(row))));
    for (int x = 0; x < grid.cells.x; ++x)
      kinds[row + x] = bodies[x] > 0 ? bodies[x] - 1 + Kinds::solid : 0;
  }
  for (const EdgeCell& edge : edge_cells) kinds[grid.index(edge.cell.as<int>())] = Kinds::edge;
}

/// In a gap of one cell, momentum would bounce between the walls for ever, and grow at low
/// viscosity. The two populations that cross the gap are averaged, which keeps their mass.
void Links::calm_gap(const EdgeCell& edge, int axis) {
  const auto wall_towards = [&](int direction) -> Link* {
    Vec3<int> step{};
    step[axis] = direction;
    const std::uint32_t bit = 1U << number_of(step);
    if ((edge.steps & bit) == 0) return nullptr;
    Link& link = links[edge.first + std::popcount(edge.steps & (bit - 1))];
    const bool is_open = link.owner == Link::seam ||
                         (link.owner < Link::seam && settings_.faces[link.owner].is_open());
    return is_open ? nullptr : &link;
  };
  const std::array walls = {wall_towards(-1), wall_towards(1)};
  if (!walls[0] || !walls[1]) return;
  for (Link* link : walls) {
    if (link->drive != Link::still) drives_[link->drive].factor *= 0.5 / (1 - link->other_share);
    mix_in(*link, 0.5, {}, -step_of(link->step));
  }
}

std::vector<double> Links::drives(double step) const {
  std::vector<double> values(drives_.size());
#pragma omp parallel for if (drives_.size() > 1024)
  for (std::size_t k = 0; k < drives_.size(); ++k) {
    for (const Motion* motion : drives_[k].motions) {
      if (motion && motion->velocity)
        values[k] += dot(drives_[k].factor, motion->velocity(drives_[k].point, step));
    }
  }
  return values;
}

std::vector<double> Links::first_drives() const {
  std::vector<double> values(drives_.size());
  if (!settings_.initial_velocity || settings_.ramp_steps == 0) return values;
#pragma omp parallel for if (drives_.size() > 1024)
  for (std::size_t k = 0; k < drives_.size(); ++k) {
    const auto& [point, factor, motions] = drives_[k];
    const auto surfaces =
        static_cast<double>(motions.size() - std::ranges::count(motions, nullptr));
    values[k] = surfaces * dot(factor, settings_.initial_velocity(point, 0));
  }
  return values;
}

bool Links::drives_change() const {
  const auto changes = [](const auto& owner) { return owner.motion.changes; };
  return std::any_of(settings_.faces.begin(), settings_.faces.end(), changes) ||
         std::any_of(settings_.bodies.begin(), settings_.bodies.end(), changes);
}

}  // namespace roil::lbm
