#pragma once

#include <vector>

#include "roil/flow/halo.hpp"
#include "roil/flow/lbm/engine.hpp"
#include "roil/flow/lbm/lattice/moments.hpp"

namespace roil::lbm {

/// The initial velocity, with the pressure and the stress that belong to it. Without those, a flow
/// would start with sound waves.
class InitialState {
 public:
  InitialState(const Settings& settings, const flow::Halo& halo);

  /// As after a collision, for consecutive ones of the slab's own cells.
  std::vector<Moments<float>> moments(std::int64_t first, std::int64_t count) const;

 private:
  Vec3<float> derivative(Vec3<int> cell, int axis) const;
  void solve_pressure(const flow::Halo& halo);
  /// That of the outlets, and the weight of the fluid between walls.
  double resting_pressure(Vec3<int> cell) const;

  const Settings& settings_;
  const fluid::Slab& slab_;
  /// Each is empty where it is not needed. The pressure has no ghosts.
  std::vector<Vec3<float>> velocity_;
  std::vector<float> pressure_;
};

}  // namespace roil::lbm
