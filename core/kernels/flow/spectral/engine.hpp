#pragma once

// The Fourier pseudo-spectral method, for a periodic box.

#include <functional>
#include <memory>
#include <optional>

#include "roil/device/device.hpp"
#include "roil/flow/description.hpp"
#include "roil/flow/spectral/initial_modes.hpp"
#include "roil/flow/spectral/readout.hpp"

namespace roil::spectral {

/// On one rank.
constexpr std::int64_t most_cells = 2'000'000'000;

struct Settings {
  /// Of a cell.
  Vec3d edges{1, 1, 1};
  bool is_double = false;
  /// Of the Runge-Kutta scheme, and its order: 3 or 4.
  int stages = 4;
  /// All fields decay faster by this times the wavenumber to the power of twice the order.
  double hyperviscosity = 0;
  int hyper_order = 2;
  /// The frame's angular velocity.
  Vec3d rotation{};
  /// The velocity between two wavenumbers is amplified, so that it gains this power.
  struct Band {
    double power, lowest, highest;
  } band{};
  /// An acceleration, which may be empty.
  flow::Field<Vec3d> forcing;
  bool forcing_changes = false;
  /// By scalar: that of a steady background, which the scalar is the deviation from.
  std::vector<Vec3d> gradients;
  /// For the velocity's components and then the scalars. Those that are there and not empty take
  /// the place of the initial fields.
  std::vector<ModeSource> initial_modes;
  /// Without it, a GPU leaves all transforms to cuFFT, which is the reference for its own.
  bool fuses = true;
};

struct Totals {
  /// Means per unit mass. Hyperviscosity counts as dissipation, and all forces as injection.
  double kinetic_energy, dissipation, enstrophy, injection, divergence_squared;
  /// Of the derivative of each component along its own axis, over all axes.
  double stretching_squared, stretching_cubed;
  double max_speed;
  struct Scalar {
    double mean, variance;
  };
  std::vector<Scalar> scalars;
};

/// A step that has been worked out, and not yet taken.
struct Trial {
  double length;
  /// An estimate of its error, over the size of the field: the largest among the velocity and the
  /// scalars. It may be infinite or no number.
  double error;
  /// The cells that the flow crosses per time, near the step's end.
  double crossing_rate;
};

class Engine : public Readout {
 public:
  /// The arguments outlive it. Throws DeviceError if it doesn't fit. The device's ranks share the
  /// flow, and call everything together.
  static std::unique_ptr<Engine> create(Device& device, const flow::Description& flow,
                                        const Settings& settings);
  static std::size_t device_bytes(const flow::Description& flow, const Settings& settings,
                                  int ranks = 1, bool on_gpu = true);

  /// Sets the initial state, without its divergence. `restore` takes its place. Throws InputError
  /// if the band has no energy to amplify.
  virtual void start() = 0;

  /// Takes one step, as long as `choose` says, and returns that. Its argument is the most cells
  /// that the flow crosses per time, summed over the axes. That may be infinite or no number.
  /// If there is an `accepts` and it refuses the step, nothing changes and the result is zero.
  virtual double step(const std::function<double(double)>& choose,
                      const std::function<bool(const Trial&)>& accepts) = 0;

  virtual Totals totals() = 0;
  /// Of the velocity and then of each scalar, since the last call.
  virtual std::vector<flow::Change> change() = 0;
  /// The present state makes up this share of the new means.
  virtual void add_to_means(double share) = 0;
  virtual void clear_means() = 0;

  /// The state, under "spectral/". It opens on any device and in either precision.
  virtual void save(Archive& archive) = 0;
  virtual void restore(const Archive& archive) = 0;
};

}  // namespace roil::spectral
