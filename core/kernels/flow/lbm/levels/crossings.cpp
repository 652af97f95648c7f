#include "roil/flow/lbm/levels/crossings.hpp"

#include <algorithm>
#include <array>

#include "roil/flow/lbm/boundaries/link.hpp"

namespace roil::lbm {
namespace {

Population population_at(Vec3<int> cell, Vec3<int> c) {
  return {cell.as<std::uint16_t>(), static_cast<std::uint8_t>(neighbor_index(c))};
}

/// The index of a link in a list that is in the order of its keys, or `Crossings::none`.
int find_coupled(const std::vector<CoupledLink>& links, Population wanted) {
  const auto found = std::ranges::lower_bound(links, wanted.key(), {}, &CoupledLink::key);
  return found != links.end() && found->key() == wanted.key()
             ? static_cast<int>(found - links.begin())
             : Crossings::none;
}

/// Calls `visit(cell)`, in the order of their indices, for the cells of `outer` that are not in
/// `inner`.
template <class Visit>
void each_cell_between(const fluid::Region& outer, const fluid::Region& inner, Visit visit) {
  for (int z = outer.first.z; z < outer.first.z + outer.count.z; ++z) {
    for (int y = outer.first.y; y < outer.first.y + outer.count.y; ++y) {
      for (int x = outer.first.x; x < outer.first.x + outer.count.x; ++x) {
        if (inner.contains({x, y, z})) {
          x += inner.count.x - 1;
        } else {
          visit(Vec3<int>{x, y, z});
        }
      }
    }
  }
}

/// One of the two blocks at an interface.
struct InterfaceSide {
  const Settings& whole;
  fluid::LevelBox box;
  const fluid::Voxelization& placement;

  /// A particle, in a cell of this block's level that is counted from the block's corner.
  struct Flight {
    Vec3<int> cell, c;
    /// The face of the domain that has stopped it, if any.
    int face = CoupledLink::no_wall;
  };

  /// After one step. Periodic faces wrap a particle around, and slip faces mirror it.
  Flight step(Flight flight) const {
    for (int axis = 0; axis < box.grid.dimensions(); ++axis) {
      const int end = whole.grid.cells[axis] * box.scale(), sign = flight.c[axis];
      const int reached = box.first[axis] + (flight.cell[axis] += sign);
      if (reached >= 0 && reached < end) continue;
      const int face = 2 * axis + (sign > 0);
      const Face::Type type = whole.faces[face].type;
      if (type == Face::Type::periodic) {
        flight.cell[axis] -= sign * end;
      } else if (type == Face::Type::slip) {
        flight.cell[axis] -= sign;
        flight.c[axis] = -sign;
      } else if (flight.face == CoupledLink::no_wall || type != Face::Type::outlet) {
        flight.face = face;
      }
    }
    return flight;
  }

  /// The patch of the body that fills a cell, or `no_wall`.
  int body_in(Vec3<int> cell) const {
    const int flag = placement.solid[box.grid.index(cell)];
    return flag > 0 ? Patch::first_body + flag - 1 : CoupledLink::no_wall;
  }
  bool is_fluid(Vec3<int> cell) const {
    return box.grid.contains(cell) && body_in(cell) == CoupledLink::no_wall;
  }
};

class CrossingFinder {
 public:
  CrossingFinder(const Settings& whole, int block, Stencil stencil)
      : stencil_(stencil),
        fine_{whole, whole.boxes()[block], whole.placement_in(block)},
        coarse_{whole, whole.boxes()[fine_.box.parent], whole.placement_in(fine_.box.parent)},
        covered_(fine_.box.within(coarse_.box)),
        around_(covered_),
        inside_{{}, fine_.box.grid.cells} {
    for (int face = 0; face < 2 * whole.grid.dimensions(); ++face) {
      if (fine_.box.touches(whole.grid, face)) continue;
      const int axis = face / 2;
      if (face % 2 == 0) --around_.first[axis], ++inside_.first[axis];
      ++around_.count[axis], --inside_.count[axis];
    }
  }

