#include "roil/flow/lbm/links/controller_tuning.hpp"

#include <algorithm>
#include <numbers>

#include "roil/flow/lbm/boundaries/registry.hpp"

namespace roil::lbm {
namespace {

PressureController tune_mass_return(Stencil stencil, const LinkTable& table,
                                    const Communicator& ranks) {
  // Weights are whole multiples of 1/216, so their sum is exact however the ranks share them.
  constexpr double parts = 216;
  double weights = 0;
  for (const Link& link : table.links) {
    if (BoundaryRules::entries[link.rule].traits.returns_mass)
      weights += std::round(parts * stencil.weight(link.c()));
  }
  weights = ranks.sum(std::vector{weights}).front() / parts;
  // This rate is too slow to follow the lattice's flicker between even and odd steps.
  return {
      .gain = weights > 0 ? 1 / (6 * weights) : 0, .rate = 1.0 / 16, .returns_mass = weights > 0};
}

PressureController tune_absorbing_outlets(const Settings& settings, const LinkTable& table,
                                          const Communicator& ranks) {
  // The outlets' area, and the domain's shortest length across any of them.
  double area = 0, length = max_cells_per_axis;
  for (const Link& link : table.links) {
    const Patch& patch = table.patches[link.patch];
    if (!patch.is_face(Face::Type::outlet) || patch.face->absorbing_layer == 0 ||
        norm_squared(link.c()) > 1)
      continue;
    area += 1;
    length = std::min<double>(length, settings.grid.cells[link.patch / 2]);
  }
  area = ranks.sum(std::vector{area}).front();
  length = -ranks.max(-length);
  // A quarter of the lowest resonance between an inlet and an outlet, π c_s / (2 length).
  const double cutoff = std::numbers::pi / 8 * std::numbers::inv_sqrt3 / length;
  // The pressure lags a step behind the loss, so the rate must be too slow to follow short waves.
  return {.gain = area > 0 ? std::numbers::inv_sqrt3 / area : 0,
          .rate = 1 / std::max(length / 4, 8.0),
          .cutoff_frequency = settings.holds_mean_pressure ? cutoff : 0};
}

}  // namespace

PressureController tune_pressure_controller(const Settings& settings, Stencil stencil,
                                            const LinkTable& table, const Communicator& ranks) {
  const bool has_outlet = std::ranges::any_of(
      table.patches, [](const Patch& patch) { return patch.is_face(Face::Type::outlet); });
  if (settings.conserves_mass && !has_outlet) return tune_mass_return(stencil, table, ranks);
  return tune_absorbing_outlets(settings, table, ranks);
}

}  // namespace roil::lbm
