#pragma once

// Everything that needs the fields in physical space, above all the nonlinear terms. The rest of
// the engine works on modes and knows nothing of transforms.

#include <algorithm>

#include "roil/device/loops/parallel_sum.hpp"
#include "roil/device/rounding.hpp"
#include "roil/flow/spectral/engine.hpp"
#include "roil/flow/spectral/transforms/cell_kernels.hpp"
#include "roil/flow/spectral/transforms/column_fft.hpp"
#include "roil/flow/spectral/transforms/layer_fft.hpp"
#include "roil/flow/spectral/transforms/transpose.hpp"

namespace roil::spectral {

/// Copies the first `components` out of a pencil array.
template <class Real>
struct StoreModes {
  TransformedModes<Real> source;
  int components;
  ModeFields<Real> target;

  ROIL_HD void operator()(int index) const {
    const Vec3<int> n = source.local.numbers(index);
    for (int k = 0; k < components; ++k) target(k, index) = source(k, n);
  }
};

/// The number of layers in a chunk. A CPU's chunk stays in its cache, and a GPU's fills the card.
inline int layers_at_once(const fluid::Grid& grid, bool on_gpu, int ranks) {
  const fluid::Slab all(grid);
  const int layers = ceil_div(all.end, ranks);
  const std::int64_t cells = on_gpu ? 1 << 24 : 1 << 17;
  const auto most =
      static_cast<int>(std::clamp<std::int64_t>(cells / all.layer_cells(), 1, layers));
  // With several ranks, it takes a few chunks to hide the messages of one behind the work on
  // another.
  return ceil_div(layers, std::max(ceil_div(layers, most), ranks > 1 ? 4 : 1));
}

/// Fields are numbered with the velocity's three components first, and then the scalars. Pencil
/// array 0 takes the velocity, array 1 the vorticity, and each further one a scalar's gradient. A
/// nonlinear term replaces its factor, and stays there until that array is next used.
template <class Real>
class PhysicalSpace {
  using Mode = Complex<Real>;
  using Chunk = typename Transposer<Real>::Chunk;

 public:
  PhysicalSpace(Stream& stream, const flow::Description& flow, const Settings& settings,
                const LocalModes& local)
      : stream_(stream),
        ranks_(stream.device().ranks()),
        flow_(flow),
        settings_(settings),
        local_(local),
        slab_(flow.grid, ranks_.rank(), ranks_.size()),
        max_layers_(layers_at_once(flow.grid, stream.on_gpu(), ranks_.size())),
        pencils_(stream, local, array_count(), max_layers_),
        columns_(stream, local, stream.on_gpu() && settings.use_fused_ffts),
        layers_(stream, local, max_layers_),
        velocity_(stream, 3 * cells_in(max_layers_)),
        work_(stream, 3 * cells_in(max_layers_)) {
    if constexpr (can_fuse<Real>) {
      const Vec3<int> cells = flow.grid.cells;
      if (!stream.on_gpu() || !settings.use_fused_ffts || !FusedFft::covers(stream, cells.x))
        return;
      if (local.flat || FusedFft::covers(stream, cells.y)) fused_.emplace(stream);
    }
  }

  /// Computes u × (ω + 2 Ω), which differs from the momentum's nonlinear term by a gradient, and
  /// -u·∇θ for each scalar θ.
  void find_nonlinear_terms(ModeFields<Real> fields, const VelocityOutputs& outputs) {
    columns_.to_layers(velocity_of(fields), pencils_[0]);
    columns_.to_layers(vorticity_of(fields), pencils_[1]);
    for (int array = 2; array < array_count(); ++array)
      columns_.to_layers(derivatives_of(fields, array + 1, false), pencils_[array]);
    pencils_.each_chunk({0, array_count()}, {1, array_count()}, [&](const Chunk& chunk) {
      VelocityOutputs in_chunk = outputs;
      if (in_chunk.tracer_velocity)
        in_chunk.tracer_velocity += slab_.first_cell() + chunk.first * slab_.layer_cells();
      fused_ ? multiply_fused(chunk, in_chunk) : multiply(chunk, in_chunk);
    });
    for (int array = 1; array < array_count(); ++array)
      columns_.to_modes(product(array, {}).results(), pencils_[array]);
  }

