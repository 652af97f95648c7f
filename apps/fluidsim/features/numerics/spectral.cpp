// The Fourier pseudo-spectral method: its time scheme, its demands on the grid, and the statistics
// of turbulence in its log.

#include <cmath>

#include <fmt/core.h>

#include "roil/fluidsim/features/features.hpp"
#include "roil/fluidsim/output/turbulence_statistics.hpp"

namespace roil::fluidsim {
namespace {

deck::Key scheme_key() {
  return deck::choice("scheme", {"rk4", "rk3"}, "the Runge-Kutta scheme")
      .about("The classical one, or Heun's of third order.")
      .by_default("rk4");
}

/// Whether an FFT of this length has only the prime factors that libraries have fast kernels for.
bool is_fast_fft_size(int size) {
  for (const int prime : {2, 3, 5, 7}) {
    while (size % prime == 0) size /= prime;
  }
  return size == 1;
}

void check_spectral_grid(Setup& setup) {
  const deck::Value& cells = setup.deck["domain"]["cells"];
  if (setup.domain.grid.size() > spectral::max_cells * setup.ranks)
    cells.fail("the spectral solver takes at most two billion on each rank");
  for (const deck::Value& count : cells.children) {
    const auto size = static_cast<int>(count.integer);
    if (size < 4) count.fail("the spectral solver needs 4 or more, to have any wave");
    // Tries the offsets 0, 1, -1, 2, -2 and so on.
    int offset = 0;
    while (!is_fast_fft_size(size + offset)) offset = offset > 0 ? -offset : 1 - offset;
    if (offset == 0) continue;
    setup.warnings.push_back(count.located(fmt::format(
        "{} has a large prime factor, which slows the transforms; {} is the nearest fast size",
        size, size + offset)));
  }
}

void read_spectral(Setup& setup) {
  const deck::Value& solver = setup.deck["solver"];
  if (setup.storage == lbm::Storage::half)
    solver["type"].fail("has single or double precision; half needs 'lbm'");
  check_spectral_grid(setup);
  setup.spectral->edges = setup.domain.aspect;
  setup.spectral->is_double = setup.storage == lbm::Storage::double_;
  setup.spectral->stages = solver["scheme"].text == "rk3" ? 3 : 4;
}

void add_turbulence_columns(const Setup& setup, SpectralLog& log) {
  using spectral::Totals;
  const double length = setup.domain.spacing;
  log.add("injection", "m^2/s^3", length * length, &Totals::injection);
  log.add("taylor_reynolds", "", 1,
          [&setup](const Totals& totals) { return taylor_reynolds(setup, totals); });
  log.add("kolmogorov_length", "m", length,
          [&setup](const Totals& totals) { return kolmogorov_length(setup, totals); });
  log.add("resolution", "", 1,
          [&setup](const Totals& totals) { return spectral_resolution(setup, totals); });
  log.add("skewness", "", 1, derivative_skewness);
  log.add("divergence", "/s", 1,
          [](const Totals& totals) { return std::sqrt(totals.divergence_squared); });
}

void report_scheme(const Setup& setup, Report& report) {
  report["scheme"] = setup.deck["solver"]["scheme"].text;
}

void report_modes(const Setup& setup, Report& report) {
  report["modes"] = setup.modes().size();
  report["highest_wavenumber"] =
      Report::measure(setup.modes().highest_wavenumber() / setup.domain.spacing, setup.unit("/m"));
}

void describe_spectral(const deck::Node& deck, driver::Methods& methods) {
  methods.say(fmt::format(
      "The solver was pseudo-spectral, with dealiasing by the two-thirds rule {}, exact viscous "
      "decay, and a Runge-Kutta scheme of {} order.",
      methods.cite("S. A. Orszag, J. Atmos. Sci. 28, 1074 (1971)"),
      deck["solver.scheme"].text == "rk3" ? "third" : "fourth"));
}

}  // namespace

Feature spectral_feature() {
  return {.only_for = SolverType::spectral,
          .keys = {.spectral_solver = {scheme_key()}},
          .read = read_spectral,
          .add_spectral_columns = add_turbulence_columns,
          .report_settings = report_scheme,
          .report_sizes = report_modes,
          .describe_methods = describe_spectral};
}

}  // namespace roil::fluidsim
