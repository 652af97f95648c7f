#pragma once

#include <cstddef>

#include "roil/md/integrate/step_task.hpp"
#include "roil/md/neighbors/pair_list.hpp"
#include "roil/md/stepping/layout.hpp"

namespace roil::md {

/// The atoms, their groups and their pair lists on the device, and the way there and back.
template <class Real>
class DeviceState {
 public:
  /// Enqueues the search too, and the prune if the state's history has one.
  DeviceState(Stream& stream, const System& system, const Layout& layout, const State& state,
              const ListLimits& limits);

  StepTask<Real> task(int offset = 0) const {
    return {atoms_.view(), groups_.view(), control_.data(), offset};
  }
  ForceTask<Real> force_task(int offset, Tally tally, Share* shares = nullptr) const {
    return {atoms_.view(), control_.data(), offset, tally, shares};
  }
  PairList<Real>& list() { return list_; }

  /// Waits for the stream, and gives a copy of the control block, which `send` writes back.
  Control<Real> fetch();
  void send(const Control<Real>& control) { control_.upload(stream_, {&control, 1}); }

  /// Sorts the atoms, clears their forces, and fills the outer list.
  void rebuild();
  void tick(int steps);
  /// Of forces in fixed point, and otherwise zero. A change outdates all graphs.
  double force_capacity() const { return atoms_.view().force.capacity(); }
  void set_force_capacity(double capacity) {
    atoms_.quantum = capacity * std::numeric_limits<Real>::epsilon() / 2;
  }
  /// In fixed point, halts the clock if a sum of forces may have been rounded.
  void check_forces(int offset);
  /// Sets Control::audit.
  void audit_forces();
  void clear_forces() { atoms_.force.clear(stream_); }

  /// Enqueues the writing of the box, the positions and perhaps the velocities, by id, as vectors.
  void gather_frame(Vec3d* vectors, bool velocities);
  std::vector<Vec3d> download_forces();
  /// Gives the shares by id, with each atom's flux of momentum added.
  AtomShares download_shares(const Buffer<Share>& by_slot, bool moving);
  /// Sets the frame and the lists' history, with the last prune if `with_prune`.
  void download(State& state, std::int64_t built_step, bool with_prune);

 private:
  void set_box(Control<Real> control, const Box& box);
  void sort_and_search();
  void replay(const State& state, const ListHistory& history);

  Stream& stream_;
  Buffer<Control<Real>> control_;
  PinnedBuffer<Control<Real>> fetched_;
  Atoms<Real> atoms_;
  SpatialOrder<Real> order_;
  UpdateGroups groups_;
  PairList<Real> list_;
  SortAndScan algorithms_;
};

inline Tensor to_tensor(const Symmetric<double>& s) { return {s.xx, s.yy, s.zz, s.xy, s.xz, s.yz}; }

/// How many vectors `gather_frame` writes, and the frame that they make.
std::size_t frame_vectors(int atoms, bool velocities);
Frame unpack_frame(const Vec3d* vectors, int atoms, bool has_box, bool velocities);

}  // namespace roil::md
