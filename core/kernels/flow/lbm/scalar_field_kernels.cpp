#include <algorithm>

#include "roil/device/loops/atomics.hpp"
#include "roil/device/loops/parallel_sum.hpp"
#include "roil/device/parallel_for.hpp"
#include "roil/flow/lbm/scalar_field.hpp"

namespace roil::lbm {
namespace {

std::vector<double> at_centres(const fluid::Slab& slab, const Field<double>& field) {
  const Grid& grid = slab.grid;
  std::vector<double> values(field ? grid.size() : 0);
#pragma omp parallel for
  for (std::size_t k = 0; k < values.size(); ++k)
    values[k] = field(Grid::centre(slab.to_global(grid.cell(k))), 0);
  return values;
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

/// The cells under a finer block have the type of the last possible body, which is insulated.
std::vector<ScalarCondition> conditions_of(const Settings& settings, const Scalar& scalar,
                                           const std::array<Buffer<double>, 6>& ambient) {
  std::vector<ScalarCondition> conditions(
      Patch::first_body + (settings.nesting.whole ? max_bodies : settings.bodies.size()));
  const auto hold = [&](int patch, std::optional<double> value) {
    conditions[patch] = {value.has_value(), false, value.value_or(0)};
  };
  for (int face = 0; face < 6; ++face) {
    hold(face, scalar.on_faces[face]);
    conditions[face].is_open = settings.faces[face].is_open();
    conditions[face].ambient = ambient[face].size() > 0 ? ambient[face].data() : nullptr;
    conditions[face].is_inlet = settings.faces[face].type == Face::Type::inlet;
  }
  for (int body = 0; body < static_cast<int>(scalar.on_bodies.size()); ++body)
    hold(Patch::first_body + body, scalar.on_bodies[body]);
  return conditions;
}

struct ScalarSums {
  double cells, total;
};

struct SumScalar {
  ScalarView scalar;
  std::int64_t first;

  ROIL_HD void operator()(int k, ScalarSums& sums) const {
    if (scalar.cell_types.is_solid(first + k)) return;
    sums.cells += 1;
    sums.total += scalar.values[first + k];
  }
};

/// Sums the differences across one patch, which times the diffusivity are its diffusive flux.
struct SumInflow {
  ScalarView scalar;
  const Link* links;
  int patch;

  ROIL_HD void operator()(int index, ScalarSums& sums) const {
    const Vec3<int> cell = links[index].cell.as<int>(), c = links[index].c();
    if (norm_squared(c) != 1) return;
    const double centre = scalar.values[scalar.grid.index(cell)];
    const int axis = c.x != 0 ? 0 : c.y != 0 ? 1 : 2;
    const auto other = scalar.neighbor(cell, centre, axis, c[axis]);
    if (other.patch == patch) sums.total += other.value - centre;
  }
};

struct FindScalarChange {
  ScalarView scalar;
  double* earlier;
  /// Two elements: for the change, and for the magnitude.
  AtomicArgMax* largest;
  std::int64_t first;

  ROIL_HD void operator()(std::int64_t index) const {
    index += first;
    const double value = !scalar.cell_types.is_solid(index) ? scalar.values[index] : 0;
    largest[0].offer(static_cast<float>(std::abs(value - earlier[index])), 0);
    largest[1].offer(static_cast<float>(std::abs(value)), 0);
    earlier[index] = value;
  }
};

struct ReadScalar {
  ScalarView scalar;
  const Vec3<int>* cells;
  double* found;

  ROIL_HD void operator()(int k) const {
    const std::int64_t index = scalar.grid.index(cells[k]);
    found[k] = !scalar.cell_types.is_solid(index) ? scalar.values[index] : 0;
  }
};

}  // namespace

ScalarField::ScalarField(Stream& stream, flow::Halo& halo, const Settings& settings,
                         const Scalar& scalar, const Boundary& boundary)
    : stream_(stream),
      halo_(halo),
      slab_(halo.slab()),
      scalar_(scalar),
      boundary_(boundary),
      // In a corner, diffusion takes 3 D times the diffusivity from a cell in a step, in D
      // dimensions. It may take 0.6, which leaves the rest for advection.
      substeps_(std::max(1, static_cast<int>(std::ceil(3 * settings.grid.dimensions() *
                                                       scalar.diffusivity / 0.6)))),
      values_{Buffer<double>(stream, slab_.grid.size()), Buffer<double>(stream, slab_.grid.size())},
      sources_(scalar.source
                   ? Buffer(stream, at_centres(slab_, scalar.source))
                   : Buffer<double>(stream, has_sources(settings, scalar) ? slab_.grid.size() : 0)),
      earlier_(stream, settings.tracks_change ? slab_.grid.size() : 0),
      ambient_(ambient_on_faces(stream, slab_, settings, scalar)),
      conditions_(stream, conditions_of(settings, scalar, ambient_)) {}

void ScalarField::start() { before_step(0).upload(stream_, at_centres(slab_, scalar_.initial)); }

void ScalarField::step(int step_in_batch, const Vec3<float>* velocity) {
  for (int substep = step_in_batch * substeps_; substep < (step_in_batch + 1) * substeps_;
       ++substep) {
    parallel_for(
        stream_, "transport scalar", slab_.owned_cells(),
        TransportScalar{view(values_[substep % 2], velocity), sources(), scalar_.diffusivity,
                        1.0 / substeps_, values_[1 - substep % 2].data(), slab_.first_cell()});
    halo_.refresh(values_[1 - substep % 2]);
  }
}

flow::Change ScalarField::change(int step_in_batch) {
  const Buffer<AtomicArgMax> largest(stream_, 2);
  parallel_for(stream_, "find scalar change", slab_.owned_cells(),
               FindScalarChange{view(before_step(step_in_batch)), earlier_.data(), largest.data(),
                                slab_.first_cell()});
  const std::vector<AtomicArgMax> found = largest.download(stream_);
  return {halo_.ranks().max(found[0].value()), halo_.ranks().max(found[1].value())};
}

Totals::Budget ScalarField::budget(int step_in_batch) {
  const ScalarView scalar = view(before_step(step_in_batch));
  const std::vector<ScalarCondition> conditions = conditions_.download(stream_);
  // One sum for each patch, and a last one for the volume.
  const int patches = static_cast<int>(boundary_.patches().size());
  const Buffer<ScalarSums> sums(stream_, patches + 1);
  constexpr std::int64_t at_once = 1 << 30;
  for (std::int64_t first = 0; first < slab_.owned_cells(); first += at_once) {
    parallel_sum(stream_, "sum scalar",
                 static_cast<int>(std::min(slab_.owned_cells() - first, at_once)),
                 sums.data() + patches, SumScalar{scalar, slab_.first_cell() + first});
  }
  const std::span<const Link> links = boundary_.links();
  for (int patch = 0; patch < patches; ++patch) {
    if (!conditions[patch].is_fixed) continue;
    parallel_sum(stream_, "sum inflow", static_cast<int>(links.size()), sums.data() + patch,
                 SumInflow{scalar, links.data(), patch});
  }
  const std::vector<ScalarSums> found = halo_.ranks().sum(sums.download(stream_));
  Totals::Budget budget{found.back().total / found.back().cells, std::vector<double>(patches)};
  for (int patch = 0; patch < patches; ++patch)
    budget.inflows[patch] = scalar_.diffusivity * found[patch].total;
  return budget;
}

std::vector<double> ScalarField::read(int step_in_batch, const std::vector<Vec3<int>>& cells) {
  const Buffer<Vec3<int>> list(stream_, cells);
  const Buffer<double> found(stream_, cells.size());
  parallel_for(stream_, "read scalar", static_cast<int>(cells.size()),
               ReadScalar{view(before_step(step_in_batch)), list.data(), found.data()});
  return found.download(stream_);
}

}  // namespace roil::lbm