  /// The nonlinear term of the velocity if `field` is zero, or else of that scalar field.
  TransformedModes<Real> product_of(int field) const { return result(std::max(field - 1, 1)); }

  /// The modes of u²/2. The nonlinear terms are left intact.
  TransformedModes<Real> kinetic_energy(ModeFields<Real> fields) {
    columns_.to_layers(velocity_of(fields), pencils_[0]);
    pencils_.each_chunk({0, 1}, {0, 1}, [&](const Chunk& chunk) {
      layers_.to_cells(chunk.of(0), chunk.layers, dimensions(), velocity_);
      parallel_for(stream_, "find kinetic energy", cells_in(chunk.layers),
                   FindKineticEnergy<Real>{view(velocity_), work_.data()});
      layers_.to_modes(work_, chunk.layers, 1, chunk.of(0));
    });
    columns_.to_modes(1, pencils_[0]);
    return result(0);
  }

  /// Fills in the totals that can't be summed from the modes.
  void add_cell_statistics(ModeFields<Real> fields, Totals& totals) {
    columns_.to_layers(velocity_of(fields), pencils_[0]);
    columns_.to_layers(derivatives_of(fields, 0, true), pencils_[1]);
    const Buffer<Stretching> sums(stream_, 1);
    const Buffer<AtomicArgMax> fastest(stream_, 1);
    pencils_.each_chunk({0, 2}, {}, [&](const Chunk& chunk) {
      layers_.to_cells(chunk.of(0), chunk.layers, dimensions(), velocity_);
      layers_.to_cells(chunk.of(1), chunk.layers, dimensions(), work_);
      parallel_sum(stream_, "sum stretching", cells_in(chunk.layers), sums.data(),
                   SumStretching<Real>{view(velocity_), view(work_), dimensions(), fastest.data()});
    });
    const Stretching found = ranks_.sum(sums.download(stream_)).front();
    const auto count = static_cast<double>(flow_.grid.size() * dimensions());
    totals.stretching_squared = found.squared / count;
    totals.stretching_cubed = found.cubed / count;
    totals.max_speed = ranks_.max(fastest.download(stream_).front().value());
  }

  /// The largest magnitude at any cell: of the velocity if `field` is zero, or else of that scalar
  /// field.
  double largest(ModeFields<Real> fields, int field) {
    VectorOperand<Real> operand = velocity_of(fields);
    if (field > 0) std::ranges::fill(operand.components, Operand<Real>::of(fields.of(field)));
    columns_.to_layers(operand, pencils_[0]);
    const Buffer<AtomicArgMax> found(stream_, 1);
    pencils_.each_chunk({0, 1}, {}, [&](const Chunk& chunk) {
      layers_.to_cells(chunk.of(0), chunk.layers, dimensions(), velocity_);
      parallel_for(stream_, "find largest", cells_in(chunk.layers),
                   FindLargest<Real>{view(velocity_), field > 0 ? 1 : dimensions(), found.data()});
    });
    return ranks_.max(found.download(stream_).front().value());
  }

  /// Stores the modes of the first `components` of a function of position. The nonlinear terms are
  /// left intact.
  template <class Function>
  void transform_function(Function function, int components, ModeFields<Real> target) {
    std::vector<Real> values(work_.size());
    pencils_.each_chunk({}, {0, 1}, [&](const Chunk& chunk) {
      const std::int64_t first = slab_.first_global_cell() + chunk.first * slab_.layer_cells();
      const VectorField<Real> field{values.data(), cells_in(max_layers_)};
#pragma omp parallel for
      for (int cell = 0; cell < cells_in(chunk.layers); ++cell) {
        const Vec3d value = function(fluid::Grid::centre(flow_.grid.cell(first + cell)));
        field.set(cell, value.as<Real>());
      }
      work_.upload(stream_, values);
      layers_.to_modes(work_, chunk.layers, components, chunk.of(0));
    });
    columns_.to_modes(components, pencils_[0]);
    parallel_for(stream_, "store modes", local_.size(),
                 StoreModes<Real>{result(0), components, target});
  }

 private:
  int array_count() const { return 2 + static_cast<int>(flow_.scalars.size()); }
  int dimensions() const { return flow_.grid.dimensions(); }
  int cells_in(int layers) const { return static_cast<int>(layers * slab_.layer_cells()); }
  VectorField<Real> view(Buffer<Real>& values) const {
    return {values.data(), cells_in(max_layers_)};
  }

