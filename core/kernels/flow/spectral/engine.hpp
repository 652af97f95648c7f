#pragma once

// The Fourier pseudo-spectral engine for incompressible flow in a periodic box, as a program sees
// it. The equations are in rotational form, and projecting each mode removes the pressure:
//
//   ∂u/∂t = P [u × (ω + 2 Ω) + f] + ν ∇²u
//   ∂θ/∂t = -u·(∇θ + G) + s + D ∇²θ
//
// Ω is the frame's rotation and f the forcing. Each scalar θ has a background gradient G, a source
// s and a diffusivity D.

#include <functional>
#include <memory>
#include <optional>

#include "roil/device/device.hpp"
#include "roil/flow/description.hpp"
#include "roil/flow/spectral/initial_modes.hpp"
#include "roil/flow/spectral/readout.hpp"

namespace roil::spectral {

/// The most cells on one rank, which keeps indices within 32 bits.
constexpr std::int64_t max_cells = 2'000'000'000;

struct Settings {
  /// The lengths of a cell's edges.
  Vec3d edges{1, 1, 1};
  bool is_double = false;
  /// The stages of the Runge-Kutta scheme, which equal its order: 3 or 4.
  int stages = 4;
  /// Every field decays at an extra rate of `hyperviscosity` k^(2 `hyper_order`).
  double hyperviscosity = 0;
  int hyper_order = 2;
  /// The angular velocity of the frame of reference.
  Vec3d rotation{};
  /// Linear forcing: the modes between two wavenumbers are amplified, so that the flow gains this
  /// power per unit mass.
  struct Band {
    double power, lowest, highest;
  } band{};
  /// A prescribed acceleration, which may be empty.
  flow::Field<Vec3d> forcing;
  bool forcing_is_time_dependent = false;
  /// By scalar: the gradient of a steady background, from which the scalar is the deviation.
  std::vector<Vec3d> gradients;
  /// For the velocity's components and then the scalars. Each that is present and not empty
  /// replaces that field's initial function.
  std::vector<ModeSource> initial_modes;
  /// If false, a GPU leaves all transforms to cuFFT, which is the reference for `FusedFft`.
  bool use_fused_ffts = true;
};

struct Totals {
  /// Means per unit mass. Hyperviscosity counts as dissipation, and all forces as injection.
  double kinetic_energy, dissipation, enstrophy, injection, divergence_squared;
  /// The means of (∂u_a/∂x_a)² and (∂u_a/∂x_a)³, over all axes a. They give the derivative
  /// skewness.
  double stretching_squared, stretching_cubed;
  double max_speed;
  struct Scalar {
    double mean, variance;
  };
  std::vector<Scalar> scalars;
};

/// A step that has been computed, but not yet accepted.
struct TrialStep {
  double length;
  /// The estimated error relative to the field's size: the largest among the velocity and the
  /// scalars. It may be infinite or NaN.
  double error;
  /// The CFL number per unit time, near the step's end.
  double crossing_rate;
};

class Engine : public Readout {
 public:
  /// The arguments must outlive the engine. Throws DeviceError if the flow doesn't fit. The
  /// device's ranks share the flow, and call every method together.
  static std::unique_ptr<Engine> create(Device& device, const flow::Description& flow,
                                        const Settings& settings);
  static std::size_t device_bytes(const flow::Description& flow, const Settings& settings,
                                  int ranks = 1, bool on_gpu = true);

  /// Sets the initial state, and projects out its divergence. A resumed run calls `restore`
  /// instead. Throws InputError if the forced band has no energy to amplify.
  virtual void start() = 0;

  /// Takes one step, and returns its length. `choose` gives that length from the CFL number per
  /// unit time, max Σ |u_a| / Δx_a, which may be infinite or NaN. If `accepts` is given and refuses
  /// the step, nothing changes and the result is zero.
  virtual double step(const std::function<double(double)>& choose,
                      const std::function<bool(const TrialStep&)>& accepts) = 0;

  virtual Totals totals() = 0;
  /// The changes of the velocity and then of each scalar, since the last call.
  virtual std::vector<flow::Change> change() = 0;
  /// mean += (present state - mean) `share`.
  virtual void add_to_means(double share) = 0;
  virtual void clear_means() = 0;

  /// The state goes under "spectral/", and can be restored on any device and in either precision.
  virtual void save(Archive& archive) = 0;
  virtual void restore(const Archive& archive) = 0;
};

}  // namespace roil::spectral