  Crossings find() && {
    list_thin_walls();
    list_fine_links();
    list_coarse_links();
    trace_particles();
    drop_unequal_pairs();
    hand_over_particles();
    complete_fine_links();
    return std::move(found_);
  }

 private:
  using Flight = InterfaceSide::Flight;

  template <class Visit>
  void each_direction(Visit visit) const {
    for (int index = 0; index < neighbor_count; ++index) {
      if (stencil_.has(neighbor_offset(index))) visit(neighbor_offset(index));
    }
  }

  /// The coarse links near the interface that a body cuts between two fluid cells.
  void list_thin_walls() {
    for (const fluid::CutLink& link : coarse_.placement.links) {
      const Vec3<int> c = link.step.as<int>();
      if (!around_.contains(link.cell) || covered_.contains(link.cell)) continue;
      const int patch = Patch::first_body + link.body;
      if (coarse_.is_fluid(coarse_.box.grid.wrap(link.cell + c)))
        thin_walls_.push_back({population_at(link.cell, c), 0, static_cast<std::int16_t>(patch)});
    }
    std::ranges::sort(thin_walls_, {}, &CoupledLink::key);
  }

  bool is_thin_wall(Vec3<int> cell, Vec3<int> c) const {
    return find_coupled(thin_walls_, population_at(cell, c)) != Crossings::none;
  }

  void list_fine_links() {
    each_cell_between({{}, fine_.box.grid.cells}, inside_, [&](Vec3<int> cell) {
      if (!fine_.is_fluid(cell)) return;
      each_direction([&](Vec3<int> c) {
        const Flight flight = fine_.step({cell, c});
        if (flight.face == CoupledLink::no_wall && !fine_.box.grid.contains(flight.cell))
          found_.fine_links.push_back({population_at(cell, c)});
      });
    });
    found_.particles.resize(found_.fine_links.size());
  }

  /// All that lead towards the fine block, though some only graze it and some miss it.
  void list_coarse_links() {
    each_cell_between(around_, covered_, [&](Vec3<int> cell) {
      if (!coarse_.is_fluid(cell)) return;
      each_direction([&](Vec3<int> c) {
        for (int axis = 0; axis < 3; ++axis) {
          const int along = cell[axis] - covered_.first[axis];
          if ((along < 0 && c[axis] != 1) || (along >= covered_.count[axis] && c[axis] != -1))
            return;
        }
        found_.coarse_links.push_back({population_at(cell, c)});
      });
    });
    found_.ways.resize(found_.coarse_links.size());
    steps_.resize(found_.coarse_links.size());
  }

  /// The eighth of a cell in which a particle starts, as 0 or 1 along each axis.
  Vec3<int> corner_of(int particle) const {
    return {particle & 1, particle >> 1 & 1, fine_.box.grid.flat ? 0 : particle >> 2};
  }

  void trace_particles() {
#pragma omp parallel for
    for (std::size_t index = 0; index < found_.coarse_links.size(); ++index) {
      CoupledLink& link = found_.coarse_links[index];
      const Vec3<int> cell = link.leaving.cell.as<int>(),
                      c = neighbor_offset(link.leaving.direction);
      std::ranges::fill(found_.ways[index].fine_links, Crossings::none);
      if (is_thin_wall(cell, c)) continue;
      const Flight whole_way = coarse_.step({cell, c});
      const bool ends_covered =
          whole_way.face == CoupledLink::no_wall && covered_.contains(whole_way.cell);
      for (int particle = 0; particle < 8; ++particle) {
        Flight flight{(cell - covered_.first) * 2 + corner_of(particle), c};
        for (std::uint8_t step = 0; step < 2; ++step) {
          flight = fine_.step(flight);
          if (flight.face != CoupledLink::no_wall) break;
          if (!fine_.box.grid.contains(flight.cell)) continue;
          if (fine_.is_fluid(flight.cell)) {
            found_.ways[index].fine_links[particle] =
                find_coupled(found_.fine_links, population_at(flight.cell, -flight.c));
            steps_[index][particle] = step;
            ++link.eighths;
          } else if (ends_covered) {
            link.wall = static_cast<std::int16_t>(fine_.body_in(flight.cell));
          }
          break;
        }
      }
    }
  }

