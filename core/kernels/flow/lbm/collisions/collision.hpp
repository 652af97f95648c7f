#pragma once

// What the rest of Roil knows of a collision operator. registry.hpp says how to add one.

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace roil::lbm {

/// Up to this Reynolds number of a cell, u dx / ν, a flow needs no extra damping to stay stable.
inline constexpr double resolved_cell_reynolds = 13;

struct Collision {
  /// The choice in a deck, and the phrase and paper for a report's methods.
  std::string_view name, description, citation;
  /// 19 or 27. Every collision uses D2Q9 in two dimensions.
  int velocities_in_3d = 19;
  /// Whether the field holds only the ten lowest moments, in place of the populations.
  bool stores_moments = false;
  /// Whether it drains the eddies that the grid can't resolve, with no subgrid model.
  bool damps_unresolved = false;
  /// Without such damping, a flow may blow up above this Reynolds number of a cell.
  double max_cell_reynolds = resolved_cell_reynolds;
  /// Above this relaxation time, walls slip or viscous motion lags noticeably.
  double max_relaxation_time = 1.5;

  constexpr int velocities(bool flat) const { return flat ? 9 : velocities_in_3d; }
  /// Such as "D3Q19".
  std::string stencil_name(bool flat) const {
    return (flat ? "D2Q" : "D3Q") + std::to_string(velocities(flat));
  }
};

/// What a collision derives its own parameters from, in lattice units.
struct CollisionSetup {
  /// τ = 3 ν + 1/2.
  double relaxation_time;
  /// A typical speed of the flow, or zero if none is known.
  double reference_speed;
};

/// All registered collisions.
std::span<const Collision> collisions();
std::vector<std::string> collision_names();
/// Throws std::invalid_argument if none has this name.
const Collision& find_collision(std::string_view name);

}  // namespace roil::lbm
