#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "roil/md/forces/restraints/restraints.hpp"
#include "roil/md/neighbors/search_grid.hpp"
#include "roil/md/neighbors/verlet_buffer.hpp"
#include "roil/model/archive.hpp"
#include "roil/model/molecules/frame.hpp"

namespace roil::md {

/// What the grids and the lists' sizes were chosen for.
struct Basis {
  std::optional<Box> box;
  double density = 1;
  OccupiedRegion region;
};

/// What it takes to make the same pair lists again, and so to round each sum as before.
struct ListHistory {
  std::int64_t built_step;
  ListLengths capacity;
  Box built_box, pruned_box;
  /// By id. The pruned ones are wrapped, and absent where a prune is due anyway.
  std::vector<Vec3d> built, pruned;
};

/// A stage's progress, on the host.
struct State {
  Frame frame;
  std::int64_t step = 0;
  Anchors anchors;
  Descent descent{};
  Chain chain{};
  /// Of forces in fixed point: the load that they have room for.
  double force_capacity = 0;
  bool converged = false;
  /// The velocities lag by half of this.
  double timestep = 0;
  Calibration calibration;
  Basis basis;
  VerletBufferTuner::Motion motion;
  std::optional<ListHistory> lists;
};

void save_state(const State& state, Archive& archive);
/// Those of a saved state.
void scale_velocities(Archive& archive, double factor);
/// Of any number of atoms. Throws InputError.
Frame load_frame(const Archive& archive);
/// A saved State::timestep, if the archive has one.
std::optional<double> load_timestep(const Archive& archive);
/// Throws InputError unless the archive holds a state of that many atoms, and of that stage.
State load_state(const Archive& archive, int atoms, bool has_box, const Stage& stage);

}  // namespace roil::md
