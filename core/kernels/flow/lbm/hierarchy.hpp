#pragma once

#include <deque>
#include <vector>

#include "roil/flow/lbm/block.hpp"
#include "roil/flow/lbm/levels/interface.hpp"
#include "roil/flow/lbm/levels/scalar_interface.hpp"

namespace roil::lbm {

/// The blocks of a flow, in the order of `Settings::boxes`, and the interfaces between them. A flow
/// that is not refined has one block. All ranks call every method together.
class Hierarchy {
 public:
  /// `stream` and `settings` must outlive it.
  Hierarchy(Stream& stream, const Settings& settings, Storage storage);

  /// Estimates of the memory on each rank's device, and of what the blocks save.
  static std::size_t device_bytes(const Settings& settings, Storage storage, int ranks);
  static std::size_t state_bytes(const Settings& settings, Storage storage);

  std::deque<Block>& blocks() { return blocks_; }
  const std::deque<Block>& blocks() const { return blocks_; }
  const std::vector<fluid::LevelBox>& boxes() const { return boxes_; }

  void start();
  /// Enqueues a step of a block, and before it two steps of each of its finer blocks. With
  /// `records_loads`, each block records its loads ahead of its last step.
  void enqueue_step(int block, int step_in_batch, bool records_loads);

  /// These are over all blocks, in the units of the domain's grid.
  Totals totals();
  std::vector<flow::Change> change();

 private:
  std::vector<fluid::LevelBox> boxes_;
  /// By block. Empty unless the flow is refined.
  std::deque<Settings> block_settings_;
  std::deque<Block> blocks_;
  /// Interface k lies around block k + 1.
  std::deque<Interface> interfaces_;
  /// Likewise, and then by scalar.
  std::deque<std::deque<ScalarInterface>> scalar_interfaces_;
  std::vector<Totals::Load> hydrostatic_loads_;
};

}  // namespace roil::lbm
