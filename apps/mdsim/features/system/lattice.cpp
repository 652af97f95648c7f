#include "roil/model/molecules/builders/lattice.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roil/mdsim/system/sources.hpp"
#include "roil/model/limits.hpp"
#include "roil/model/molecules/builders/atomic_topology.hpp"
#include "roil/model/molecules/builders/chains.hpp"
#include "roil/model/molecules/elements.hpp"

namespace roil::mdsim {
namespace {

using deck::Value;

/// One atom of each of `system.types`, or else of each of `system.elements`.
std::vector<Atom> read_kinds(const deck::Deck& deck) {
  const Value &keys = deck["system"], *types = keys.find("types"),
              *elements = keys.find("elements");
  if (!types && !elements) keys.fail("needs 'types', such as '{A: {mass: 1}}', or 'elements'");
  require_few_types(deck);
  const Value& list = types ? *types : *elements;
  if (list.children.empty()) list.fail("is empty");
  if (types && elements && types->children.size() != elements->children.size()) {
    elements->fail(fmt::format("expected one for each of the {} types", types->children.size()));
  }
  std::vector<Atom> kinds;
  for (const Value& entry : list.children) {
    Atom atom{.name = types ? entry.name : entry.text, .type = static_cast<int>(kinds.size())};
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
    kinds.push_back(atom);
  }
  return kinds;
}

/// The sites are dealt out in the order of the kinds' names, so that the deck's order has no
/// effect.
std::vector<int> deal_sites(const std::vector<Atom>& kinds, const std::vector<double>& fractions,
                            std::size_t sites, std::uint64_t seed) {
  if (kinds.size() == 1) return std::vector<int>(sites);
  std::vector<Atom> sorted = kinds;
  std::sort(sorted.begin(), sorted.end(),
            [](const Atom& a, const Atom& b) { return a.name < b.name; });
  std::vector<double> shares;
  shares.reserve(sorted.size());
  for (const Atom& kind : sorted) shares.push_back(fractions[kind.type]);
  std::vector<int> types = random_alloy(sites, shares, seed);
  for (int& type : types) type = sorted[type].type;
  return types;
}

std::vector<double> read_fractions(const deck::Deck& deck, std::size_t kinds) {
  const Value* types = deck["system"].find("types");
  if (kinds == 1) return {1};
  if (!types) deck["system"].fail("an alloy needs 'types', with a 'fraction' for each");
  std::vector<double> fractions;
  double sum = 0;
  for (const Value& type : types->children) {
    if (!type.find("fraction")) type.fail("needs its 'fraction' of the lattice's sites");
    sum += fractions.emplace_back(type["fraction"].number);
  }
  if (std::abs(sum - 1) > 0.011) {
    types->fail(fmt::format("the fractions add up to {:g}, not 1", sum));
  }
  return fractions;
}

/// The volume that the atoms fill at the deck's `density`.
double volume_at(const Value& density, const System& system) {
  const auto atoms = static_cast<double>(system.topology.atoms.size());
  return (density.quantity == Quantity::density ? system.mass() : atoms) / density.number;
}

System with_topology(const deck::Deck& deck, Topology topology) {
  System system{.topology = std::move(topology)};
  system.options.units = deck.units;
  if (deck.units.is_reduced()) system.topology.boltzmann = system.topology.coulomb_constant = 1;
  add_potentials(deck, system);
  return system;
}

Crystal read_crystal(const Value& keys) {
  Crystal crystal{.lattice = keys["type"].pick<Lattice>({{"sc", Lattice::sc},
                                                         {"bcc", Lattice::bcc},
                                                         {"fcc", Lattice::fcc},
                                                         {"hcp", Lattice::hcp},
                                                         {"diamond", Lattice::diamond}}),
                  .constant = keys.find("constant") ? keys["constant"].number : 1};
  if (const Value* ratio = keys.find("c_over_a")) crystal.c_over_a = ratio->number;
  const Value* orientation = keys.find("orientation");
  for (int i = 0; orientation && i < 9; ++i) {
    crystal.orientation[i / 3][i % 3] =
        static_cast<int>(orientation->item(i / 3).item(i % 3).integer);
  }
  const int atoms =
      (orientation ? *orientation : keys).blame([&] { return atoms_per_period(crystal); });
  crystal.cells = read_counts(keys["cells"], atoms);
  return crystal;
}

Chains read_chains(const Value& keys, const std::vector<Atom>& kinds) {
  Chains chains{.count = static_cast<int>(keys["count"].integer),
                .length = static_cast<int>(keys["length"].integer),
                .bond_length = keys["bond_length"].number};
  if (const std::size_t beads = keys["count"].integer * keys["length"].integer;
      beads > limits::atoms) {
    keys.fail(fmt::format("gives {} atoms; the most is {}", beads, limits::atoms));
  }
  // This ratio gives the walks the size that bead-spring chains have in a melt.
  const Value* span = keys.find("min_span");
  chains.least_span = span ? span->number : 1.02 / 0.97 * chains.bond_length;
  const Value* sequence = keys.find("sequence");
  if (!sequence && kinds.size() > 1) keys.fail("needs a 'sequence', since there are several types");
  if (!sequence) return chains;
  if (sequence->children.empty()) sequence->fail("is empty");
  const Topology named = atomic_topology(kinds, {});
  chains.sequence.clear();
  for (const Value& name : sequence->children) {
    chains.sequence.push_back(read_types(name, named)[0]);
  }
  return chains;
}

void add_bonded_terms(const Value& forces, Topology& topology) {
  if (topology.connections.empty()) return;
  if (!forces.find("bond")) {
    forces.fail("chains need a 'bond', such as '{type: fene, k: 30, max_length: 1.5}'");
  }
  const Value& bond = forces["bond"];
  const double k = bond["k"].number;
  if (const Value* length = bond.find("length")) {
    for (const AtomPair atoms : topology.connections) {
      topology.bonded.add(HarmonicBond{atoms, k, length->number});
    }
  } else {
    FeneBond fene{{}, k, bond["max_length"].number, bond["epsilon"].number, bond["sigma"].number};
    for (const AtomPair atoms : topology.connections) {
      fene.atoms = atoms;
      topology.bonded.add(fene);
    }
  }
  if (const Value* bending = forces.find("bending")) {
    for (const auto& atoms : connected_triples(topology)) {
      topology.bonded.add(CosineAngle{atoms, (*bending)["k"].number});
    }
  }
}

}  // namespace

System build_lattice(const deck::Deck& deck) {
  const Value& keys = deck["system"]["lattice"];
  const std::vector<Atom> kinds = read_kinds(deck);
  const std::vector<double> fractions = read_fractions(deck, kinds.size());
  Frame frame = make_lattice(read_crystal(keys));
  const std::vector<int> types =
      deal_sites(kinds, fractions, frame.positions.size(), deck["seed"].integer);
  System system = with_topology(deck, atomic_topology(kinds, types));
  if (const Value* density = keys.find("density")) {
    const double factor = std::cbrt(volume_at(*density, system) / frame.box->volume());
    frame.box = frame.box->scaled(factor);
    for (Vec3d& position : frame.positions) position *= factor;
  }
  system.frame = std::move(frame);
  return system;
}

System build_chains(const deck::Deck& deck) {
  const Value& keys = deck["system"]["chains"];
  const std::vector<Atom> kinds = read_kinds(deck);
  const Chains chains = read_chains(keys, kinds);
  System system = with_topology(deck, chain_topology(chains, kinds));
  add_bonded_terms(deck["forces"], system.topology);
  require_scalable_pairs(deck, system);
  apply_special_bonds(system.topology, read_special_bonds(deck, {{0, 1, 1}, {0, 1, 1}}));

  const Value* edges = keys.find("box");
  const Box box = edges ? Box{{edges->item(0).number, 0, 0},
                              {0, edges->item(1).number, 0},
                              {0, 0, edges->item(2).number}}
                        : Box{}.scaled(std::cbrt(volume_at(keys["density"], system)));
  system.frame = keys.blame([&] { return random_walks(chains, box, deck["seed"].integer); });
  return system;
}

}  // namespace roil::mdsim
