#pragma once

#include <span>
#include <vector>

#include "roil/device/buffer.hpp"
#include "roil/flow/lbm/boundaries/registry.hpp"
#include "roil/flow/lbm/links/controller_tuning.hpp"
#include "roil/flow/lbm/links/link_table.hpp"
#include "roil/flow/lbm/links/wall_terms.hpp"

namespace roil::lbm {

/// What the kernel that applies the rules needs of a `Boundary`.
struct BoundaryView {
  const Link* links;
  BoundaryRules rules;
  MovingWalls walls;
  /// Null unless lost mass is returned.
  const PressureController::State* mass_return;
  /// By link: the part of f_in that another level supplies. Null unless the flow is refined.
  const double* from_other_levels;
};

/// A block's patches and links on the device, with the state that their rules share.
class Boundary {
 public:
  /// All ranks call this together. A flow has one pressure controller, which is that of its
  /// coarsest block. `root` is that block's boundary, or null if this is it.
  Boundary(Stream& stream, const Settings& settings, Stencil stencil, LinkTable table,
           Boundary* root);
  Boundary(const Boundary&) = delete;
  Boundary& operator=(const Boundary&) = delete;

  std::span<const Patch> patches() const { return patches_; }
  std::span<const LayerRange> layer_ranges() const { return layer_ranges_; }

  /// These point to device memory.
  std::span<const Link> links() const { return {links_.data(), links_.size()}; }
  const BoundaryCell* boundary_cells() const { return boundary_cells_.data(); }
  CellTypes cell_types() const { return {cell_types_.size() > 0 ? cell_types_.data() : nullptr}; }
  double* from_other_levels() const { return from_other_levels_.data(); }
  BoundaryView view() const;

  void prepare_batch(std::int64_t step) { wall_terms_.prepare_batch(step); }

  bool owns_controller() const { return &root_ == this; }
  const PressureController& controller() const { return root_.controller_; }
  /// One element.
  Buffer<PressureController::State>& controller_state() { return root_.controller_state_; }
  /// Steps the controller on the host, from the mass that all ranks have lost. A single rank leaves
  /// that to one of the step's kernels.
  void step_controller_across_ranks();

 private:
  Stream& stream_;
  Boundary& root_;
  ControlledLinks controlled_links_;
  PressureController controller_{};
  Buffer<PressureController::State> controller_state_;
  std::vector<Patch> patches_;
  std::vector<LayerRange> layer_ranges_;
  Buffer<Link> links_;
  Buffer<BoundaryCell> boundary_cells_;
  Buffer<std::uint8_t> cell_types_;
  Buffer<double> from_other_levels_;
  WallTerms wall_terms_;
};

}  // namespace roil::lbm
