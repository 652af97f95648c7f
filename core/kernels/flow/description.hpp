#pragma once

// What every solver is told of a flow. The unit of length is a cell's edge along x, and points
// count cells along each axis. The unit of time is the solver's: on a lattice, a step.

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "roil/model/geometry/grid.hpp"

namespace roil::flow {

/// A value at a point and a time. Many threads may call it at
/// once.
template <class T>
using Field = std::function<T(Vec3d point, double time)>;

/// A temperature or a concentration that the flow carries, in any unit.
struct Scalar {
  double diffusivity = 0;
  Field<double> initial;
  /// Its gain per time, which is evaluated once. It may be empty.
  Field<double> source;
  /// What it is held at on each face and on each body. Where none is given, a wall lets none
  /// through.
  std::array<std::optional<double>, 6> on_faces;
  std::vector<std::optional<double>> on_bodies;
  /// Its value in the fluid that enters through an inlet or an outlet that holds none. Where fluid
  /// leaves, or if this is empty, such a face has no gradient.
  Field<double> ambient;
};

/// The first scalar, less `reference`, times `acceleration` drives the fluid.
struct Buoyancy {
  Vec3d acceleration;
  double reference;
};

/// Particles that follow the fluid, or else lag behind it by Stokes's drag and fall.
struct Tracers {
  std::vector<Vec3d> positions;
  /// Zero for massless ones.
  double response_time = 0;
  Vec3d gravity{};
};

struct Description {
  fluid::Grid grid;
  double viscosity = 0;
  Vec3d acceleration{};
  /// Empty at rest. The pressure and the stress that belong to it are worked out.
  Field<Vec3d> initial_velocity;
  std::vector<Scalar> scalars;
  std::optional<Buoyancy> buoyancy;
  std::vector<Tracers> tracers;
  /// Whether running means will be taken, which takes memory.
  bool keeps_means = false;
  /// Whether the engine will be asked for changes, which takes memory.
  bool watches_change = false;
};

/// Of the velocity or of a scalar, over all cells: the largest change since the engine was last
/// asked, and the largest magnitude.
struct Change {
  double change, size;

  bool operator==(const Change& other) const = default;
};

}  // namespace roil::flow
