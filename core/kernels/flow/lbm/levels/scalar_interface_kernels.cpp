#include "roil/device/parallel_for.hpp"
#include "roil/flow/lbm/levels/scalar_interface.hpp"

namespace roil::lbm {
namespace {

struct ReadAtSides {
  Grid grid;
  const Population* sides;
  const double* by_cell;
  double* by_side;

  ROIL_HD void operator()(int side) const {
    by_side[side] = by_cell[grid.index(sides[side].cell.as<int>())];
  }
};

/// A cell at an edge of the block has several sides in a row. The thread of the first takes them
/// all.
struct SetFineSources {
  Grid grid;
  const Population* sides;
  int count;
  const Crossings::Particles* particles;
  const Crossings::Slopes* slopes;
  const double *coarse, *values, *own_sources;
  const Vec3<float>* velocity;
  double diffusivity;
  bool adds;
  double *losses, *sources;

  /// The coarse value, moved along the interface to face the fine cell. The slopes are minmod's.
  ROIL_INLINE double facing(const Crossings::Particle& particle) const {
    const double own = coarse[particle.coarse_link];
    double shift = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const int* ends = slopes[particle.coarse_link].ends[axis];
      const double below = own - coarse[ends[0]], above = coarse[ends[1]] - own;
      if (below * above > 0)
        shift += particle.weights[axis] * (std::abs(below) < std::abs(above) ? below : above);
    }
    return own + shift / (4 * particle.particles);
  }

  ROIL_HD void operator()(int first) const {
    const Vec3<std::uint16_t> cell = sides[first].cell;
    if (first > 0 && sides[first - 1].cell == cell) return;
    const std::int64_t index = grid.index(cell.as<int>());
    const double value = values[index];
    double source = own_sources[first];
    for (int side = first; side < count && sides[side].cell == cell; ++side) {
      const Crossings::Particle particle = particles[side].of_step[0];
      const double other = facing(particle);
      const double inflow =
          -dot(neighbor_offset(sides[side].direction).as<float>(), velocity[index]);
      // The two centres are a cell and a half apart. As within a block, each cell's own value is
      // subtracted from the advected one.
      const double diffused = diffusivity * (other - value) / 1.5,
                   advected = inflow > 0 ? other : value;
      source += diffused + inflow * (advected - value);
      losses[side] =
          (adds ? losses[side] : 0) + diffused + inflow * (advected - coarse[particle.coarse_link]);
    }
    sources[index] = source;
  }
};

struct SetCoarseSources {
  Grid grid;
  const Population* sides;
  const Crossings::Ways* ways;
  const double *losses, *own_sources;
  double* sources;

  ROIL_HD void operator()(int side) const {
    double lost = 0;
    for (const int way : ways[side].fine_links) lost += way != Crossings::none ? losses[way] : 0;
    // A fine cell is an eighth of a coarse one and is listed twice, or else a quarter and four
    // times.
    sources[grid.index(sides[side].cell.as<int>())] = own_sources[side] - lost / 16;
  }
};

void read_at_sides(Stream& stream, const Grid& grid, const LinkValues& sides, const double* by_cell,
                   double* by_side) {
  parallel_for(stream, "read at sides", sides.owned().size(),
               ReadAtSides{grid, sides.populations().data(), by_cell, by_side});
}

}  // namespace

ScalarInterface::ScalarInterface(Stream& stream, const Crossings& sides, Side coarse, Side fine,
                                 double diffusivity)
    : stream_(stream),
      coarse_(coarse),
      fine_(fine),
      diffusivity_(diffusivity),
      coarse_values_(LinkValues::of_coarse_links(stream, sides, coarse.slab, fine.slab)),
      losses_(LinkValues::of_fine_links(stream, sides, coarse.slab, fine.slab)),
      slopes_(stream, sides.slopes),
      ways_(coarse_values_.upload_owned(stream, sides.ways)),
      particles_(losses_.upload_owned(stream, sides.particles)),
      coarse_sources_(stream, ways_.size()),
      fine_sources_(stream, particles_.size()) {
  read_at_sides(stream, coarse.slab.grid, coarse_values_, coarse.sources, coarse_sources_.data());
  read_at_sides(stream, fine.slab.grid, losses_, fine.sources, fine_sources_.data());
}

void ScalarInterface::read_coarse(const double* values) {
  read_at_sides(stream_, coarse_.slab.grid, coarse_values_, values, coarse_values_.owned_values());
  coarse_values_.share();
}

void ScalarInterface::set_fine_sources(const double* values, const Vec3<float>* velocity,
                                       bool is_second_step) {
  const int count = losses_.owned().size();
  parallel_for(stream_, "set fine sources", count,
               SetFineSources{fine_.slab.grid, losses_.populations().data(), count,
                              particles_.data(), slopes_.data(), coarse_values_.values(), values,
                              fine_sources_.data(), velocity, diffusivity_, is_second_step,
                              losses_.owned_values(), fine_.sources});
}

void ScalarInterface::set_coarse_sources() {
  losses_.share();
  parallel_for(
      stream_, "set coarse sources", coarse_values_.owned().size(),
      SetCoarseSources{coarse_.slab.grid, coarse_values_.populations().data(), ways_.data(),
                       losses_.values(), coarse_sources_.data(), coarse_.sources});
}

}  // namespace roil::lbm