  /// A link that only grazes the fine block streams the rest of its population to a coarse cell,
  /// whose link back must expect just as much. Where a body makes the two differ, neither is
  /// coupled.
  void drop_unequal_pairs() {
    std::vector<std::size_t> dropped;
    for (std::size_t index = 0; index < found_.coarse_links.size(); ++index) {
      const CoupledLink& link = found_.coarse_links[index];
      const Flight end =
          coarse_.step({link.leaving.cell.as<int>(), neighbor_offset(link.leaving.direction)});
      if (end.face != CoupledLink::no_wall || covered_.contains(end.cell) ||
          !coarse_.is_fluid(end.cell))
        continue;
      const int back = find_coupled(found_.coarse_links, population_at(end.cell, -end.c));
      if (back == Crossings::none || found_.coarse_links[back].eighths != link.eighths)
        dropped.push_back(index);
    }
    for (const std::size_t index : dropped) {
      found_.coarse_links[index].eighths = 0;
      std::ranges::fill(found_.ways[index].fine_links, Crossings::none);
    }
  }

  /// From the middle of a coarse link to where a particle is halfway through the step in which it
  /// enters, in quarters of a coarse cell.
  Vec3<int> offset_of(std::size_t link, int particle) const {
    const Vec3<int> c = neighbor_offset(found_.coarse_links[link].leaving.direction);
    Vec3<int> offset =
        corner_of(particle) * 2 - Vec3<int>{1, 1, 1} + c * (2 * steps_[link][particle] - 1);
    if (fine_.box.grid.flat) offset.z = 0;
    return offset;
  }

  /// The link that ends another's slope on one side: a neighbour's, or else that link itself.
  int slope_end(int link, int axis, int side) const {
    const Population own = found_.coarse_links[link].leaving;
    Vec3<int> towards{};
    towards[axis] = 2 * side - 1;
    const Vec3<int> cell = own.cell.as<int>(), other = coarse_.box.grid.wrap(cell + towards);
    if (axis == fine_.box.grid.dimensions() || !coarse_.is_fluid(other) ||
        is_thin_wall(cell, towards))
      return link;
    const int found = find_coupled(found_.coarse_links, {other.as<std::uint16_t>(), own.direction});
    return found == Crossings::none ? link : found;
  }

  /// Gives each particle's fine link the particle, with its share of the slopes.
  void hand_over_particles() {
    found_.slopes.resize(found_.coarse_links.size());
#pragma omp parallel for
    for (int link = 0; link < static_cast<int>(found_.coarse_links.size()); ++link) {
      const auto& ways = found_.ways[link].fine_links;
      const std::uint8_t count = found_.coarse_links[link].eighths;
      Vec3<int> offset_sum{}, halves{};
      for (int particle = 0; particle < 8; ++particle) {
        if (ways[particle] != Crossings::none) offset_sum += offset_of(link, particle);
      }
      for (int axis = 0; axis < 3; ++axis) {
        auto& ends = found_.slopes[link].ends[axis];
        for (const int side : {0, 1}) ends[side] = slope_end(link, axis, side);
        // A central difference spans two cells.
        halves[axis] = ends[0] == link || ends[1] == link ? 2 : 1;
      }
      for (int particle = 0; particle < 8; ++particle) {
        if (ways[particle] == Crossings::none) continue;
        Vec3<int> weights = offset_of(link, particle) * count - offset_sum;
        for (int axis = 0; axis < 3; ++axis) weights[axis] *= halves[axis];
        found_.particles[ways[particle]].of_step[steps_[link][particle]] = {
            link, weights.as<std::int8_t>(), count};
      }
    }
  }

