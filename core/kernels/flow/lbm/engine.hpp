#pragma once

// The lattice Boltzmann method, in lattice units: a cell, a step and the density are 1.

#include <array>
#include <memory>
#include <vector>

#include "roil/device/device.hpp"
#include "roil/flow/description.hpp"
#include "roil/flow/readout.hpp"
#include "roil/model/archive.hpp"
#include "roil/model/geometry/voxelization.hpp"

namespace roil::lbm {

using flow::Buoyancy;
using flow::CellValues;
using flow::Change;
using flow::Field;
using flow::Scalar;
using flow::Tracers;
using fluid::Grid;

constexpr int most_cells_along_axis = 65535;
constexpr std::size_t most_bodies = 254;

/// All are D2Q9 in a flat grid. Otherwise `cumulant` is D3Q27, and the rest are D3Q19.
enum class Collision { bgk, trt, cumulant, regularized };
enum class Storage { half, single, double_ };

/// The velocity of an inlet or of a wall's surface.
struct Motion {
  /// Empty at rest.
  Field<Vec3d> velocity;
  /// If so, it is evaluated every few steps, and is linear in between.
  bool changes = false;
};

struct Face {
  enum class Type { periodic, wall, slip, inlet, outlet };

  Type type = Type::periodic;
  Motion motion;
  /// Of an outlet: the pressure on it, and the depth in cells of its absorbing layer. With any
  /// depth, the pressure gives way to long sound waves.
  double pressure = 0, layer = 0;
  /// Whether viscosity rises towards the outlet within that layer.
  bool raises_viscosity = true;

  bool is_open() const { return type == Type::inlet || type == Type::outlet; }
};

struct Body {
  Motion motion;
  /// Torques are taken about this point.
  Vec3d centre{};
};

/// The pressure that balances a uniform force. It moves nothing, so the lattice carries neither and
/// is not compressed. It is only added to the pressures and loads that are read.
struct Hydrostatic {
  Vec3d acceleration{}, origin{};

  double at(Vec3d point) const { return dot(acceleration, point - origin); }
};

struct Settings : flow::Description {
  Collision collision = Collision::trt;
  /// Smagorinsky's constant, or zero.
  double subgrid = 0;
  /// x-, x+, y-, y+, z-, z+. They agree with `grid.periodic`.
  std::array<Face, 6> faces;
  std::vector<Body> bodies;
  fluid::Voxelization placement;
  /// Over so many steps, inlets and surfaces go smoothly from the initial velocity to their own.
  double ramp_steps = 0;
  /// Unless empty, it takes the place of the one that belongs to the initial velocity.
  Field<double> initial_pressure;
  Hydrostatic hydrostatic;
  /// A typical speed, from which TRT knows a short step from a low viscosity. Zero: none is known.
  double speed = 0;
  /// Whether a domain with no outlet gets back the mass that its bodies and inlets lose.
  bool keeps_mass = true;
  /// Whether absorbing outlets keep their pressure against changes that are slower than any echo,
  /// such as a pulsing inlet's.
  bool resists_slow_changes = false;
};

/// Over the fluid cells.
struct Totals {
  /// Means. Energy and dissipation are per unit mass, and the subgrid model's share is left out.
  double kinetic_energy, dissipation, enstrophy;
  double mass, max_speed;
  struct Load {
    Vec3d force, torque;
  };
  /// By body: the mean of the last step and the next, which cancels the lattice's flicker between
  /// even and odd ones. A surface that touches no fluid counts as being at zero pressure.
  std::vector<Load> loads;
  struct Budget {
    double mean;
    /// What diffuses into the fluid in a step: through each face, and then from each body.
    std::vector<double> inflows;
  };
  /// By scalar.
  std::vector<Budget> budgets;
};

/// The flow has become unstable in `cell`, at `step` or in the few steps before.
struct BlowUp : InstabilityError {
  BlowUp(std::int64_t step, Vec3<int> cell)
      : InstabilityError("the flow has become unstable"), step(step), cell(cell) {}

  std::int64_t step;
  Vec3<int> cell;
};

/// A flow on a device. Whatever reads or advances an unstable one throws BlowUp.
class Engine : public flow::Readout {
 public:
  /// `settings` and `device` outlive it. Throws DeviceError if it doesn't fit. The device's ranks
  /// share the flow, and call everything together. Only the first gets all that is read.
  static std::unique_ptr<Engine> create(Device& device, const Settings& settings, Storage storage);
  /// About what it takes on the device, and what `save` stores.
  static std::size_t device_bytes(const Settings& settings, Storage storage, int ranks = 1);
  static std::size_t state_bytes(const Settings& settings, Storage storage);

  /// Sets the initial state. `restore` takes its place.
  virtual void start() = 0;
  /// How steps are split over calls has no effect on them.
  virtual void advance(std::int64_t steps) = 0;
  virtual std::int64_t step() const = 0;

  virtual Totals totals() = 0;
  /// Of the velocity and then of each scalar, since the last call or the start.
  virtual std::vector<Change> change() = 0;
  virtual void add_to_means() = 0;
  virtual void clear_means() = 0;

  /// The state, under "lbm/". It opens on any device and with any storage.
  virtual void save(Archive& archive) = 0;
  virtual void restore(const Archive& archive) = 0;
};

}  // namespace roil::lbm
