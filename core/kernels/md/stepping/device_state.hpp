#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "roil/md/integrate/step_task.hpp"
#include "roil/md/neighbors/pair_list.hpp"
#include "roil/md/state/force_task.hpp"
#include "roil/md/state/view.hpp"
#include "roil/md/stepping/layout.hpp"

namespace roil::md {

/// The atoms, their groups and their pair lists on the device, with the copies to and from the
/// host.
template <class Real>
class DeviceState {
 public:
  /// Builds the pair lists too: those of the state's history if it has one, or else new ones.
  DeviceState(Stream& stream, const System& system, const Layout& layout, const HostState& state,
              const ListLimits& limits, const IntegratorParameters& parameters);

  StepTask<Real> task(int offset = 0) const {
    return {atoms_.view(), groups_.view(), control_.data(), offset, networks_.view()};
  }
  ForceTask<Real> force_task(int offset, Tally tally, EnergyAndVirial* per_atom = nullptr) const {
    return {atoms_.view(), control_.data(), offset, tally, per_atom};
  }
  StateView view() const;
  PairList<Real>& list() { return list_; }

  /// Waits for the stream, and gives a copy of the control block, which `send` writes back.
  Control<Real> fetch();
  void send(const Control<Real>& control) { control_.upload(stream_, {&control, 1}); }
  void send(const IntegratorParameters& parameters) {
    stream_.copy(&control_.data()->parameters, &parameters, sizeof parameters);
  }

  /// Both arrays are by id. New positions must be followed by a `rebuild`.
  void set_positions(std::span<const Vec3d> positions) { move_atoms(positions, false); }
  void set_velocities(std::span<const Vec3d> velocities);
  void scale_velocities(double factor);

  /// Sorts the atoms, clears their forces, and fills the outer list.
  void rebuild();
  void tick(int steps);
  /// The range of the forces in fixed point, and otherwise zero. A change outdates all graphs.
  double force_capacity() const { return atoms_.view().force.capacity(); }
  void set_force_capacity(double capacity) {
    atoms_.quantum = capacity * std::numeric_limits<Real>::epsilon() / 2;
  }
  /// In fixed point, halts the clock if a sum of forces may have been rounded.
  void check_forces(int offset);
  /// Sets Control::force_statistics.
  void take_force_statistics();
  void clear_forces() { atoms_.force.clear(stream_); }

  /// Enqueues the writing of the box, the positions and perhaps the velocities, by id, as vectors.
  void gather_frame(Vec3d* vectors, bool velocities);
  std::vector<Vec3d> download_forces();
  /// Puts the values in input order. If the atoms are `moving`, each virial gets its m v v too.
  PerAtomValues download_per_atom(const Buffer<EnergyAndVirial>& by_slot, bool moving);
  /// Sets the frame and the lists' history, with the last prune if `with_prune`.
  void download(HostState& state, std::int64_t built_step, bool with_prune);

 private:
  void set_box(Control<Real> control, const Box& box);
  void move_atoms(std::span<const Vec3d> positions, bool wrapped);
  void sort_and_search();
  /// Takes the atoms from where the lists were built, by way of the last prune, to the state's
  /// frame.
  void replay(const HostState& state, const ListHistory& history);

  Stream& stream_;
  Periodic periodic_;
  Buffer<Control<Real>> control_;
  PinnedBuffer<Control<Real>> fetched_;
  Atoms<Real> atoms_;
  SpatialOrder<Real> order_;
  UpdateGroups groups_;
  Networks<Real> networks_;
  PairList<Real> list_;
  SortAndScan algorithms_;
};

inline Tensor to_tensor(const Symmetric<double>& s) { return {s.xx, s.yy, s.zz, s.xy, s.xz, s.yz}; }

/// How many vectors `gather_frame` writes, and the frame that they make.
std::size_t frame_vectors(int atoms, bool velocities);
Frame unpack_frame(const Vec3d* vectors, int atoms, bool has_box, bool velocities);

}  // namespace roil::md
