#pragma once

// The description of a lattice Boltzmann flow, in lattice units: the cell size, the time step and
// the density are 1.

#include <array>
#include <cstdint>
#include <vector>

#include "roil/flow/description.hpp"
#include "roil/flow/lbm/collisions/collision.hpp"
#include "roil/model/geometry/levels.hpp"
#include "roil/model/geometry/voxelization.hpp"

namespace roil::lbm {

using flow::Buoyancy;
using flow::Field;
using flow::Scalar;
using flow::Tracers;
using fluid::Grid;

/// A link holds its cell in 16 bits an axis, and a cell its body in 8 bits.
constexpr int max_cells_per_axis = 65535;
constexpr std::size_t max_bodies = 254;
/// The finest level of refinement. A graph holds 2^level steps of that level for each of the
/// domain.
constexpr int max_level = 8;
/// In the finest level's units. The fluxes between levels are explicit, and stable up to this.
constexpr double max_refined_diffusivity = 0.25;
/// In `Settings::placement`, the flag of a fluid cell that a finer block covers. The block treats
/// such a cell as solid.
constexpr std::uint8_t covered_flag = max_bodies + 1;

/// The precision in which the field is stored.
enum class Storage { half, single, double_ };

/// The velocity of an inlet or of a wall's surface.
struct Motion {
  /// Empty at rest.
  Field<Vec3d> velocity;
  /// A velocity that depends on time is evaluated every few steps, and interpolated linearly.
  bool time_dependent = false;
};

/// The boundary condition on one face of the domain.
struct Face {
  /// `coarser` is a block's face that lies within its parent.
  enum class Type { periodic, wall, slip, inlet, outlet, coarser };

  Type type = Type::periodic;
  Motion motion;
  /// An outlet's pressure, and the depth in cells of its absorbing (sponge) layer. With any depth
  /// above zero, the pressure also gives way to long sound waves.
  double pressure = 0, absorbing_layer = 0;
  /// Whether the viscosity rises towards the outlet within the absorbing layer.
  bool raises_viscosity = true;

  bool is_open() const { return type == Type::inlet || type == Type::outlet; }
};

struct Body {
  Motion motion;
  /// Torques are taken about this point.
  Vec3d centre{};
  /// The finest of `Settings::boxes` that contains all of the body within the domain.
  int enclosing_box = 0;
};

/// The pressure that balances a uniform force. The two together move nothing, so the lattice
/// carries neither and is not compressed. This pressure is only added to the pressures and loads
/// that are read.
struct Hydrostatic {
  Vec3d acceleration{}, origin{};

  double at(Vec3d point) const { return dot(acceleration, point - origin); }
};

/// A block of finer cells, with the bodies as its own grid sees them.
struct Refinement {
  fluid::LevelBox box;
  fluid::Voxelization placement;
};

/// The population that leaves a cell, in the direction of the neighbour with this index.
struct Population {
  Vec3<std::uint16_t> cell;
  std::uint8_t direction;

  /// The order of links: by cell, and then by direction.
  constexpr std::uint64_t key() const {
    return ((std::uint64_t{cell.z} << 16 | cell.y) << 16 | cell.x) << 8 | direction;
  }
};

/// A link along which a block trades populations with a block of the next level, up or down.
struct CoupledLink {
  static constexpr int no_wall = -1;
  Population leaving;
  /// The share of the link that is traded.
  std::uint8_t eighths;
  /// The patch off which the rest bounces. With `no_wall`, the rest does what it would on one grid.
  std::int16_t wall = no_wall;

  std::uint64_t key() const { return leaving.key(); }
};

struct Settings : flow::Description {
  Collision collision = find_collision("trt");
  /// The constants of the subgrid models. At most one is not zero.
  double smagorinsky_constant = 0, qr_constant = 0;
  /// x-, x+, y-, y+, z-, z+. They agree with `grid.periodic`.
  std::array<Face, 6> faces;
  std::vector<Body> bodies;
  fluid::Voxelization placement;
  /// Over this many steps, inlets and surfaces go smoothly from the initial velocity to their own.
  double ramp_steps = 0;
  /// If empty, the pressure is worked out from the initial velocity.
  Field<double> initial_pressure;
  Hydrostatic hydrostatic;
  /// A typical speed, or zero if none is known. TRT tells a short step from a low viscosity by it.
  double reference_speed = 0;
  /// Whether a domain with no outlet gets back the mass that its bodies and inlets lose.
  bool conserves_mass = true;
  /// Whether absorbing outlets hold their pressure against changes that are slower than any echo,
  /// such as those from a pulsing inlet.
  bool holds_mean_pressure = false;
  /// The finer blocks, as `fluid::lay_levels` orders them after the domain's box.
  std::vector<Refinement> refinements;

  /// Where a block lies in a refined flow. The engine fills this in, for each block's own settings.
  struct Nesting {
    /// The whole flow's settings, or null if it is not refined.
    const Settings* whole = nullptr;
    /// Among `boxes()` of the whole flow.
    int index = 0;
    fluid::LevelBox box;
    /// In the order of their keys.
    std::vector<CoupledLink> coupled_links;
  } nesting;

  const Settings& whole() const { return nesting.whole ? *nesting.whole : *this; }
  /// The domain's box, and then those of `refinements`.
  std::vector<fluid::LevelBox> boxes() const {
    std::vector<fluid::LevelBox> all = {{.grid = grid}};
    for (const Refinement& each : refinements) all.push_back(each.box);
    return all;
  }
  const fluid::Voxelization& placement_in(std::size_t box) const {
    return box == 0 ? placement : refinements[box - 1].placement;
  }
  /// The finest level's cells along one cell of the domain.
  int finest_scale() const { return refinements.empty() ? 1 : refinements.back().box.scale(); }

  double relaxation_time() const { return 0.5 + 3 * viscosity; }
};

}  // namespace roil::lbm
