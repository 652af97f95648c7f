#include <algorithm>
#include <cmath>
#include <numbers>

#include "roil/device/loops/parallel_sum.hpp"
#include "roil/device/parallel_for.hpp"
#include "roil/flow/lbm/fields/transfers.hpp"
#include "roil/flow/lbm/flow_field.hpp"
#include "roil/flow/lbm/links/link_kernels.hpp"
#include "roil/flow/lbm/setup/absorbing_layers.hpp"

namespace roil::lbm {
namespace {

/// `FindIncoming::ceiling`: three times a power of two that exceeds the grid's cross-sections.
double mass_loss_ceiling(const Grid& grid) {
  const std::int64_t layer = grid.size() / std::min(grid.cells.x, grid.cells.y);
  return std::ldexp(3,
                    std::ilogb(layer + std::int64_t{!grid.flat} * grid.cells.x * grid.cells.y) + 1);
}

struct StepControllerAlone {
  ControllerStep step;
  ROIL_HD void operator()(int /*index*/) const { step(); }
};

/// The part of a `FlowField` that depends on the storage alone.
template <class Stored>
class StoredField : public FlowField {
 public:
  using Real = Arithmetic<Stored>;

  StoredField(Stream& stream, const Settings& settings, const FieldLayout& layout,
              const fluid::Slab& slab, Boundary& boundary)
      : stream_(stream),
        settings_(settings),
        slab_(slab),
        boundary_(boundary),
        pack_(layout.pack(stream.on_gpu(), slab.grid.cells.x)),
        values_(stream, layout.stored_values(slab.grid)),
        incoming_(stream, boundary.links().size()),
        unused_loss_(stream, 1) {
    const std::vector<double> profiles = absorbing_layer_profiles(settings, slab);
    absorbing_layers_ = Buffer(stream, std::vector<Real>(profiles.begin(), profiles.end()));
  }

 protected:
  StepParameters<Real> parameters(StepState now) const {
    const Buoyancy buoyancy = settings_.buoyancy.value_or(Buoyancy{});
    const double smagorinsky = settings_.smagorinsky_constant;
    return {.grid = slab_.grid,
            .first_index = static_cast<std::uint32_t>(slab_.global.index(slab_.origin)),
            .cell_types = boundary_.cell_types(),
            .clock = now.clock,
            .step_in_batch = now.step_in_batch,
            .relaxation_time = Real(settings_.relaxation_time()),
            .smagorinsky_factor = Real(18 * std::numbers::sqrt2 * smagorinsky * smagorinsky),
            .qr_factor = Real(36 * settings_.qr_constant),
            .acceleration = settings_.acceleration.as<Real>(),
            .absorbing_layers = absorbing_layers_.size() > 0 ? absorbing_layers_.data() : nullptr,
            .temperature = settings_.buoyancy ? now.temperature : nullptr,
            .reference_temperature = buoyancy.reference,
            .buoyancy = buoyancy.acceleration.as<Real>(),
            .velocity = now.velocity};
  }

  void sweep(StepState now, const LayerRange& layers, Stencil stencil) {
    const SweepRange range = slab_.grid.flat
                                 ? SweepRange{layers.first, layers.end, 0, 1}
                                 : SweepRange{0, slab_.grid.cells.y, layers.first, layers.end};
    const Sweep<Stored> task{FieldLayout::scheme_of(settings_), values_.data(), pack_,
                             parameters(now), range};
    detail::Launch launch(stream_, "stream and collide");
    if (!stream_.on_gpu()) {
      sweep_on_cpu(task, CorrectIncoming<Real>{stencil, boundary_.links(), incoming_.data()});
    } else if constexpr (ROIL_HAS_CUDA) {
      sweep_on_gpu(stream_, task);
    }
    launch.finish();
  }

  /// Several ranks must add up their losses first, and so step the controller on the host.
  ControllerStep controller_step() const {
    return {boundary_.controller(), slab_.is_global() && boundary_.owns_controller()
                                        ? boundary_.controller_state().data()
                                        : nullptr};
  }

  int link_count() const { return static_cast<int>(incoming_.size()); }

  Stream& stream_;
  const Settings& settings_;
  const fluid::Slab& slab_;
  Boundary& boundary_;
  int pack_;
  Buffer<Stored> values_;
  Buffer<Real> incoming_, absorbing_layers_;
  /// Takes the loss of mass that `link_exchange` finds, which must not reach the controller.
  Buffer<double> unused_loss_;
};

template <class Field>
class FlowFieldOf final : public StoredField<typename Field::Stored> {
  using Stored = typename Field::Stored;
  using Base = StoredField<Stored>;
  using Base::boundary_;
  using Base::incoming_;
  using Base::parameters;
  using Base::slab_;
  using Base::stream_;

 public:
  using Base::Base;

  void apply_boundary_rules(StepState now) override {
    find_incoming(now, &boundary_.controller_state().data()->mass_loss, nullptr);
    // The kernels that would step the controller don't run in a block that finer ones cover whole.
    if (this->link_count() == 0 && boundary_.controller().gain != 0 &&
        (stream_.on_gpu() || !Field::stores_moments))
      parallel_for(stream_, "step controller", 1, StepControllerAlone{this->controller_step()});
    if constexpr (!Field::stores_moments) {
      parallel_for(
          stream_, "store incoming", this->link_count(),
          StoreIncoming<Field>{field(now.step_in_batch), parameters(now), boundary_.links().data(),
                               incoming_.data(), this->controller_step()});
    }
  }

