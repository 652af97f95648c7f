#include "roil/mdsim/features/system/engine_defaults.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roil/io/deck/defaults.hpp"
#include "roil/model/molecules/water.hpp"

namespace roil::mdsim {
namespace {

using deck::Value;

/// How a force field ends its pair forces. Lengths are in nm.
struct Convention {
  ForceFieldFamily family;
  std::string_view name;
  double cutoff;
  const char* lj_modifier;
  double switch_from;  ///< Zero without a switch.
  bool has_tail;
  bool has_reaction_field = false;
  const char* dielectric = nullptr;  ///< Of the reaction field; null for an infinite one.
};

constexpr Convention conventions[] = {
    {ForceFieldFamily::charmm, "CHARMM", 1.2, "force-switch", 1.0, false},
    {ForceFieldFamily::charmm_energy_switch, "CHARMM", 1.2, "charmm-switch", 1.0, false},
    {ForceFieldFamily::opls, "OPLS", 1.0, "shift", 0, true},
    {ForceFieldFamily::gromos, "GROMOS", 1.4, "shift", 0, false, true, "61"},
    {ForceFieldFamily::martini, "Martini", 1.1, "shift", 0, false, true}};

/// Such as SPC/Fw, or any model under `FLEXIBLE`. Made rigid, it would be another model.
bool has_flexible_water(const Topology& topology) {
  std::vector<bool> is_held(topology.atoms.size());
  for (const FixedDistance& fixed : topology.fixed_distances) {
    for (const int atom : fixed.atoms) is_held[atom] = true;
  }
  return std::ranges::any_of(find_waters(topology),
                             [&](const Water& water) { return !is_held[water[1]]; });
}

}  // namespace

void take_engine_defaults(deck::Deck& deck) {
  if (deck["system"].find("box")) {
    const Value* periodic = deck["system"].find("periodic");
    if (periodic && std::ranges::any_of(periodic->children, &Value::flag)) {
      periodic->fail("does not go with 'box: none'");
    }
    set_default(child_to_edit(deck.root, "system"), "periodic", "false", deck.units);
  }
  const Value* path = deck["system"].find("topology");
  if (!path || path->blame([&] { return recognise_format(path->text); }) != FileFormat::lammps) {
    return;
  }
  // As `pair_modify shift no tail no`.
  Value& forces = child_to_edit(deck.root, "forces");
  set_default(forces, "lj_modifier", "none", deck.units);
  set_default(forces, "dispersion_correction", "false", deck.units);
}

void take_force_field_defaults(deck::Deck& deck, System& system) {
  if (system.format == FileFormat::gromacs && has_flexible_water(system.topology)) {
    set_default(child_to_edit(deck.root, "system"), "constraints", "from-file", deck.units);
  }
  const Convention* own = std::ranges::find(conventions, system.stated.family, &Convention::family);
  if (own == std::end(conventions) || deck.units.is_reduced() || !system.pairs.terms.empty())
    return;
  const auto show = [&](double length) { return deck.units.show(length, Quantity::length); };
  Value& forces = child_to_edit(deck.root, "forces");
  set_default(forces, "cutoff", show(own->cutoff), deck.units);
  set_default(forces, "lj_modifier", own->lj_modifier, deck.units);
  if (own->switch_from > 0 && forces["lj_modifier"].is_default) {
    // Where the deck's cutoff leaves the switch no room, the switch keeps its width.
    const double cutoff = forces["cutoff"].number, width = own->cutoff - own->switch_from;
    const bool has_room = cutoff > own->switch_from * (1 + 1e-9);
    set_default(forces, "switch_from",
                show(has_room ? own->switch_from : std::max(cutoff - width, cutoff / 2)),
                deck.units);
  }
  set_default(forces, "dispersion_correction", own->has_tail ? "true" : "false", deck.units);
  Value& charges = child_to_edit(forces, "electrostatics");
  // A tolerance in the deck is one of PME.
  if (own->has_reaction_field && charges["method"].is_default && charges["tolerance"].is_default) {
    set_default(charges, "method", "reaction-field", deck.units);
    if (own->dielectric) set_default(charges, "dielectric", own->dielectric, deck.units);
    deck.withdraw_default("forces.electrostatics.tolerance");
  }
  if (deck["system"].find("box")) return;
  system.notes.push_back(fmt::format(
      "the force field is {0}, so where 'forces' is silent, {0}'s settings hold", own->name));
}

}  // namespace roil::mdsim
