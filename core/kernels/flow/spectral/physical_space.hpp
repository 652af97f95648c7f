#pragma once

// The nonlinear terms, and all else that needs values at the cells' centres.

#include <algorithm>

#include "roil/device/loops/parallel_sum.hpp"
#include "roil/device/rounding.hpp"
#include "roil/flow/spectral/column_fft.hpp"
#include "roil/flow/spectral/engine.hpp"
#include "roil/flow/spectral/layer_fft.hpp"
#include "roil/flow/spectral/transpose.hpp"

namespace roil::spectral {

template <class Real>
struct VectorField {
  Real* data;
  int size;

  ROIL_INLINE Vec3<Real> operator[](int cell) const {
    return {data[cell], data[size + cell], data[2 * size + cell]};
  }
  ROIL_INLINE void set(int cell, Vec3<Real> value) const {
    data[cell] = value.x, data[size + cell] = value.y, data[2 * size + cell] = value.z;
  }
};

template <class Real>
struct Multiply {
  VectorField<Real> velocity, factor;
  Product<Real> product;

  ROIL_HD void operator()(int cell) const {
    const Vec3<Real> u = velocity[cell];
    factor.set(cell, product(u, factor[cell]));
    if (product.notes.crossing_rate)
      product.notes.crossing_rate->offer(product.crossing_rate(u), 0);
    if (product.notes.carrier) product.carry(cell, u);
  }
};

template <class Real>
struct HalveSquare {
  VectorField<Real> velocity;
  Real* energy;

  ROIL_HD void operator()(int cell) const { energy[cell] = norm_squared(velocity[cell]) / 2; }
};

template <class Real>
struct FindLargest {
  VectorField<Real> field;
  int components;
  AtomicArgMax* largest;

  ROIL_HD void operator()(int cell) const {
    double squares = 0;
    for (int axis = 0; axis < components; ++axis)
      squares += double{field[cell][axis]} * field[cell][axis];
    largest->offer(static_cast<float>(std::sqrt(squares)), 0);
  }
};

struct Stretching {
  double squared, cubed;
};

template <class Real>
struct SumStretching {
  VectorField<Real> velocity, stretching;
  int dimensions;
  AtomicArgMax* fastest;

  ROIL_HD void operator()(int cell, Stretching& sums) const {
    const Vec3d rates = stretching[cell].template as<double>();
    for (int axis = 0; axis < dimensions; ++axis) {
      sums.squared += rates[axis] * rates[axis];
      sums.cubed += rates[axis] * rates[axis] * rates[axis];
    }
    fastest->offer(std::abs(static_cast<float>(norm(velocity[cell]))), 0);
  }
};

template <class Real>
struct Keep {
  Transformed<Real> source;
  int components;
  Fields<Real> kept;

  ROIL_HD void operator()(int index) const {
    const Vec3<int> n = source.held.numbers(index);
    for (int k = 0; k < components; ++k) kept(k, index) = source(k, n);
  }
};

/// The layers that are worked on at once. A CPU's stay in its cache, and a GPU's fill the card.
inline int layers_at_once(const fluid::Grid& grid, bool on_gpu, int ranks) {
  const fluid::Slab all(grid);
  const int layers = ceil_div(all.end, ranks);
  const std::int64_t cells = on_gpu ? 1 << 24 : 1 << 17;
  const auto most =
      static_cast<int>(std::clamp<std::int64_t>(cells / all.layer_cells(), 1, layers));
  // Between ranks, it takes several rounds to hide any behind the others.
  return ceil_div(layers, std::max(ceil_div(layers, most), ranks > 1 ? 4 : 1));
}

/// Fields are the velocity's components and then the scalars. The first bundle takes the velocity,
/// the second the vorticity, and each further one a scalar's gradient. A product replaces its
/// factor, and stays there until the next call.
template <class Real>
class Products {
  using Mode = Complex<Real>;
  using Chunk = typename Bundles<Real>::Chunk;

 public:
  Products(Stream& stream, const flow::Description& flow, const Settings& settings,
           const HeldModes& held)
      : stream_(stream),
        ranks_(stream.device().ranks()),
        flow_(flow),
        settings_(settings),
        held_(held),
        slab_(flow.grid, ranks_.rank(), ranks_.size()),
        room_(layers_at_once(flow.grid, stream.on_gpu(), ranks_.size())),
        bundles_(stream, held, bundle_count(), room_),
        columns_(stream, held, stream.on_gpu() && settings.fuses),
        layers_(stream, held, room_),
        velocity_(stream, 3 * cells_in(room_)),
        work_(stream, 3 * cells_in(room_)) {
    if constexpr (can_fuse<Real>) {
      const Vec3<int> cells = flow.grid.cells;
      if (!stream.on_gpu() || !settings.fuses || !Fused::covers(stream, cells.x)) return;
      if (held.flat || Fused::covers(stream, cells.y)) fused_.emplace(stream);
    }
  }

