#pragma once

#include <vector>

#include "roil/device/ranks/communicator.hpp"
#include "roil/flow/lbm/cell_values.hpp"
#include "roil/flow/lbm/flow_field.hpp"
#include "roil/flow/lbm/totals.hpp"
#include "roil/model/archive.hpp"

namespace roil::lbm {

/// What outputs read of a block's flow: values at cells, totals, time averages and changes. The
/// field is read in chunks of a few layers, so this takes little memory on any grid. Totals and
/// changes are over all ranks, and cells are those of the slab's grid.
class Diagnostics {
 public:
  /// `value_bytes` are those of the field's storage.
  Diagnostics(Stream& stream, const fluid::Slab& slab, const Settings& settings, FlowField& field,
              CellTypes cell_types, int value_bytes);
  static std::size_t device_bytes(const Settings& settings, const Grid& grid, int value_bytes);
  static std::size_t state_bytes_per_cell(const Settings& settings, int value_bytes);

  /// Leaves the loads and the budgets empty.
  Totals totals(StepState now);
  flow::Change change(StepState now);
  void add_to_means(StepState now);
  void clear_means();

  std::vector<CellValues> read(StepState now, const fluid::Region& region);
  std::vector<CellValues> read(StepState now, const std::vector<Vec3<int>>& cells);

  /// The entries' names start with `prefix`.
  void save(Archive& archive, const std::string& prefix);
  void restore(const Archive& archive, const std::string& prefix);

 private:
  /// Calls `work(chunk)` for chunks that cover the layers along z from `first` to `last`,
  /// inclusive.
  template <class Work>
  void each_chunk(StepState now, int first, int last, Work work);
  template <class Work>
  void each_owned_chunk(StepState now, Work work);

  Stream& stream_;
  const Communicator& ranks_;
  const fluid::Slab& slab_;
  const Settings& settings_;
  FlowField& field_;
  CellTypes cell_types_;
  /// Of one chunk.
  Buffer<CellState> states_;
  Buffer<CellMean> means_;
  std::int64_t samples_ = 0;
  /// The velocity at the last call of `change`, and in double precision its rounding error.
  Buffer<Vec3<float>> earlier_, earlier_rest_;
};

}  // namespace roil::lbm
