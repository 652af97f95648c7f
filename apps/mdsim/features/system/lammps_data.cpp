#include "roil/mdsim/features/system/lammps_data.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "roil/io/formats/lammps/data.hpp"
#include "roil/mdsim/system/positions.hpp"
#include "roil/mdsim/system/sources.hpp"
#include "roil/model/molecules/bonded/queries.hpp"
#include "roil/model/molecules/describe.hpp"
#include "roil/model/molecules/elements.hpp"

namespace roil::mdsim {
namespace {

using deck::Value;

/// Null where the key is absent, or has only its default.
const Value* stated_key(const Value& record, std::string_view name) {
  const Value* value = record.find(name);
  return value && !value->is_default ? value : nullptr;
}

LammpsOptions::Term read_term(const Value& keys, const std::string& name) {
  LammpsOptions::Term term;
  if (const Value* style = keys.find(name + "_style")) term.style = style->text;
  const Value* table = keys.find(name + "_coeff");
  if (!table) return term;
  for (const Value& row : table->children) {
    int type = 0;
    const char* end = row.name.data() + row.name.size();
    if (std::from_chars(row.name.data(), end, type).ptr != end || type < 1) {
      row.fail("expected the number of a type, from 1");
    }
    std::vector<double>& numbers = term.coefficients[type];
    for (const Value& number : row.children) numbers.push_back(number.number);
  }
  return term;
}

LammpsOptions read_lammps_options(const deck::Deck& deck) {
  const Value& forces = deck["forces"];
  LammpsOptions options{.mixing = read_mixing(deck),
                        .special_bonds = read_special_bonds(deck, {}),
                        .replaces_pairs = forces.find("pair") || forces.find("manybody"),
                        .has_manybody = forces.find("manybody") != nullptr,
                        .has_pair_list = forces.find("pair") != nullptr};
  if (const Value* cutoff = forces.find("cutoff")) options.cutoff = cutoff->number;
  if (const Value* modifier = stated_key(forces, "lj_modifier"))
    options.lj_modifier = modifier->text;
  if (asks_for_electrostatics(deck)) {
    options.electrostatics = stated_key(forces["electrostatics"], "method")
                                 ? LammpsOptions::Electrostatics::method_chosen
                                 : LammpsOptions::Electrostatics::wanted;
  }
  const Value* keys = deck["system"].find("lammps");
  if (!keys) return options;
  if (const Value* style = keys->find("atom_style")) options.atom_style = style->text;
  if (const Value* style = keys->find("pair_style")) {
    if (std::ranges::any_of(split_words(style->text), looks_numeric)) {
      style->fail("expected only the style's name; its cutoff goes in 'forces.cutoff'");
    }
    options.pair_style = style->text;
  }
  options.bond = read_term(*keys, "bond");
  options.angle = read_term(*keys, "angle");
  options.dihedral = read_term(*keys, "dihedral");
  options.improper = read_term(*keys, "improper");
  options.dihedral_weights = (*keys)["dihedral_weights"].flag;
  return options;
}

/// A data file for EAM need not have masses. Its elements give some, and else a funcfl file does.
void borrow_eam_masses(const deck::Deck& deck, ReadOptions& options) {
  const Value* manybody = deck["forces"].find("manybody");
  if (!manybody || (*manybody)["type"].text != "eam" || !options.elements.empty() ||
      deck.units.is_reduced())
    return;
  const Value& file = (*manybody)["file"];
  const std::vector<std::string> paths = read_texts(&file);
  const lammps::PotentialUnits units = read_potential_units(deck);
  const lammps::EamFile eam = file.blame([&] {
    return lammps::read_eam({paths.begin(), paths.end()}, std::vector<std::string>(paths.size()),
                            units);
  });
  for (std::size_t type = 0; type < paths.size(); ++type) {
    options.masses.emplace(std::to_string(type + 1), eam.masses[type]);
  }
}

/// The 1-4 pairs of a data file follow from its Lennard-Jones table, so with the deck's in its
/// place the file is read again.
void rescale_pairs(const deck::Deck& deck, System& system) {
  const auto& table = system.pairs.table;
  const bool has_table = table && !table->is_repulsive;
  if (system.topology.connections.empty() ||
      (!has_table && system.topology.bonded.of<PeriodicTorsion>().empty())) {
    return;
  }
  ReadOptions options = system.options;
  const int count = has_table ? system.topology.type_count : 0;
  for (int a = 0; a < count; ++a) {
    for (int b = a; b < count; ++b) {
      options.lammps.lennard_jones[{a, b}] = table->entries[a * count + b];
    }
  }
  const Value& file = deck["system"]["topology"];
  system.topology.scaled_pairs =
      file.blame([&] { return read_topology(file.text, options).topology.scaled_pairs; });
}

/// Makes terms of a data file's table, if its entries have cutoffs other than the deck's.
void apply_own_cutoffs(const deck::Deck& deck, System& system) {
  const std::vector<double>& cutoffs = system.stated.pair_cutoffs;
  const Value& forces = deck["forces"];
  const Value* common = forces.find("cutoff");
  const auto is_common = [&](double cutoff) {
    return cutoff == 0 || (common && std::abs(cutoff - common->number) < 1e-12 * cutoff);
  };
  if (!system.pairs.terms.empty() || std::all_of(cutoffs.begin(), cutoffs.end(), is_common)) return;
  const bool is_uniform =
      std::count(cutoffs.begin(), cutoffs.end(), cutoffs[0]) == std::ssize(cutoffs);
  if (is_uniform && (!common || common->is_default || !system.has_charges())) {
    system.pairs.table = {{}, cutoffs[0], false};
  }
  Topology& topology = system.topology;
  const int count = topology.type_count;
  for (int a = 0; a < count; ++a) {
    for (int b = a; b < count; ++b) {
      const double own = cutoffs[a * count + b];
      if (own == 0 && !common) {
        forces.fail("needs a 'cutoff' for the pairs that the file gives none");
      }
      md::PairTerm& term = system.pairs.terms.emplace_back();
      term.types = {a, b};
      term.cutoff = own == 0 ? common->number : own;
      term.shifted = forces["lj_modifier"].text != "none";
      term.potential = topology.lennard_jones[a * count + b];
    }
  }
  system.notes.emplace_back("the data file's pair coefficients have cutoffs of their own");
}

/// LAMMPS has no default cutoff. CHARMM's force fields bring their own.
void require_cutoff(const deck::Deck& deck, const System& system) {
  const std::vector<double>& own = system.stated.pair_cutoffs;
  if (stated_key(deck["forces"], "cutoff") || system.options.periodic == Periodic{} ||
      system.stated.family != ForceFieldFamily::other || !system.has_lennard_jones_table() ||
      (!own.empty() && std::ranges::count(own, 0.0) == 0)) {
    return;
  }
  deck["forces"].fail(
      fmt::format("needs a 'cutoff', since a data file doesn't hold that of its 'pair_style'; add "
                  "one such as 'cutoff: {}'",
                  deck.units.is_reduced() ? "2.5" : "10 A"));
}

/// A file for `dimension 2` has all atoms at one height, inside a box too thin for them.
void refuse_two_dimensions(const deck::Deck& deck, const System& system) {
  const Frame& frame = system.frame;
  if (deck["system"].find("periodic") || !frame.box || frame.positions.size() < 3) return;
  const auto [low, high] = bounds_of(frame.positions);
  const double height = frame.box->c.z, thinnest = deck.units.is_reduced() ? 1.5 : 0.15;
  if (low.z != high.z || height > thinnest || std::abs(low.z - height / 2) > 1e-6 * height) return;
  source_of_positions(deck).fail(
      "this flat system seems made for 'dimension 2', which Roil doesn't have; 'periodic: [true, "
      "true, false]' in 'system' runs it as a film in three dimensions");
}

/// Where a script holds hydrogens by `fix shake`, their bonds often have no stiffness.
void require_held_hydrogens(const deck::Deck& deck, const System& system) {
  const Value* constraints = stated_key(deck["system"], "constraints");
  const Value* stages = deck.root.find("stages");
  if (!stages || stages->children.empty() || (constraints && constraints->text == "none")) return;
  const Topology& topology = system.topology;
  std::vector<bool> is_held(topology.atoms.size());
  for (const HarmonicBond& bond : harmonic_bonds(topology.bonded)) {
    if (bond.k > 0 || constraints) is_held[bond.atoms[0]] = is_held[bond.atoms[1]] = true;
  }
  for (const LengthLimit& bond : length_limits(topology.bonded))
    is_held[bond.atoms[0]] = is_held[bond.atoms[1]] = true;
  for (const AtomPair pair : topology.connections) {
    for (const int atom : pair) {
      if (is_held[atom] || topology.atoms[atom].element != element::hydrogen) continue;
      const std::string bond =
          fmt::format("the bond from {} to {}", describe_atom(topology, pair[0]),
                      describe_atom(topology, pair[1]));
      if (constraints)
        constraints->fail(
            bond +
            " has no length; give that of its type in 'lammps', as in 'bond_coeff: {1: [1.0]}'");
      deck["system"].fail(bond +
                          " has no stiffness; add 'constraints: h-bonds' for the script's 'fix "
                          "shake', or else 'constraints: none'");
    }
  }
}

/// LAMMPS has no massless atoms, so the sites of rigid bodies get a token mass such as 1e-100.
void refuse_massless_sites(const deck::Deck& deck, const System& system) {
  const Value* stages = deck.root.find("stages");
  const std::vector<Atom>& atoms = system.topology.atoms;
  const auto site = std::ranges::find_if(atoms, [](const Atom& atom) { return atom.mass < 1e-5; });
  if (!stages || stages->children.empty() || site == atoms.end()) return;
  deck["system"]["topology"].fail(fmt::format(
      "{} has next to no mass, like the fourth site of TIP4P water under 'fix rigid', and Roil has "
      "no rigid bodies; Amber, GROMACS and OpenMM files can hold such a site",
      describe_atom(system.topology, static_cast<int>(site - atoms.begin()))));
}

}  // namespace

TopologyFile read_data_file(const deck::Deck& deck, ReadOptions& options) {
  options.lammps = read_lammps_options(deck);
  if (options.keeps_first_reading) {
    options.lammps.electrostatics = LammpsOptions::Electrostatics::method_chosen;
    options.lammps.lj_modifier = deck["forces"]["lj_modifier"].text;
  }
  borrow_eam_masses(deck, options);
  // The deck's pair potentials name the file's types, so the file is read before they are known.
  ReadOptions first = options;
  if (first.lammps.replaces_pairs) first.lammps.dihedral_weights = false;
  const Value& path = deck["system"]["topology"];
  lammps::DataSystem data = path.blame([&] { return lammps::read_data_system(path.text, first); });
  options.lammps.source = std::move(data.source);
  return std::move(data.file);
}

void complete_data_system(const deck::Deck& deck, System& system) {
  if (!system.options.keeps_first_reading) {
    refuse_two_dimensions(deck, system);
    refuse_massless_sites(deck, system);
    require_held_hydrogens(deck, system);
  }
  if (system.options.lammps.replaces_pairs) return rescale_pairs(deck, system);
  if (!system.options.keeps_first_reading) require_cutoff(deck, system);
  apply_own_cutoffs(deck, system);
}

}  // namespace roil::mdsim
