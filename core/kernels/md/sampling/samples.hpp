#pragma once

// What a Context has measured during the steps of a stage, in the topology's units.

#include <array>
#include <optional>
#include <vector>

#include "roil/md/state/bias_sample.hpp"
#include "roil/md/state/observables.hpp"
#include "roil/model/vec3.hpp"

namespace roil::md {

/// Time averages over one slab. All but the position are zero where no atom has been.
struct ProfileBin {
  /// The slab's centre, and the mean number of atoms in it.
  double position, atoms;
  double number_density, mass_density;
  /// The streaming velocity, which is that of the centre of mass of the atoms that are free to
  /// move. The temperature and the stress leave it out.
  Vec3d velocity;
  double temperature;
  /// It is meaningful only for a system that `has_atom_stresses`.
  Tensor stress;
};

/// A Green-Kubo integral.
struct TransportCoefficient {
  /// By lag, from zero: the integrand, which has all prefactors, its running integral, and the
  /// standard error of that.
  std::vector<double> integrand, integral, integral_error;
  /// The running integral's mean over the second half of the lags.
  double value, error;
  /// Whether the running integral is level there, to within its noise.
  bool has_plateau;
};

struct Samples {
  /// One for each of the stage's profiles. They have no bins before the first step.
  std::vector<std::vector<ProfileBin>> profiles;

  // These are absent until the samples span three times the longest lag.

  std::optional<TransportCoefficient> viscosity;
  /// The mean over the periodic axes, and the values along x, y and z.
  std::optional<TransportCoefficient> thermal_conductivity;
  std::array<std::optional<TransportCoefficient>, 3> conductivity_along;

  /// At the last sample for a thermal conductivity: d/dt sum_i r_i E_i, where E_i is an atom's
  /// energy.
  Vec3d energy_current{};

  /// Evenly spaced steps under the stage's bias, from when that began.
  std::vector<BiasSample> bias;
};

}  // namespace roil::md
