#pragma once

// The lattice Boltzmann engine, as a program sees it. All quantities are in the lattice units of
// the domain's grid.
//
// The engine steps a list of `Block`s. Each of the folders below includes only earlier ones:
//
//   lattice/      stencils and moments
//   collisions/   a header for each collision operator, and their registry
//   setup/        the description of a flow, and its initial state
//   fields/       the storage of populations or moments, and the sweep that streams and collides
//   boundaries/   a header for each boundary rule, and their registry
//   links/        the lists of links, and the kernels that apply the rules to them
//   levels/       the blocks of a refined flow, and the interfaces between them

#include <memory>
#include <vector>

#include "roil/device/device.hpp"
#include "roil/flow/lbm/setup/settings.hpp"
#include "roil/flow/lbm/totals.hpp"
#include "roil/flow/readout.hpp"
#include "roil/model/archive.hpp"

namespace roil::lbm {

using flow::CellValues;
using flow::Change;

/// The flow has become unstable in `cell` of the block `box`, at `step` or in the few steps before.
struct BlowUp : InstabilityError {
  BlowUp(std::int64_t step, Vec3<int> cell, int box)
      : InstabilityError("the flow has become unstable"), step(step), cell(cell), box(box) {}

  std::int64_t step;
  Vec3<int> cell;
  int box;
};

/// A flow on a device. Reading or advancing one that has become unstable throws BlowUp.
class Engine : public flow::Readout {
 public:
  /// `settings` and `device` must outlive the engine. Throws DeviceError if the flow doesn't fit.
  /// The device's ranks share the flow and call every method together, but only the first rank gets
  /// the complete results of a read.
  static std::unique_ptr<Engine> create(Device& device, const Settings& settings, Storage storage);
  /// Estimates of the memory on each rank's device, and of what `save` stores.
  static std::size_t device_bytes(const Settings& settings, Storage storage, int ranks = 1);
  static std::size_t state_bytes(const Settings& settings, Storage storage);

  /// Sets the initial state. A resumed run calls `restore` instead.
  virtual void start() = 0;
  /// The result doesn't depend on how the steps are split over calls.
  virtual void advance(std::int64_t steps) = 0;
  virtual std::int64_t step() const = 0;

  virtual Totals totals() = 0;
  /// The changes of the velocity and then of each scalar, since the last call or the start.
  virtual std::vector<Change> change() = 0;
  virtual void add_to_means() = 0;
  virtual void clear_means() = 0;

  /// The boxes of the refined flow that saved an archive, or none.
  static std::vector<fluid::LevelBox> saved_boxes(const Archive& archive, const Grid& grid);

  /// The state goes under "lbm/", and can be restored on any device and with any storage.
  virtual void save(Archive& archive) = 0;
  virtual void restore(const Archive& archive) = 0;
};

}  // namespace roil::lbm