  /// u x (omega + 2 Omega), which lacks only a gradient, and -u . grad of each scalar.
  void evaluate(Fields<Real> fields, const Notes& notes) {
    columns_.to_layers(velocity_of(fields), bundles_[0]);
    columns_.to_layers(vorticity_of(fields), bundles_[1]);
    for (int bundle = 2; bundle < bundle_count(); ++bundle)
      columns_.to_layers(derivatives_of(fields, bundle + 1, false), bundles_[bundle]);
    bundles_.each_chunk({0, bundle_count()}, {1, bundle_count()}, [&](const Chunk& chunk) {
      Notes own = notes;
      if (own.carrier) own.carrier += slab_.first_cell() + chunk.first * slab_.layer_cells();
      fused_ ? multiply_fused(chunk, own) : multiply(chunk, own);
    });
    for (int bundle = 1; bundle < bundle_count(); ++bundle)
      columns_.to_modes(product(bundle, {}).results(), bundles_[bundle]);
  }

  /// Of the velocity if `field` is zero, or else of that scalar.
  Transformed<Real> product_of(int field) const { return result(std::max(field - 1, 1)); }

  Transformed<Real> kinetic_energy(Fields<Real> fields) {
    columns_.to_layers(velocity_of(fields), bundles_[0]);
    bundles_.each_chunk({0, 1}, {0, 1}, [&](const Chunk& chunk) {
      layers_.to_cells(chunk.of(0), chunk.layers, dimensions(), velocity_);
      parallel_for(stream_, "halve square", cells_in(chunk.layers),
                   HalveSquare<Real>{view(velocity_), work_.data()});
      layers_.to_modes(work_, chunk.layers, 1, chunk.of(0));
    });
    columns_.to_modes(1, bundles_[0]);
    return result(0);
  }

