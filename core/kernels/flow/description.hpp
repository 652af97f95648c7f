#pragma once

// What every solver is told of a flow. The unit of length is a cell's edge along x, and points are
// given in cells along each axis. The unit of time is the solver's own, which on a lattice is one
// step.

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "roil/model/geometry/grid.hpp"

namespace roil::flow {

/// A function of position and time. Many threads may call it at once.
template <class T>
using Field = std::function<T(Vec3d point, double time)>;

/// A temperature or a concentration that the flow carries, in any unit.
struct Scalar {
  double diffusivity = 0;
  Field<double> initial;
  /// The gain per unit time, which is evaluated once. May be empty.
  Field<double> source;
  /// The fixed value on each face and on each body. A wall without one is insulated.
  std::array<std::optional<double>, 6> on_faces;
  std::vector<std::optional<double>> on_bodies;
  /// The value in fluid that enters through an open face with no fixed value. Where fluid leaves,
  /// or if this is empty, the gradient across such a face is zero.
  Field<double> ambient;
};

/// Boussinesq's force: the fluid is accelerated by (first scalar - `reference`) `acceleration`.
struct Buoyancy {
  Vec3d acceleration;
  double reference;
};

/// Particles that follow the fluid. With a response time, they lag behind it by Stokes drag, and
/// fall.
struct Tracers {
  std::vector<Vec3d> positions;
  /// Zero for massless particles.
  double response_time = 0;
  Vec3d gravity{};
};

struct Description {
  fluid::Grid grid;
  double viscosity = 0;
  Vec3d acceleration{};
  /// Empty for a fluid at rest. The solver works out the pressure and the stress that belong to it.
  Field<Vec3d> initial_velocity;
  std::vector<Scalar> scalars;
  std::optional<Buoyancy> buoyancy;
  std::vector<Tracers> tracers;
  /// Whether time averages will be taken, which needs memory.
  bool keeps_means = false;
  /// Whether the engine will be asked for a `Change`, which needs memory.
  bool tracks_change = false;
};

/// For the velocity or a scalar, over all cells: the largest change since the engine was last
/// asked, and the largest magnitude. The test for a steady state compares the two.
struct Change {
  double change, size;

  bool operator==(const Change& other) const = default;
};

}  // namespace roil::flow
