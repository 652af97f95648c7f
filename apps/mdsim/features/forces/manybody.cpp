#include <algorithm>

#include <fmt/core.h>

#include "roil/io/formats/lammps/data.hpp"
#include "roil/mdsim/system/sources.hpp"
#include "roil/model/limits.hpp"
#include "roil/model/molecules/elements.hpp"

namespace roil::mdsim {
namespace {

using deck::Value;

bool has_mass_in_deck(const deck::Deck& deck, const std::string& name) {
  const Value* types = deck["system"].find("types");
  const Value* type = types ? types->find(name) : nullptr;
  return type && type->find("mass");
}

/// Types that are merely numbered have no element.
std::vector<std::string> elements_of(const deck::Deck& deck, const Topology& topology) {
  if (const Value* given = deck["system"].find("elements")) return read_texts(given);
  std::vector<std::string> elements = topology.type_names;
  for (std::size_t type = 0; type < elements.size(); ++type) {
    if (elements[type] == std::to_string(type + 1)) elements[type].clear();
  }
  return elements;
}

void add_manybody(const deck::Deck& deck, const Value& keys, System& system) {
  Topology& topology = system.topology;
  // Each two or three types have tables or parameters of their own.
  if (static_cast<std::size_t>(topology.type_count) > limits::eam_elements) {
    keys.fail(fmt::format("{} atom types are more than the limit of {} for a many-body potential",
                          topology.type_count, limits::eam_elements));
  }
  lammps::PotentialUnits units = read_potential_units(deck);
  // The potential ran in the data file's units, which need not be the deck's.
  const auto& source = system.options.lammps.source;
  if (source && source->units.name() == "real") units.system = source->units;
  const Value& file = keys["file"];
  const std::vector<std::string> paths = read_texts(&file), elements = elements_of(deck, topology);
  const std::string& type = keys["type"].text;
  if (type == "eam") {
    if (deck.units.is_reduced()) keys["type"].fail("EAM files have units, so they can't be 'lj'");
    lammps::EamFile eam = file.blame([&] {
      return lammps::read_eam({paths.begin(), paths.end()}, elements, units);
    });
    topology.manybody = std::move(eam.potential);
    for (Atom& atom : topology.atoms) {
      // LAMMPS lets the potential's masses replace a data file's. ASE and GPUMD keep an XYZ file's.
      const bool has_own_mass =
          system.format == FileFormat::xyz && atom.mass != element_mass(atom.element);
      if (!has_own_mass && !has_mass_in_deck(deck, topology.type_names[atom.type])) {
        atom.mass = eam.masses[atom.type];
      }
    }
    return;
  }
  if (paths.size() > 1) file.fail("expected one file; only EAM takes one for each type");
  topology.manybody = file.blame([&]() -> Manybody {
    if (type == "tersoff") return lammps::read_tersoff(paths[0], elements, units);
    return lammps::read_stillinger_weber(paths[0], elements, units);
  });
}

void set_charges(const Value& types, System& system) {
  Topology& topology = system.topology;
  for (const Value& type : types.children) {
    const Value* charge = type.find("charge");
    if (!charge) continue;
    if (system.format && !topology.connections.empty()) {
      charge->fail("a data file with bonds must hold its own charges");
    }
    const int number =
        read_types({.path = type.path, .place = type.place, .text = type.name}, topology).at(0);
    for (Atom& atom : topology.atoms) {
      if (atom.type == number) atom.charge = charge->number;
    }
  }
}

}  // namespace

void require_few_types(const deck::Deck& deck) {
  for (const char* name : {"types", "elements"}) {
    const Value* list = deck["system"].find(name);
    if (!list || list->children.size() <= limits::atom_types) continue;
    list->fail(fmt::format("{} atom types are more than the limit of {}", list->children.size(),
                           limits::atom_types));
  }
}

bool asks_for_electrostatics(const deck::Deck& deck) {
  const Value *keys = deck["forces"].find("electrostatics"), *types = deck["system"].find("types");
  return (keys && !keys->is_default) ||
         (types && std::ranges::any_of(types->children, [](const Value& type) {
            return type.find("charge") != nullptr;
          }));
}

lammps::PotentialUnits read_potential_units(const deck::Deck& deck) {
  const Value* stated = deck["forces"]["manybody"].find("units");
  if (stated && deck.units.is_reduced()) stated->fail("can't serve under 'lj'");
  return {deck.units, stated ? stated->text : ""};
}

void add_potentials(const deck::Deck& deck, System& system) {
  const Value& forces = deck["forces"];
  Topology& topology = system.topology;
  if (const Value* types = deck["system"].find("types")) set_charges(*types, system);
  if (const Value* manybody = forces.find("manybody")) add_manybody(deck, *manybody, system);
  if (const Value* list = forces.find("pair")) {
    Pairs& pairs = system.pairs = read_pairs(*list, deck, system);
    // The table shares its cutoff with the charges.
    const Value* cutoff = forces.find("cutoff");
    if (pairs.table && system.has_charges() &&
        (pairs.table->is_repulsive ||
         (cutoff && !cutoff->is_default && cutoff->number != pairs.table->cutoff))) {
      pairs.table.reset();
    }
    topology.lennard_jones.assign(topology.type_count * topology.type_count, {});
    for (std::size_t i = 0; pairs.table && i < topology.lennard_jones.size(); ++i) {
      topology.lennard_jones[i] = coefficients(pairs.table->entries[i]);
    }
  } else if (!topology.manybody && !system.has_lennard_jones_table()) {
    forces.fail(fmt::format(
        "needs 'pair' or 'manybody', since nothing says what acts between [{0}, {0}]; for no "
        "force, give 'pair: [{{type: none}}]'",
        topology.type_names.at(0)));
  }
}

SpecialBonds read_special_bonds(const deck::Deck& deck, const SpecialBonds& by_default) {
  const Value* keys = deck["forces"].find("special_bonds");
  if (!keys) return by_default;
  SpecialBonds weights;
  for (int i = 0; i < 3; ++i) {
    weights.lennard_jones[i] = (*keys)["lj"].item(i).number;
    weights.coulomb[i] = (*keys)["coulomb"].item(i).number;
  }
  return weights;
}

void require_scalable_pairs(const deck::Deck& deck, const System& system) {
  const Value* keys = deck["forces"].find("special_bonds");
  for (int i = 0; keys && system.topology.manybody && i < 3; ++i) {
    const Value& weight = (*keys)["lj"].item(i);
    if (weight.number != 0 && weight.number != 1)
      weight.fail("a many-body potential acts in full or not at all");
  }
  const Pairs& pairs = system.pairs;
  if (!keys || pairs.terms.empty() || (pairs.table && !pairs.table->is_repulsive)) return;
  for (int i = 0; i < 3; ++i) {
    const Value& weight = (*keys)["lj"].item(i);
    const bool is_whole = !system.has_charges() || (*keys)["coulomb"].item(i).number == 1;
    if (weight.number == 0 || (weight.number == 1 && is_whole)) continue;
    weight.fail(
        "these pair potentials act in full, together with any charges, or not at all; only "
        "Lennard-Jones terms with one cutoff can be weighted");
  }
}

}  // namespace roil::mdsim
