#include <algorithm>

#include "roil/device/loops/atomics.hpp"
#include "roil/device/loops/parallel_sum.hpp"
#include "roil/device/parallel_for.hpp"
#include "roil/flow/lbm/scalar_field.hpp"

namespace roil::lbm {
namespace {

using Side = ScalarField::Side;

std::vector<double> at_centres(const fluid::Slab& slab, const Field<double>& field) {
  const Grid& grid = slab.grid;
  std::vector<double> values(field ? grid.size() : 0);
#pragma omp parallel for
  for (std::size_t k = 0; k < values.size(); ++k)
    values[k] = field(Grid::centre(slab.to_global(grid.cell(k))), 0);
  return values;
}

/// The place of a cell within its layer across `axis`.
ROIL_INLINE std::int64_t index_on_face(Grid grid, Vec3<int> cell, int axis) {
  grid.cells[axis] = 1;
  cell[axis] = 0;
  return grid.index(cell);
}

std::array<Buffer<double>, 6> ambient_on_faces(Stream& stream, const fluid::Slab& slab,
                                               const Settings& settings, const Scalar& scalar) {
  std::array<Buffer<double>, 6> buffers;
  for (int face = 0; face < 6; ++face) {
    if (!scalar.ambient || !settings.faces[face].is_open() || scalar.on_faces[face]) continue;
    const int axis = face / 2;
    Grid layer = slab.grid;
    layer.cells[axis] = 1;
    std::vector<double> values(layer.size());
    for (std::int64_t k = 0; k < layer.size(); ++k) {
      Vec3<int> cell = slab.to_global(layer.cell(k));
      cell[axis] = face % 2 * (slab.global.cells[axis] - 1);
      values[k] = scalar.ambient(Grid::centre(cell), 0);
    }
    buffers[face] = Buffer(stream, values);
  }
  return buffers;
}

std::vector<Side> sides_of(const Settings& settings, const Scalar& scalar,
                           const std::array<Buffer<double>, 6>& ambient) {
  std::vector<Side> sides(Link::first_body + settings.bodies.size());
  const auto hold = [&](int owner, std::optional<double> value) {
    sides[owner] = {value.has_value(), false, value.value_or(0)};
  };
  for (int face = 0; face < 6; ++face) {
    hold(face, scalar.on_faces[face]);
    sides[face].is_open = settings.faces[face].is_open();
    sides[face].ambient = ambient[face].size() > 0 ? ambient[face].data() : nullptr;
    sides[face].is_inlet = settings.faces[face].type == Face::Type::inlet;
  }
  for (int body = 0; body < static_cast<int>(scalar.on_bodies.size()); ++body)
    hold(Link::first_body + body, scalar.on_bodies[body]);
  return sides;
}

struct ScalarView {
  static constexpr int no_owner = -1;

  Grid grid;
  Kinds kinds;
  const double* values;
  const Side* sides;
  /// Only `Transport` needs it.
  const Vec3<float>* velocity = nullptr;

  struct Neighbour {
    Vec3<int> cell;
    int owner;
    /// Beyond a side, that which gives the side its value, or else no gradient.
    double value;
    /// On a side: that of any fluid that enters.
    double entering = 0;
  };

  ROIL_INLINE Neighbour next_to(Vec3<int> from, double own, int axis, int direction) const {
    Vec3<int> cell = from;
    cell[axis] += direction;
    cell = grid.wrap(cell);
    int owner = 2 * axis + (direction > 0);
    if (grid.contains(cell)) {
      const std::int64_t index = grid.index(cell);
      if (kinds(index) < Kinds::solid) return {cell, no_owner, values[index]};
      owner = Link::first_body + kinds(index) - Kinds::solid;
    }
    const Side& side = sides[owner];
    if (side.is_held) return {cell, owner, 2 * side.value - own, side.value};
    if (!side.ambient || !velocity || direction * velocity[grid.index(from)][axis] >= 0)
      return {cell, owner, own, own};
    const double ambient = side.ambient[index_on_face(grid, from, axis)];
    return {cell, owner, side.is_inlet ? 2 * ambient - own : own, ambient};
  }
};

struct Transport {
  ScalarView scalar;
  const double* sources;
  double diffusivity, time;
  double* next;
  std::int64_t first;