  /// The patch of a body that the coarse level has in or next to a cell, or else `no_wall`.
  int body_near(Vec3<int> cell) const {
    int patch = coarse_.body_in(cell);
    each_direction([&](Vec3<int> c) {
      if (patch != CoupledLink::no_wall) return;
      const Vec3<int> other = coarse_.box.grid.wrap(cell + c);
      const int thin = find_coupled(thin_walls_, population_at(cell, c));
      if (thin != Crossings::none) {
        patch = thin_walls_[thin].wall;
      } else if (coarse_.box.grid.contains(other)) {
        patch = coarse_.body_in(other);
      }
    });
    return patch;
  }

  /// Finds the share of each fine link that is coupled, and the wall that stops the rest.
  void complete_fine_links() {
#pragma omp parallel for
    for (std::size_t index = 0; index < found_.fine_links.size(); ++index) {
      CoupledLink& link = found_.fine_links[index];
      Flight flight{link.leaving.cell.as<int>(), neighbor_offset(link.leaving.direction)};
      for (const Crossings::Particle& particle : found_.particles[index].of_step) {
        flight = fine_.step(flight);
        if (particle.coarse_link != Crossings::none) {
          link.eighths += 4;
        } else if (link.wall == CoupledLink::no_wall) {
          Vec3<int> cell = covered_.first;
          for (int axis = 0; axis < 3; ++axis) cell[axis] += (flight.cell[axis] + 2) / 2 - 1;
          link.wall = static_cast<std::int16_t>(
              flight.face != CoupledLink::no_wall ? flight.face : body_near(cell));
        }
      }
    }
  }

  Stencil stencil_;
  InterfaceSide fine_, coarse_;
  /// In coarse cells: those under the fine block, and with the next layer around them.
  fluid::Region covered_, around_;
  /// The fine cells that have no link across the interface.
  fluid::Region inside_;
  std::vector<CoupledLink> thin_walls_;
  /// By coarse link and particle: the fine step, 0 or 1, in which the particle enters.
  std::vector<std::array<std::uint8_t, 8>> steps_;
  Crossings found_;
};

}  // namespace

Crossings sides_among(const Crossings& crossings) {
  Crossings sides;
  // Gives the new index of each link, and `none` for those that are left out.
  const auto keep = [](const std::vector<CoupledLink>& links, std::vector<CoupledLink>& kept) {
    std::vector<int> indices(links.size(), Crossings::none);
    for (std::size_t k = 0; k < links.size(); ++k) {
      if (links[k].eighths == 0 || norm_squared(neighbor_offset(links[k].leaving.direction)) > 1)
        continue;
      indices[k] = static_cast<int>(kept.size());
      kept.push_back(links[k]);
    }
    return indices;
  };
  const std::vector<int> coarse = keep(crossings.coarse_links, sides.coarse_links),
                         fine = keep(crossings.fine_links, sides.fine_links);
  for (std::size_t k = 0; k < coarse.size(); ++k) {
    if (coarse[k] == Crossings::none) continue;
    for (auto& ends : sides.slopes.emplace_back(crossings.slopes[k]).ends) {
      for (int& end : ends) end = coarse[end] == Crossings::none ? coarse[k] : coarse[end];
    }
    for (int& way : sides.ways.emplace_back(crossings.ways[k]).fine_links)
      way = way == Crossings::none ? way : fine[way];
  }
  for (std::size_t k = 0; k < fine.size(); ++k) {
    if (fine[k] == Crossings::none) continue;
    for (Crossings::Particle& particle :
         sides.particles.emplace_back(crossings.particles[k]).of_step)
      particle.coarse_link = coarse[particle.coarse_link];
  }
  return sides;
}

Crossings find_crossings(const Settings& whole, int block, Stencil stencil) {
  return CrossingFinder(whole, block, stencil).find();
}

}  // namespace roil::lbm