  TransformedModes<Real> result(int array) const {
    return {local_, pencils_[array], static_cast<Real>(1 / static_cast<double>(flow_.grid.size()))};
  }

  Operand<Real> slope(ModeFields<Real> fields, int field, int axis) const {
    return Operand<Real>::derivative_of(fields.of(field), axis, local_.modes);
  }

  VectorOperand<Real> velocity_of(ModeFields<Real> fields) const {
    VectorOperand<Real> all{.count = dimensions()};
    for (int axis = 0; axis < 3; ++axis) all.components[axis] = Operand<Real>::of(fields.of(axis));
    return all;
  }

  VectorOperand<Real> vorticity_of(ModeFields<Real> fields) const {
    VectorOperand<Real> all{.count = local_.flat ? 1 : 3};
    for (int k = 0; k < all.count; ++k) {
      const int axis = local_.flat ? 2 : k, next = (axis + 1) % 3, last = (axis + 2) % 3;
      all.components[k] = slope(fields, last, next) - slope(fields, next, last);
    }
    return all;
  }

  /// The gradient of `field`, or if `is_vector` the derivatives ∂u_a/∂x_a.
  VectorOperand<Real> derivatives_of(ModeFields<Real> fields, int field, bool is_vector) const {
    VectorOperand<Real> all{.count = dimensions()};
    for (int axis = 0; axis < 3; ++axis)
      all.components[axis] = slope(fields, field + (is_vector ? axis : 0), axis);
    return all;
  }

  NonlinearProduct<Real> product(int array, const VelocityOutputs& outputs) const {
    if (array > 1) return {false, local_.flat, settings_.gradients[array - 2].template as<Real>()};
    const Vec3d edges = settings_.edges;
    return {true, local_.flat, (settings_.rotation * 2.0).as<Real>(),
            Vec3d{1 / edges.x, 1 / edges.y, 1 / edges.z}.as<Real>(), outputs};
  }

  void multiply(const Chunk& chunk, const VelocityOutputs& outputs) {
    layers_.to_cells(chunk.of(0), chunk.layers, dimensions(), velocity_);
    for (int array = 1; array < array_count(); ++array) {
      const NonlinearProduct<Real> task = product(array, outputs);
      layers_.to_cells(chunk.of(array), chunk.layers, task.factors(), work_);
      parallel_for(stream_, "multiply", cells_in(chunk.layers),
                   Multiply<Real>{view(velocity_), view(work_), task});
      layers_.to_modes(work_, chunk.layers, task.results(), chunk.of(array));
    }
  }

  /// Rows of dealiased modes are smaller than the values at the cells, so they borrow those
  /// buffers.
  void multiply_fused([[maybe_unused]] const Chunk& chunk,
                      [[maybe_unused]] const VelocityOutputs& outputs) {
    if constexpr (can_fuse<Real>) {
      const auto to_rows = [&](int array, Buffer<Real>& scratch) {
        FusedFft::Layers layers{chunk.of(array), chunk.of(array), chunk.layers};
        if (local_.flat) return layers;
        layers.rows = reinterpret_cast<Mode*>(scratch.data());
        fused_->to_rows(local_, 3, layers);
        return layers;
      };
      const FusedFft::Layers velocity = to_rows(0, velocity_);
      for (int array = 1; array < array_count(); ++array) {
        const NonlinearProduct<Real> task = product(array, outputs);
        const FusedFft::Layers factor = to_rows(array, work_);
        fused_->multiply(local_, task, velocity.rows, factor.rows, chunk.layers);
        if (!local_.flat) fused_->to_columns(local_, task.results(), factor);
      }
    }
  }

  Stream& stream_;
  const Communicator& ranks_;
  const flow::Description& flow_;
  const Settings& settings_;
  LocalModes local_;
  fluid::Slab slab_;
  int max_layers_;
  Transposer<Real> pencils_;
  ColumnTransforms<Real> columns_;
  LayerTransforms<Real> layers_;
  Buffer<Real> velocity_, work_;
  std::optional<FusedFft> fused_;
};

}  // namespace roil::spectral