  void stream_collide(StepState now, const LayerRange& layers) override {
    if (layers.first == layers.end) return;
    this->sweep(now, layers, Field::stencil);
    if constexpr (Field::stores_moments) {
      if (!stream_.on_gpu()) return this->controller_step()();
      with_scheme<Stored>(FieldLayout::scheme_of(this->settings_),
                          [&](const auto& collision, auto type) {
                            if constexpr (std::is_same_v<typename decltype(type)::type, Field>)
                              this->update_boundary_cells(now, layers, collision);
                          });
    }
  }

  void link_exchange(StepState now, double* sums) override {
    find_incoming(now, this->unused_loss_.data(), sums);
  }

  void read(StepState now, CellSelection cells, CellState* states) override {
    parallel_for(stream_, "read states", cells.count,
                 ReadStates<Field>{field(now.step_in_batch), parameters(now), cells, states});
  }
  void read_outgoing(int step_in_batch, std::span<const Population> populations, double* values,
                     bool adds) override {
    parallel_for(stream_, "read outgoing", static_cast<int>(populations.size()),
                 ReadOutgoing<Field>{field(step_in_batch), populations.data(), values, adds});
  }

  void set(StepState now, CellSelection cells, const Moments<float>* moments) override {
    set_cells(now, cells, moments, nullptr);
  }

  void save(StepState now, CellSelection cells, std::byte* values) override {
    pack_values(now.step_in_batch, cells, boundary_.cell_types(), values, Field::values_per_cell,
                1);
  }
  void restore(StepState now, CellSelection cells, const double* values) override {
    set_cells(now, cells, nullptr, values);
  }

  void pack_ghosts(int step_in_batch, CellSelection cells, std::byte* values) override {
    pack_values(step_in_batch, cells, {}, values, 1, cells.count);
  }
  void unpack_ghosts(int step_in_batch, CellSelection cells, const std::byte* values) override {
    parallel_for(stream_, "unpack values", cells.count,
                 UnpackValues<Field>{field(step_in_batch), slab_.grid, cells,
                                     reinterpret_cast<const Stored*>(values)});
  }

 private:
  Field field(int step_in_batch) const {
    return Field::before_step(step_in_batch, {this->values_.data(), slab_.grid.cells, this->pack_});
  }

  void find_incoming(StepState now, double* mass_loss, double* exchanged) {
    parallel_sum(stream_, "find incoming", this->link_count(), mass_loss,
                 FindIncoming<Field>{field(now.step_in_batch), parameters(now), boundary_.view(),
                                     incoming_.data(), exchanged,
                                     mass_loss_ceiling(this->settings_.whole().grid),
                                     this->settings_.nesting.box.cell_volume()});
  }

  template <class Operator>
  void update_boundary_cells(StepState now, const LayerRange& layers, const Operator& collision) {
    // An isolated cell uses only a part of each cache line that it loads. With more such cells in
    // flight, the lines leave the GPU's cache before a neighbour has used the rest.
    const int threads_per_processor = 128, isolated = layers.isolated_cells;
    const int workers = std::min(isolated, threads_per_processor * stream_.device().processors());
    parallel_for(stream_, "update boundary cells", workers + layers.cells - isolated,
                 UpdateBoundaryCells<Field, Operator>{
                     field(now.step_in_batch), parameters(now),
                     boundary_.boundary_cells() + layers.first_cell, incoming_.data(),
                     this->controller_step(), isolated, workers, collision});
  }

  void set_cells(StepState now, CellSelection cells, const Moments<float>* moments,
                 const double* values) {
    parallel_for(
        stream_, "set cells", cells.count,
        SetCells<Field>{field(now.step_in_batch), parameters(now), cells.first, moments, values});
  }

  void pack_values(int step_in_batch, CellSelection cells, CellTypes cell_types, std::byte* values,
                   std::int64_t cell_stride, std::int64_t value_stride) {
    parallel_for(stream_, "pack values", cells.count,
                 PackValues<Field>{field(step_in_batch), slab_.grid, cell_types, cells.first,
                                   reinterpret_cast<Stored*>(values), cell_stride, value_stride});
  }
};

template <class Stored, class... Arguments>
std::unique_ptr<FlowField> create_field(const Scheme& scheme, Arguments&... arguments) {
  std::unique_ptr<FlowField> field;
  with_scheme<Stored>(scheme, [&](const auto& /*collision*/, auto type) {
    field = std::make_unique<FlowFieldOf<typename decltype(type)::type>>(arguments...);
  });
  return field;
}

}  // namespace

std::unique_ptr<FlowField> FlowField::create(Stream& stream, const Settings& settings,
                                             Storage storage, const fluid::Slab& slab,
                                             Boundary& boundary) {
  const FieldLayout layout(settings, storage);
  const Scheme scheme = FieldLayout::scheme_of(settings);
  if (storage == Storage::half)
    return create_field<Half>(scheme, stream, settings, layout, slab, boundary);
  if (storage == Storage::single)
    return create_field<float>(scheme, stream, settings, layout, slab, boundary);
  return create_field<double>(scheme, stream, settings, layout, slab, boundary);
}

}  // namespace roil::lbm
