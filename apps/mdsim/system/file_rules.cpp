#include "roil/mdsim/system/file_rules.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roil/io/formats/openmm/state_parameters.hpp"
#include "roil/model/molecules/describe.hpp"

namespace roil::mdsim {

using deck::Value;

void require_stated_box(const deck::Deck& deck, const System& system) {
  const Value& keys = deck["system"];
  if (!system.format || system.format == FileFormat::openmm || keys.find("periodic")) return;
  const Value& source = keys[keys.find("coordinates") ? "coordinates" : "topology"];
  const bool has_box = system.frame.box && system.is_periodic();
  const bool built_in_box = system.topology.built_in_box;
  if (has_box && system.format == FileFormat::amber && !built_in_box) {
    source.fail(fmt::format(
        "{} has a box, but the prmtop was made without one, for vacuum or for implicit solvent, "
        "which Roil can't compute; add 'box: none' to 'system' for vacuum, or 'periodic: true'",
        source.text));
  }
  // An XYZ file by itself says whether it has a cell.
  if (has_box || (!system.has_force_field() && (system.frame.box || !built_in_box))) return;
  source.fail(fmt::format(
      "{} has no box, {}; give coordinates with a box, or add 'box: none' to 'system' for vacuum",
      source.text,
      built_in_box ? "but the topology was built with one, so its last line may be missing"
                   : "so it may be meant for implicit solvent, which Roil can't compute"));
}

void require_stated_couplings(const deck::Deck& deck, System& system) {
  const std::vector<std::string> ignored = read_texts(deck["system"].find("ignore"));
  const auto& stages = deck["stages"].children;
  if (std::ranges::all_of(stages, [](const Value& stage) { return stage.find("minimize"); }))
    return;
  for (const StatedCoupling& coupling : system.stated.couplings) {
    if (std::ranges::count(ignored, coupling.key) > 0) continue;
    const std::string way_out = fmt::format("add 'ignore: {}' to 'system'", coupling.key);
    if (coupling.value.empty()) {
      deck["system"]["topology"].fail(fmt::format(
          "{} has no like in Roil, whose box neither shears nor holds a surface tension or its "
          "volume; to run without it, {}",
          coupling.source, way_out));
    }
    // A barostat that scales its axes apart is not met by the default, which is isotropic.
    const bool needs_axes = coupling.value.find("coupling:") != std::string::npos;
    const auto states_it = [&](const Value& stage) {
      const Value* own = stage.find(coupling.key);
      return own && !(needs_axes && (*own)["coupling"].is_default);
    };
    if (std::ranges::none_of(stages, states_it)) {
      deck["system"]["topology"].fail(
          fmt::format("{} needs its like in a stage; add '{}: {}' to each stage that it is meant "
                      "for, or to run without it, {}",
                      coupling.source, coupling.key, coupling.value, way_out));
    }
    system.notes.push_back(
        fmt::format("{} is not used: it would be '{}: {}', and each stage has its own",
                    coupling.source, coupling.key, coupling.value));
  }
}

void require_default_parameters(const deck::Deck& deck, const System& system) {
  if (system.format != FileFormat::openmm || system.coordinate_format != FileFormat::openmm) return;
  const Value &keys = deck["system"], &state = keys["coordinates"];
  state.blame([&] { openmm::require_default_parameters(keys["topology"].text, state.text); });
}

void refuse_far_arms(const deck::Deck& deck, const System& system) {
  const Frame& frame = system.frame;
  if (!frame.box) return;
  for (const auto& [i, j] : system.stated.direct_arms) {
    const Vec3d arm = frame.positions[j] - frame.positions[i];
    if (frame.box->minimum_image(arm, system.periodic) == arm) continue;
    deck["system"]["topology"].fail(fmt::format(
        "{}: a term that is not periodic joins {} to {}, over more than half the box, and Roil "
        "computes only harmonic bonds that way; give its force periodic boundary conditions",
        deck["system"]["topology"].text, describe_atom(system.topology, i),
        describe_atom(system.topology, j)));
  }
}

void apply_permittivity(const deck::Deck& deck, System& system) {
  if (const Value* permittivity = deck["forces"]["electrostatics"].find("permittivity")) {
    system.topology.coulomb_constant /= permittivity->number;
  } else if (system.stated.family == ForceFieldFamily::martini && system.has_charges()) {
    const Value& file = deck["system"]["topology"];
    file.fail(fmt::format(
        "{} has Martini's beads, whose charges are screened by a permittivity that only the .mdp "
        "states, as 'epsilon-r'; add 'electrostatics: {{permittivity: 15}}' to 'forces', or 2.5 "
        "with polarisable water",
        file.text));
  }
}

}  // namespace roil::mdsim
