#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <vector>

#include "roil/flow/halo.hpp"
#include "roil/flow/lbm/clock.hpp"
#include "roil/flow/lbm/diagnostics.hpp"
#include "roil/flow/lbm/flow_field.hpp"
#include "roil/flow/lbm/loads.hpp"
#include "roil/flow/lbm/scalar_field.hpp"
#include "roil/flow/lbm/setup/initial_state.hpp"

namespace roil::lbm {

/// A box of cells at one spacing, with its flow, its scalars and its patches of links. A block
/// works in its own lattice units and counts its own steps. Each rank holds one slab of it, and all
/// ranks call every method together.
class Block {
 public:
  /// `stream` and `settings` must outlive the block. `root` is the coarsest block, or null if this
  /// is it.
  Block(Stream& stream, const Settings& settings, Storage storage, Block* root);

  /// Estimates of the memory on each rank's device, and of what `save` stores.
  static std::size_t device_bytes(const Settings& settings, std::size_t cut_links, Storage storage,
                                  int ranks);
  static std::size_t state_bytes(const Settings& settings, Storage storage);

  const Settings& settings() const { return settings_; }
  const flow::Halo& halo() const { return halo_; }
  const fluid::Slab& slab() const { return halo_.slab(); }
  const Boundary& boundary() const { return boundary_; }
  /// By cell, on the device, as of the last step. Null without scalars or tracers.
  const Vec3<float>* velocity() const { return velocity_.data(); }

  /// By cell, on the device: a scalar's values before a step, and its sources.
  const double* scalar_values(std::size_t scalar, int step_in_batch) {
    return scalars_[scalar].before_step(step_in_batch).data();
  }
  double* scalar_sources(std::size_t scalar) const { return scalars_[scalar].sources(); }

  void start(const InitialState& initial);

  /// These four only enqueue work, which on a single rank a graph can capture. A step is the
  /// flow's, and then the scalars'.
  void enqueue_flow_step(int step_in_batch);
  void enqueue_scalar_step(int step_in_batch);
  void enqueue_end_of_batch() { clock_.end_batch(batch_length()); }
  /// As `FlowField` has it.
  void read_outgoing(int step_in_batch, std::span<const Population> populations, double* values,
                     bool adds) {
    field_->read_outgoing(step_in_batch, populations, values, adds);
  }
  /// Tells the block that this many steps have been enqueued, and prepares the moving walls for the
  /// next.
  void count_steps(int steps);
  std::int64_t step() const { return step_; }
  int step_in_batch() const { return static_cast<int>(step_ % batch_length()); }

  /// Loads are means over two steps, so call this before the last step ahead of `totals`.
  void record_loads(int step_in_batch) { loads_.record(state_at(step_in_batch)); }
  /// A step renews only the nearest layer of ghost cells. Reading needs them all.
  void refresh_ghosts();
  std::optional<Clock::Instability> first_instability(std::int64_t checked) const {
    return clock_.first_instability(checked, slab());
  }

  /// These are as `Engine`'s, for the block's own cells, and without the hydrostatic loads.
  Totals totals();
  std::vector<flow::Change> change();
  void add_to_means() { diagnostics_.add_to_means(now()); }
  void clear_means() { diagnostics_.clear_means(); }
  std::vector<flow::CellValues> read(const fluid::Region& region);
  std::vector<flow::CellValues> read(const std::vector<Vec3<int>>& cells);
  std::vector<double> read_scalar(int scalar, const std::vector<Vec3<int>>& cells);
  void save(Archive& archive);
  void restore(const Archive& archive);

 private:
  /// Transfers to and from the host go in pieces of this many cells, which bounds their memory.
  static constexpr std::int64_t piece_cells = 1 << 18;

  int batch_length() const { return batch_steps * settings_.nesting.box.scale(); }
  /// The start of the names of its entries in a checkpoint.
  std::string entry_prefix() const;
  StepState state_at(int step_in_batch);
  StepState now() { return state_at(step_in_batch()); }
  void set_step(std::int64_t step);

  /// Sends `layers` layers to each neighbouring rank, and calls `meanwhile` while they travel.
  template <class Work>
  void exchange_ghosts(int step_in_batch, int layers, Work meanwhile);
  template <class Cells, class CellAt>
  std::vector<flow::CellValues> read_cells(const Cells& cells, CellAt cell_at);

  /// Calls `work` with each piece of the slab's own cells.
  template <class Work>
  void each_piece(Work work) const {
    const std::int64_t end = slab().first_cell() + slab().owned_cells();
    for (std::int64_t first = slab().first_cell(); first < end; first += piece_cells)
      work(CellSelection{first, std::min(end - first, piece_cells)});
  }

  Stream& stream_;
  const Settings& settings_;
  FieldLayout layout_;
  flow::Halo halo_;
  Clock clock_;
  std::int64_t step_ = 0;
  Boundary boundary_;
  std::unique_ptr<FlowField> field_;
  /// Two messages to send, and two to receive.
  Buffer<std::byte> ghost_messages_;
  Buffer<Vec3<float>> velocity_;
  std::deque<ScalarField> scalars_;
  Diagnostics diagnostics_;
  BodyLoads loads_;
};

}  // namespace roil::lbm
