#include "roil/mdsim/features/system/atom_types.hpp"

#include <utility>

#include <fmt/core.h>

#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/features/forces/manybody.hpp"
#include "roil/mdsim/features/forces/pair_potentials.hpp"
#include "roil/mdsim/setup/values.hpp"
#include "roil/model/limits.hpp"
#include "roil/model/molecules/elements.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key elements_key() {
  return list_of(text("elements", "the element of each type, in order")
                     .about("For LAMMPS, XYZ and generated systems."))
      .or_single()
      .or_empty();
}

Key types_key() {
  return table_of(record("types", "the kinds of atom, by name",
                         {quantity("mass", Quantity::mass, "the atom's mass")
                              .about("An element brings its own, and an EAM file replaces that.")
                              .positive()
                              .optional(),
                          quantity("charge", Quantity::charge, "the atom's charge").optional(),
                          quantity("fraction", Quantity::number, "its share of a lattice's sites")
                              .at_least(0)
                              .optional()})
                      .about("For LAMMPS, XYZ and generated systems."));
}

void check_type_count(const Deck& deck) {
  for (const char* name : {"types", "elements"}) {
    const Value* list = deck["system"].find(name);
    if (!list || list->children.size() <= limits::atom_types) continue;
    list->fail(fmt::format("{} atom types are more than the limit of {}", list->children.size(),
                           limits::atom_types));
  }
}

/// Refuses the names that the system lacks too, whether or not they have a charge.
void apply_type_charges(const Value& types, Inputs& inputs) {
  Topology& topology = inputs.system.topology;
  for (const Value& type : types.children) {
    const int number = resolve_atom_types(setting_of(type, type.name), topology).at(0);
    const Value* charge = type.find("charge");
    if (!charge) continue;
    if (inputs.files.format && !topology.connections.empty()) {
      charge->fail("a data file with bonds must hold its own charges");
    }
    for (Atom& atom : topology.atoms) {
      if (atom.type == number) atom.charge = charge->number;
    }
  }
}

}  // namespace

std::vector<Atom> read_atom_types(const Deck& deck) {
  const Value& keys = deck["system"];
  const Value *types = keys.find("types"), *elements = keys.find("elements");
  if (!types && !elements) keys.fail("needs 'types', such as '{A: {mass: 1}}', or 'elements'");
  const Value& list = types ? *types : *elements;
  if (list.children.empty()) list.fail("is empty");
  if (types && elements && types->children.size() != elements->children.size()) {
    elements->fail(fmt::format("expected one for each of the {} types", types->children.size()));
  }
  std::vector<Atom> atoms;
  for (const Value& entry : list.children) {
    Atom atom{.name = types ? entry.name : entry.text, .type = static_cast<int>(atoms.size())};
    if (!deck.units.is_reduced()) {
      atom.element = element_from_symbol(elements ? elements->item(atom.type).text : atom.name);
    }
    if (const Value* mass = entry.find("mass")) {
      atom.mass = mass->number;
    } else if (atom.element != element::none) {
      atom.mass = element_mass(atom.element);
    } else {
      entry.fail(fmt::format("'{}' has no known mass; give it a 'mass' in 'types'", atom.name));
    }
    atoms.push_back(atom);
  }
  return atoms;
}

void add_potentials(const Deck& deck, Inputs& inputs) {
  if (const Value* types = deck["system"].find("types")) apply_type_charges(*types, inputs);
  add_manybody_potential(deck, inputs);
  add_pair_potentials(deck, inputs);
}

void set_generated_topology(const Deck& deck, const Value& source, Topology topology,
                            Inputs& inputs) {
  MolecularSystem& system = inputs.system;
  system.topology = std::move(topology);
  system.topology_source = system.positions_source = source_of(source);
  if (deck.units.is_reduced()) system.topology.boltzmann = system.topology.coulomb_constant = 1;
  add_potentials(deck, inputs);
}

Key density_key() {
  return quantity("density", Quantity::number_density, "atoms or mass per volume")
      .or_measuring(Quantity::density)
      .positive();
}

double volume_at_density(const Value& density, const MolecularSystem& system) {
  const auto atoms = static_cast<double>(system.topology.atoms.size());
  return (density.quantity == Quantity::density ? system.mass() : atoms) / density.number;
}

Feature atom_types_feature() {
  return {.keys = {.system = {elements_key().optional(), types_key().optional()}},
          .check_keys = check_type_count};
}

}  // namespace roil::mdsim
