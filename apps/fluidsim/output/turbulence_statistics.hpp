#pragma once

// Statistics of isotropic turbulence, from the spectral engine's totals and in the engine's units.
// Each is zero where its denominator is, as in a fluid at rest.

#include <cmath>

#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {

inline double ratio_or_zero(double a, double b) { return b > 0 ? a / b : 0; }

/// eta = (nu^3 / epsilon)^(1/4).
inline double kolmogorov_length(const Setup& setup, const spectral::Totals& totals) {
  return std::pow(ratio_or_zero(std::pow(setup.flow.viscosity, 3), totals.dissipation), 0.25);
}

/// k_max eta. The smallest eddies are resolved if it is at least one.
inline double spectral_resolution(const Setup& setup, const spectral::Totals& totals) {
  return setup.modes().highest_wavenumber() * kolmogorov_length(setup, totals);
}

/// Re_lambda = <u^2> / (nu sqrt(<(du/dx)^2>)), for one component u. By isotropy, <(du/dx)^2> is the
/// mean square vorticity over 15, or over 8 in two dimensions.
inline double taylor_reynolds(const Setup& setup, const spectral::Totals& totals) {
  const int dimensions = setup.domain.dimensions();
  const double velocity_squared = 2 * totals.kinetic_energy / dimensions;
  const double gradient_squared = 2 * totals.enstrophy * (dimensions == 3 ? 1.0 / 15 : 1.0 / 8);
  return ratio_or_zero(velocity_squared, setup.flow.viscosity * std::sqrt(gradient_squared));
}

/// <(du/dx)^3> / <(du/dx)^2>^(3/2).
inline double derivative_skewness(const spectral::Totals& totals) {
  return ratio_or_zero(totals.stretching_cubed, std::pow(totals.stretching_squared, 1.5));
}

}  // namespace roil::fluidsim