  ROIL_HD void operator()(std::int64_t index) const {
    index += first;
    if (scalar.kinds(index) >= Kinds::solid) return;
    const Vec3<int> cell = scalar.grid.cell(index);
    const double own = scalar.values[index];
    double gain = sources ? sources[index] : 0;
    unrolled<3>([&](auto axis) {
      if (axis >= scalar.grid.dimensions()) return;
      const ScalarView::Neighbour behind = scalar.next_to(cell, own, axis, -1),
                                  ahead = scalar.next_to(cell, own, axis, 1);
      gain += diffusivity * (behind.value + ahead.value - 2 * own) +
              carried_in(index, own, axis, -1, behind, ahead.value) +
              carried_in(index, own, axis, 1, ahead, behind.value);
    });
    next[index] = own + time * gain;
  }

  /// Through one side, and less the cell's own value, so that the flow's slight compression changes
  /// no uniform field.
  ROIL_INLINE double carried_in(std::int64_t index, double own, int axis, int direction,
                                const ScalarView::Neighbour& other, double opposite) const {
    const Vec3<float>* velocity = scalar.velocity;
    double inflow = -direction * velocity[index][axis];
    if (other.owner != ScalarView::no_owner) {
      return scalar.sides[other.owner].is_open && inflow > 0 ? inflow * (other.entering - own) : 0;
    }
    inflow = (inflow - direction * velocity[scalar.grid.index(other.cell)][axis]) / 2;
    const double source = inflow > 0 ? other.value : own, sink = inflow > 0 ? own : other.value;
    const double upstream =
        inflow > 0 ? scalar.next_to(other.cell, other.value, axis, direction).value : opposite;
    const double before = source - upstream, after = sink - source;
    const double slope = before * after > 0 ? 2 * before * after / (before + after) : 0;
    return inflow * (source + (1 - std::abs(inflow) * time) * slope / 2 - own);
  }
};

struct ScalarSums {
  double cells, total;
};

struct SumScalar {
  ScalarView scalar;
  std::int64_t first;

  ROIL_HD void operator()(int k, ScalarSums& sums) const {
    if (scalar.kinds(first + k) >= Kinds::solid) return;
    sums.cells += 1;
    sums.total += scalar.values[first + k];
  }
};

struct SumInflow {
  ScalarView scalar;
  const Link* links;
  int owner;

  ROIL_HD void operator()(int index, ScalarSums& sums) const {
    const Vec3<int> cell = links[index].cell.as<int>(), step = step_of(links[index].step);
    if (norm_squared(step) != 1) return;
    const double own = scalar.values[scalar.grid.index(cell)];
    const auto other = scalar.next_to(cell, own,
                                      step.x != 0   ? 0
                                      : step.y != 0 ? 1
                                                    : 2,
                                      step.x + step.y + step.z);
    if (other.owner == owner) sums.total += other.value - own;
  }
};

struct FindScalarChange {
  ScalarView scalar;
  double* earlier;
  /// The change, and then the magnitude.
  AtomicArgMax* largest;
  std::int64_t first;

  ROIL_HD void operator()(std::int64_t index) const {
    index += first;
    const double value = scalar.kinds(index) < Kinds::solid ? scalar.values[index] : 0;
    largest[0].offer(static_cast<float>(std::abs(value - earlier[index])), 0);
    largest[1].offer(static_cast<float>(std::abs(value)), 0);
    earlier[index] = value;
  }
};

struct PickScalar {
  ScalarView scalar;
  const Vec3<int>* cells;
  double* picked;

