#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "roil/flow/lbm/field_layout.hpp"
#include "roil/flow/lbm/fields/cell_state.hpp"
#include "roil/flow/lbm/links/boundary.hpp"

namespace roil::lbm {

/// Which step a block is about to take, and the arrays through which its flow is coupled to scalars
/// and tracers. The pointers are to device memory, and are explained in `StepParameters`.
struct StepState {
  DeviceClock* clock;
  int step_in_batch;
  const double* temperature;
  Vec3<float>* velocity;
};

/// The populations or moments of one slab, and the kernels that work on them. This interface hides
/// the stencil and the storage from the rest of the engine. Pointers are to device memory.
class FlowField {
 public:
  static std::unique_ptr<FlowField> create(Stream& stream, const Settings& settings,
                                           Storage storage, const fluid::Slab& slab,
                                           Boundary& boundary);
  virtual ~FlowField() = default;

  /// A step calls this once, and then `stream_collide` for each of the boundary's layer ranges.
  virtual void apply_boundary_rules(StepState now) = 0;
  virtual void stream_collide(StepState now, const LayerRange& layers) = 0;

  /// f_out + f_in for each link, as the next step will find them.
  virtual void link_exchange(StepState now, double* sums) = 0;

  virtual void read(StepState now, CellSelection cells, CellState* states) = 0;
  /// Copies the populations that the next step will stream into `values`, or adds them.
  virtual void read_outgoing(int step_in_batch, std::span<const Population> populations,
                             double* values, bool adds) = 0;
  /// The methods from here on take ranges of cells, and no lists. The moments are those after a
  /// collision, except that their momentum is the velocity.
  virtual void set(StepState now, CellSelection cells, const Moments<float>* moments) = 0;

  /// The stored values as [cell][value], which is the same on any device.
  virtual void save(StepState now, CellSelection cells, std::byte* values) = 0;
  virtual void restore(StepState now, CellSelection cells, const double* values) = 0;

  /// The stored values as [value][cell], for another rank's ghost cells.
  virtual void pack_ghosts(int step_in_batch, CellSelection cells, std::byte* values) = 0;
  virtual void unpack_ghosts(int step_in_batch, CellSelection cells, const std::byte* values) = 0;
};

}  // namespace roil::lbm