  /// Fills in those totals that the modes don't tell.
  void survey(Fields<Real> fields, Totals& totals) {
    columns_.to_layers(velocity_of(fields), bundles_[0]);
    columns_.to_layers(derivatives_of(fields, 0, true), bundles_[1]);
    const Buffer<Stretching> sums(stream_, 1);
    const Buffer<AtomicArgMax> fastest(stream_, 1);
    bundles_.each_chunk({0, 2}, {}, [&](const Chunk& chunk) {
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

  /// The largest magnitude at any cell: of the velocity if `field` is zero, or else of that scalar.
  double largest(Fields<Real> fields, int field) {
    Terms<Real> terms = velocity_of(fields);
    if (field > 0) std::ranges::fill(terms.terms, Term<Real>::of(fields.of(field)));
    columns_.to_layers(terms, bundles_[0]);
    const Buffer<AtomicArgMax> found(stream_, 1);
    bundles_.each_chunk({0, 1}, {}, [&](const Chunk& chunk) {
      layers_.to_cells(chunk.of(0), chunk.layers, dimensions(), velocity_);
      parallel_for(stream_, "find largest", cells_in(chunk.layers),
                   FindLargest<Real>{view(velocity_), field > 0 ? 1 : dimensions(), found.data()});
    });
    return ranks_.max(found.download(stream_).front().value());
  }

  /// The modes of the first components of a function of the place. The products stay.
  template <class Function>
  void analyse(Function function, int components, Fields<Real> kept) {
    std::vector<Real> values(work_.size());
    bundles_.each_chunk({}, {0, 1}, [&](const Chunk& chunk) {
      const std::int64_t first = slab_.first_global_cell() + chunk.first * slab_.layer_cells();
      const VectorField<Real> field{values.data(), cells_in(room_)};
#pragma omp parallel for
      for (int cell = 0; cell < cells_in(chunk.layers); ++cell) {
        const Vec3d value = function(fluid::Grid::centre(flow_.grid.cell(first + cell)));
        field.set(cell, value.as<Real>());
      }
      work_.upload(stream_, values);
      layers_.to_modes(work_, chunk.layers, components, chunk.of(0));
    });
    columns_.to_modes(components, bundles_[0]);
    parallel_for(stream_, "keep modes", held_.size(), Keep<Real>{result(0), components, kept});
  }

 private:
  int bundle_count() const { return 2 + static_cast<int>(flow_.scalars.size()); }
  int dimensions() const { return flow_.grid.dimensions(); }
  int cells_in(int layers) const { return static_cast<int>(layers * slab_.layer_cells()); }
  VectorField<Real> view(Buffer<Real>& values) const { return {values.data(), cells_in(room_)}; }

  Transformed<Real> result(int bundle) const {
    return {held_, bundles_[bundle], static_cast<Real>(1 / static_cast<double>(flow_.grid.size()))};
  }

  Term<Real> slope(Fields<Real> fields, int field, int axis) const {
    return Term<Real>::derivative_of(fields.of(field), axis, held_.modes);
  }

  Terms<Real> velocity_of(Fields<Real> fields) const {
    Terms<Real> all{.count = dimensions()};
    for (int axis = 0; axis < 3; ++axis) all.terms[axis] = Term<Real>::of(fields.of(axis));
    return all;
  }

  Terms<Real> vorticity_of(Fields<Real> fields) const {
    Terms<Real> all{.count = held_.flat ? 1 : 3};
    for (int k = 0; k < all.count; ++k) {
      const int axis = held_.flat ? 2 : k, next = (axis + 1) % 3, last = (axis + 2) % 3;
      all.terms[k] = slope(fields, last, next) - slope(fields, next, last);
    }
    return all;
  }

  /// Along each axis: that of one field, or else that of each component in turn.
  Terms<Real> derivatives_of(Fields<Real> fields, int field, bool is_vector) const {
    Terms<Real> all{.count = dimensions()};
    for (int axis = 0; axis < 3; ++axis)
      all.terms[axis] = slope(fields, field + (is_vector ? axis : 0), axis);
    return all;
  }

  Product<Real> product(int bundle, const Notes& notes) const {
    if (bundle > 1) return {false, held_.flat, settings_.gradients[bundle - 2].template as<Real>()};
    const Vec3d edges = settings_.edges;
    return {true, held_.flat, (settings_.rotation * 2.0).as<Real>(),
            Vec3d{1 / edges.x, 1 / edges.y, 1 / edges.z}.as<Real>(), notes};
  }

  void multiply(const Chunk& chunk, const Notes& notes) {
    layers_.to_cells(chunk.of(0), chunk.layers, dimensions(), velocity_);
    for (int bundle = 1; bundle < bundle_count(); ++bundle) {
      const Product<Real> task = product(bundle, notes);
      layers_.to_cells(chunk.of(bundle), chunk.layers, task.factors(), work_);
      parallel_for(stream_, "multiply", cells_in(chunk.layers),
                   Multiply<Real>{view(velocity_), view(work_), task});
      layers_.to_modes(work_, chunk.layers, task.results(), chunk.of(bundle));
    }
  }

  /// Rows of kept modes take less room than the cells' values, and so borrow theirs.
  void multiply_fused([[maybe_unused]] const Chunk& chunk, [[maybe_unused]] const Notes& notes) {
    if constexpr (can_fuse<Real>) {
      const auto to_rows = [&](int bundle, Buffer<Real>& room) {
        Fused::Layers layers{chunk.of(bundle), chunk.of(bundle), chunk.layers};
        if (held_.flat) return layers;
        layers.rows = reinterpret_cast<Mode*>(room.data());
        fused_->to_rows(held_, 3, layers);
        return layers;
      };
      const Fused::Layers velocity = to_rows(0, velocity_);
      for (int bundle = 1; bundle < bundle_count(); ++bundle) {
        const Product<Real> task = product(bundle, notes);
        const Fused::Layers factor = to_rows(bundle, work_);
        fused_->multiply(held_, task, velocity.rows, factor.rows, chunk.layers);
        if (!held_.flat) fused_->to_columns(held_, task.results(), factor);
      }
    }
  }

  Stream& stream_;
  const Communicator& ranks_;
  const flow::Description& flow_;
  const Settings& settings_;
  HeldModes held_;
  fluid::Slab slab_;
  int room_;
  Bundles<Real> bundles_;
  ColumnTransforms<Real> columns_;
  LayerTransforms<Real> layers_;
  Buffer<Real> velocity_, work_;
  std::optional<Fused> fused_;
};

}  // namespace roil::spectral
