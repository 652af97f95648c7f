#pragma once

// What a boundary rule is given: on the host while its links are set up, and on the device in each
// step. registry.hpp says how to add a rule.

#include <optional>
#include <span>

#include "roil/flow/lbm/boundaries/link.hpp"
#include "roil/flow/lbm/boundaries/moving_wall.hpp"
#include "roil/flow/lbm/boundaries/pressure_controller.hpp"

namespace roil::lbm {

struct RuleTraits {
  /// Whether fluid passes through the boundary.
  bool is_open = false;
  /// Whether f_in is just the partner, so that links trade populations and no mass can be lost.
  bool only_redirects = false;
  /// Whether the rule calls `LinkState::with_returned_mass`.
  bool returns_mass = false;
};

/// One link on the host. It starts as halfway bounce-back from a wall at rest, in a cell of the
/// whole grid.
struct LinkSetup {
  const Settings& settings;
  Stencil stencil;
  const Patch& patch;
  Link link;
  /// The faces that the link crosses: none for a body's, and several along the domain's edges.
  std::span<const int> faces;
  /// q, the part of the link's length that lies before the boundary.
  double fraction = 0.5;
  /// For a body's link: whether the neighbour along -c is fluid, with no wall in between.
  bool has_fluid_behind = false;
  std::optional<MovingLink> moving;

  Vec3<int> cell() const { return link.cell.as<int>(); }

  /// Gives the wall the sum of these motions' velocities, times `scale`.
  void move_wall(double scale, const std::array<const Motion*, 3>& motions) {
    // A smooth start from a moving fluid moves every wall at first.
    bool moves = settings.initial_velocity && settings.ramp_steps > 0;
    for (const Motion* motion : motions) moves |= motion && motion->velocity;
    if (!moves) return;
    const Vec3<int> c = link.c();
    moving = {Grid::centre(cell()) + c.as<double>() * fraction,
              c.as<double>() * (-6 * scale * stencil.weight(c)), motions};
  }
};

/// Whether a cell of the whole grid, or a periodic image of one, is fluid.
inline bool is_fluid(const Settings& settings, Vec3<int> cell) {
  cell = settings.grid.wrap(cell);
  return settings.grid.contains(cell) && settings.placement.solid[settings.grid.index(cell)] == 0;
}

/// Whether a cell within the domain belongs to the block's parent, or to a finer block.
inline bool is_of_other_level(const Settings& settings, Vec3<int> cell) {
  cell = settings.grid.wrap(cell);
  return !settings.grid.contains(cell) ||
         settings.placement.solid[settings.grid.index(cell)] == covered_flag;
}

/// What a rule with parameters of its own is constructed from.
struct RuleInputs {
  std::span<const Patch> patches;
  /// On the device.
  const PressureController::State* controller;
};

/// One link on the device, with the field as the last step left it.
template <class Field>
struct LinkState {
  using Real = typename Field::Real;

  const Field& field;
  const StepParameters<Real>& params;
  const MovingWalls& walls;
  /// Null unless lost mass is returned.
  const PressureController::State* mass_return;
  const Link& link;
  Vec3<int> partner_cell;
  /// Between f_out and the partner, as `Link` describes.
  Real interpolated;

  ROIL_INLINE Real weight() const { return Stencil{Field::stencil.size}.weight<Real>(link.c()); }

  /// Adds this link's share of the mass that `PressureController` returns.
  ROIL_INLINE Real with_returned_mass(Real population) const {
    if (mass_return) population += 6 * weight() * Real(mass_return->pressure);
    return population;
  }
};

}  // namespace roil::lbm