  ROIL_HD void operator()(int k) const {
    const std::int64_t index = scalar.grid.index(cells[k]);
    picked[k] = scalar.kinds(index) < Kinds::solid ? scalar.values[index] : 0;
  }
};

}  // namespace

ScalarField::ScalarField(Stream& stream, flow::Halo& halo, const Settings& settings,
                         const Scalar& scalar, const Flow& flow)
    : stream_(stream),
      halo_(halo),
      slab_(halo.slab()),
      settings_(settings),
      scalar_(scalar),
      flow_(flow),
      // In a corner, diffusion takes 3 D times the diffusivity from a cell. The rest is left for
      // the flow.
      parts_(std::max(1, static_cast<int>(std::ceil(3 * settings.grid.dimensions() *
                                                    scalar.diffusivity / 0.6)))),
      values_{Buffer<double>(stream, slab_.grid.size()), Buffer<double>(stream, slab_.grid.size())},
      sources_(stream, at_centres(slab_, scalar.source)),
      earlier_(stream, settings.watches_change ? slab_.grid.size() : 0),
      ambient_(ambient_on_faces(stream, slab_, settings, scalar)),
      sides_(stream, sides_of(settings, scalar, ambient_)) {}

void ScalarField::start() { before(0).upload(stream_, at_centres(slab_, scalar_.initial)); }

void ScalarField::step(int offset, const Vec3<float>* velocity) {
  for (int part = offset * parts_; part < (offset + 1) * parts_; ++part) {
    const ScalarView view{slab_.grid, flow_.kinds(), values_[part % 2].data(), sides_.data(),
                          velocity};
    parallel_for(stream_, "transport scalar", slab_.owned_cells(),
                 Transport{view, scalar_.source ? sources_.data() : nullptr, scalar_.diffusivity,
                           1.0 / parts_, values_[1 - part % 2].data(), slab_.first_cell()});
    halo_.refresh(values_[1 - part % 2]);
  }
}

Change ScalarField::change(int offset) {
  const ScalarView view{slab_.grid, flow_.kinds(), before(offset).data(), sides_.data()};
  const Buffer<AtomicArgMax> largest(stream_, 2);
  parallel_for(stream_, "find scalar change", slab_.owned_cells(),
               FindScalarChange{view, earlier_.data(), largest.data(), slab_.first_cell()});
  const std::vector<AtomicArgMax> found = largest.download(stream_);
  return {halo_.ranks().max(found[0].value()), halo_.ranks().max(found[1].value())};
}

Totals::Budget ScalarField::budget(int offset) {
  const ScalarView view{slab_.grid, flow_.kinds(), before(offset).data(), sides_.data()};
  const std::vector<Side> sides = sides_of(settings_, scalar_, ambient_);
  // The seam has no inflow, so its place takes the sum over the volume.
  const Buffer<ScalarSums> sums(stream_, sides.size());
  constexpr std::int64_t at_once = 1 << 30;
  for (std::int64_t first = 0; first < slab_.owned_cells(); first += at_once) {
    parallel_sum(stream_, "sum scalar",
                 static_cast<int>(std::min(slab_.owned_cells() - first, at_once)),
                 sums.data() + Link::seam, SumScalar{view, slab_.first_cell() + first});
  }
  const std::span<const Link> links = flow_.links();
  for (int owner = 0; owner < static_cast<int>(sides.size()); ++owner) {
    if (!sides[owner].is_held) continue;
    parallel_sum(stream_, "sum inflow", static_cast<int>(links.size()), sums.data() + owner,
                 SumInflow{view, links.data(), owner});
  }
  const std::vector<ScalarSums> found = halo_.ranks().sum(sums.download(stream_));
  Totals::Budget budget{found[Link::seam].total / found[Link::seam].cells};
  for (int owner = 0; owner < static_cast<int>(found.size()); ++owner) {
    if (owner != Link::seam) budget.inflows.push_back(scalar_.diffusivity * found[owner].total);
  }
  return budget;
}

std::vector<double> ScalarField::read(int offset, const std::vector<Vec3<int>>& cells) {
  const Buffer<Vec3<int>> list(stream_, cells);
  const Buffer<double> picked(stream_, cells.size());
  const ScalarView view{slab_.grid, flow_.kinds(), before(offset).data(), sides_.data()};
  parallel_for(stream_, "pick scalar", static_cast<int>(cells.size()),
               PickScalar{view, list.data(), picked.data()});
  return picked.download(stream_);
}

}  // namespace roil::lbm
