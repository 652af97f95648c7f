#pragma once

// The spectral solver's share of the program.

#include <memory>

#include "roil/fluidsim/output/output_request.hpp"

namespace roil::fluidsim {

inline spectral::Modes modes_of(const Setup& setup) {
  return {setup.domain.grid.cells, setup.domain.stretch};
}

/// The scheme's reach along the imaginary axis, over the highest wavenumber of 2 pi / 3 a cell.
inline double stable_cfl(const spectral::Settings& settings) {
  return std::sqrt(settings.stages == 3 ? 3 : 8) * 3 / (2 * std::numbers::pi);
}

std::vector<Column> spectral_columns(const Setup& setup);
std::vector<double> spectral_row(const Setup& setup, const spectral::Totals& totals);
/// The highest wavenumber times Kolmogorov's length, or zero where nothing dissipates.
double resolution_of(const Setup& setup, const spectral::Totals& totals);

inline constexpr const char* spectra_name = "spectra";
OutputRequest request_spectra(const deck::Value& keys, const Setup& setup);

/// The arguments outlive it.
std::unique_ptr<app::Solver> make_spectral_solver(const Setup& setup,
                                                  const std::vector<OutputRequest>& outputs,
                                                  Device& device);

}  // namespace roil::fluidsim
