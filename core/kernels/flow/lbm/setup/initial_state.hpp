#pragma once

#include <span>
#include <vector>

#include "roil/flow/halo.hpp"
#include "roil/flow/lbm/lattice/moments.hpp"
#include "roil/flow/lbm/setup/settings.hpp"

namespace roil::lbm {

/// The initial velocity on the host, with the pressure and the viscous stress that are consistent
/// with it. Without them, a flow would start with sound waves.
class InitialState {
 public:
  /// `coarser` is the state of the block's parent, if it has one, and must outlive this.
  InitialState(const Settings& settings, const flow::Halo& halo, const InitialState* coarser);

  /// Fills `all` with the moments, as after a collision, of the slab's own cells from `first` on.
  void find_moments(std::int64_t first, std::span<Moments<float>> all) const;

 private:
  Vec3<float> stated_velocity(std::int64_t index) const;
  /// Whether all cells of this rank's slab have `uniform_velocity_`.
  bool is_uniform() const;
  /// The velocity's derivative by central differences, or one-sided ones at a face.
  Vec3<float> derivative(Vec3<int> cell, int axis) const;
  void solve_pressure(const flow::Halo& halo);
  /// Calls `visit(cell, outwards)` for each cell's side that lies on a face towards the parent.
  template <class Visit>
  void each_interface_side(Visit visit) const;
  /// The pressure that the velocity causes, at a point of the domain. Only a refined flow has it.
  double dynamic_pressure(Vec3d point) const;
  /// The parent's, at the centre of a cell of this block's whole grid.
  double coarser_pressure(Vec3<int> cell) const;
  /// The pressure of the fluid at rest: that of the outlets, or else the weight of the fluid
  /// between walls.
  double resting_pressure(Vec3d point) const;

  const Settings& settings_;
  const fluid::Slab& slab_;
  const InitialState* coarser_;
  /// The velocity of all cells, if `velocity_` is empty.
  Vec3<float> uniform_velocity_{};
  /// By cell, or empty if not needed. Only the velocity has ghost cells.
  std::vector<Vec3<float>> velocity_;
  std::vector<float> pressure_;
  /// In a refined flow: `pressure_` of all ranks.
  std::vector<float> whole_pressure_;
};

}  // namespace roil::lbm
