#include "roil/flow/lbm/links/controller_tuning.hpp"

#include <algorithm>
#include <numbers>

#include "roil/flow/lbm/boundaries/registry.hpp"

namespace roil::lbm {

void ControlledLinks::add(const Settings& settings, Stencil stencil, const LinkTable& table,
                          const Communicator& ranks) {
  // Weights are whole multiples of 1/216, so their sum is exact however the ranks share them.
  constexpr double parts = 216;
  double own_weights = 0, own_area = 0;
  for (const Link& link : table.links) {
    if (BoundaryRules::entries[link.rule].traits.returns_mass)
      own_weights +=
          std::round(parts * stencil.weight(link.c())) * (1 - link.coupled_eighths / 8.0);
    const Patch& patch = table.patches[link.patch];
    if (link.rule != BoundaryRules::index_of<PressureOutlet>() ||
        patch.face->absorbing_layer == 0 || norm_squared(link.c()) > 1)
      continue;
    own_area += 1;
    length = std::min<double>(length, settings.whole().grid.cells[link.patch / 2]);
  }
  const fluid::LevelBox& box = settings.nesting.box;
  const double cell_area = box.cell_volume() * box.scale();
  weights += ranks.sum(std::vector{own_weights}).front() / parts * cell_area;
  area += ranks.sum(std::vector{own_area}).front() * cell_area;
  length = -ranks.max(-length);
}

PressureController tune_pressure_controller(const Settings& settings,
                                            const ControlledLinks& links) {
  const bool has_outlet = std::ranges::any_of(
      settings.faces, [](const Face& face) { return face.type == Face::Type::outlet; });
  if (settings.conserves_mass && !has_outlet) {
    // This rate is too slow to follow the lattice's flicker between even and odd steps.
    return {.gain = links.weights > 0 ? 1 / (6 * links.weights) : 0,
            .rate = 1.0 / 16,
            .returns_mass = links.weights > 0};
  }
  // A quarter of the lowest resonance between an inlet and an outlet, π c_s / (2 length).
  const double cutoff = std::numbers::pi / 8 * std::numbers::inv_sqrt3 / links.length;
  // The pressure lags a step behind the loss, so the rate must be too slow to follow short waves.
  return {.gain = links.area > 0 ? std::numbers::inv_sqrt3 / links.area : 0,
          .rate = 1 / std::max(links.length / 4, 8.0),
          .cutoff_frequency = settings.holds_mean_pressure ? cutoff : 0};
}

}  // namespace roil::lbm
