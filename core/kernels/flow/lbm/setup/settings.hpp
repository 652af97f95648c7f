#pragma once

// The description of a lattice Boltzmann flow, in lattice units: the cell size, the time step and
// the density are 1.

#include <array>
#include <vector>

#include "roil/flow/description.hpp"
#include "roil/flow/lbm/collisions/collision.hpp"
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
  enum class Type { periodic, wall, slip, inlet, outlet };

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
};

/// The pressure that balances a uniform force. The two together move nothing, so the lattice
/// carries neither and is not compressed. This pressure is only added to the pressures and loads
/// that are read.
struct Hydrostatic {
  Vec3d acceleration{}, origin{};

  double at(Vec3d point) const { return dot(acceleration, point - origin); }
};

struct Settings : flow::Description {
  Collision collision = find_collision("trt");
  /// Zero for no subgrid model.
  double smagorinsky_constant = 0;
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

  double relaxation_time() const { return 0.5 + 3 * viscosity; }
};

}  // namespace roil::lbm
