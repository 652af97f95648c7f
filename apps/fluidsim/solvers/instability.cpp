#include "roil/fluidsim/solvers/instability.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/fluidsim/setup/advice.hpp"

namespace roil::fluidsim {
namespace {

/// Names the body or the face within three cells of `cell` of a box, as in ", next to 'wing'".
std::string nearby_boundary(const Setup& setup, int index, Vec3<int> cell) {
  const fluid::LevelBox box = setup.flow.boxes()[index];
  constexpr int max_distance = 3;
  for (const fluid::CutLink& link : setup.flow.placement_in(index).links) {
    if (norm((link.cell - cell).as<double>()) > max_distance) continue;
    return fmt::format(", next to '{}'", setup.bodies[link.body].name);
  }
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const int gap = face % 2 ? box.grid.cells[axis] - 1 - cell[axis] : cell[axis];
    if (box.grid.periodic[axis] || gap > max_distance) continue;
    if (!box.touches(setup.domain.grid, face)) return ", where the cells change size";
    return fmt::format(", next to the {} '{}'", setup.face_keys(face)["type"].text,
                       face_names[face]);
  }
  return "";
}

}  // namespace

void require_expected_speed(const Setup& setup, double speed) {
  // An automatic step puts the reference velocity at Mach 0.1 or less.
  constexpr double max_mach = 0.4;
  if (!setup.has_automatic_timestep() || setup.is_legacy || speed <= max_mach * sound_speed) return;
  throw InstabilityError(setup.deck["reference"]["velocity"].located(
      fmt::format("the flow has reached {}, which is Mach {:.2g} on the lattice, so the fluid is "
                  "compressible; raise this to the flow's speed, and start again with --overwrite",
                  setup.deck.units.show(speed * setup.velocity_unit(), Quantity::velocity, 3),
                  speed / sound_speed)));
}

std::optional<std::string> speed_warning(const Setup& setup, double speed) {
  if (speed <= compressible_mach * sound_speed || setup.reference_exceeds_mach(compressible_mach) ||
      setup.prescribed_exceeds_mach(compressible_mach)) {
    return std::nullopt;
  }
  return setup.timestep_key->located(fmt::format(
      "the flow has reached Mach {:.3g} on the lattice, so the fluid was compressible; {}",
      speed / sound_speed, advise_shorter_timestep(setup)));
}

std::string explain_blow_up(const Setup& setup, const lbm::BlowUp& blow_up) {
  // The likelier remedy is named first. On a grid that resolves the flow, only speed can be the
  // cause.
  std::vector<std::string> remedies = {advise_shorter_timestep(setup)};
  if (setup.cell_reynolds() > 4) {
    const bool is_fast =
        std::max(setup.mach(), setup.max_prescribed_speed / sound_speed) > compressible_mach;
    remedies.insert(is_fast ? remedies.end() : remedies.begin(), advise_more_damping(setup));
  }
  const std::string boundary = nearby_boundary(setup, blow_up.box, blow_up.cell);
  if (boundary.starts_with(", next to the outlet"))
    remedies.emplace_back("give it an 'absorbing_layer', or a deeper one");
  return fmt::format(
      "step {} (t = {}): the flow has become unstable at {}{}, with a relaxation time of {:.6g} "
      "and Mach {:.3g}; {}",
      blow_up.step,
      setup.deck.units.show(static_cast<double>(blow_up.step) * setup.timestep, Quantity::time),
      setup.domain.show(
          setup.flow.boxes()[blow_up.box].to_domain(fluid::Grid::centre(blow_up.cell))),
      boundary, setup.relaxation_time(), setup.mach(), fmt::join(remedies, "; or "));
}

}  // namespace roil::fluidsim
