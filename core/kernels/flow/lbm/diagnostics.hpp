#pragma once

#include "roil/flow/lbm/flow_field.hpp"

namespace roil::lbm {

/// Looks at a slab a few layers at a time, so that it needs little memory of its own. Totals and
/// changes are over all ranks, and cells are those of the slab's grid.
class Survey {
 public:
  Survey(Stream& stream, const fluid::Slab& slab, const Settings& settings, Flow& flow,
         int value_bytes);
  /// `value_bytes` are those of the field's storage. A checkpoint holds the bytes per cell too.
  static std::size_t bytes(const Settings& settings, const Grid& grid, int value_bytes);
  static std::size_t bytes_per_cell(const Settings& settings, int value_bytes);

  /// Call it before the last step ahead of `totals`.
  void note_loads(Instant now) { sum_loads(now, last_loads_); }
  /// All but the budgets.
  Totals totals(Instant now);
  Change change(Instant now);
  void add_to_means(Instant now);
  void clear_means();

  std::vector<CellValues> read(Instant now, const fluid::Region& region);
  std::vector<CellValues> read(Instant now, const std::vector<Vec3<int>>& cells);

  void save(Archive& archive);
  void restore(const Archive& archive);

  struct Mean {
    Vec3<float> velocity;
    float pressure;
  };

 private:
  /// Calls `work(stretch)` for stretches of layers that cover those from `first` to `last`.
  template <class Work>
  void each_stretch(Instant now, int first, int last, Work work);
  template <class Work>
  void each_own_stretch(Instant now, Work work);
  void sum_loads(Instant now, Buffer<Totals::Load>& loads);

  Stream& stream_;
  const Communicator& ranks_;
  const fluid::Slab& slab_;
  const Settings& settings_;
  Flow& flow_;
  Buffer<CellState> states_;
  Buffer<double> exchanges_;
  Buffer<Totals::Load> last_loads_, next_loads_;
  Buffer<Mean> means_;
  std::int64_t samples_ = 0;
  /// The velocity at the last call of `change`, and in double precision what its rounding left.
  Buffer<Vec3<float>> earlier_, earlier_rest_;
};

}  // namespace roil::lbm
