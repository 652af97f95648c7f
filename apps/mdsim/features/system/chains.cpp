// `system.chains`: generated bead-spring polymers, laid out as random walks.

#include "roil/model/molecules/builders/chains.hpp"

#include <cmath>

#include <fmt/core.h>

#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/features/forces/bonds.hpp"
#include "roil/mdsim/features/system/atom_types.hpp"
#include "roil/mdsim/setup/setup.hpp"
#include "roil/mdsim/setup/values.hpp"
#include "roil/model/limits.hpp"
#include "roil/model/molecules/builders/atomic_topology.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key chains_key() {
  return record("chains", "random walks of beads",
                {count_key("count", "the number of chains"),
                 count_key("length", "the beads in each"), density_key().or_else("box"),
                 list_of(length_key("box", "the edges of the box"))
                     .of_length(3)
                     .or_single()
                     .optional(),
                 length_key("bond_length", "the step of a walk").by_default("", "0.97"),
                 quantity("min_span", Quantity::length, "the least distance across two bonds")
                     .about("By default 1.05 bond lengths. More gives straighter walks.")
                     .at_least(0)
                     .optional(),
                 list_of(text("sequence", "the types along a chain, repeated")).optional()})
      .about("They overlap, so push them apart first.");
}

Chains read_chains(const Value& keys, const std::vector<Atom>& types) {
  Chains chains{.count = static_cast<int>(keys["count"].integer),
                .length = static_cast<int>(keys["length"].integer),
                .bond_length = keys["bond_length"].number};
  if (const std::size_t beads = keys["count"].integer * keys["length"].integer;
      beads > limits::atoms) {
    keys.fail(fmt::format("gives {} atoms; the most is {}", beads, limits::atoms));
  }
  // This ratio gives the walks the size that bead-spring chains have in a melt.
  chains.least_span = find_number(keys, "min_span").value_or(1.02 / 0.97 * chains.bond_length);
  const Value* sequence = keys.find("sequence");
  if (!sequence && types.size() > 1) keys.fail("needs a 'sequence', since there are several types");
  if (!sequence) return chains;
  if (sequence->children.empty()) sequence->fail("is empty");
  const Topology types_only = atomic_topology(types, {});
  chains.sequence.clear();
  for (const Value& name : sequence->children) {
    chains.sequence.push_back(resolve_atom_types(setting_of(name, name.text), types_only)[0]);
  }
  return chains;
}

Box read_chains_box(const Value& keys, const MolecularSystem& system) {
  const Value* edges = keys.find("box");
  if (!edges) return Box{}.scaled(std::cbrt(volume_at_density(keys["density"], system)));
  return {
      {edges->item(0).number, 0, 0}, {0, edges->item(1).number, 0}, {0, 0, edges->item(2).number}};
}

void build_chains(const Deck& deck, Inputs& inputs) {
  const Value* keys = deck["system"].find("chains");
  if (!keys) return;
  MolecularSystem& system = inputs.system;
  const std::vector<Atom> types = read_atom_types(deck);
  const Chains chains = read_chains(*keys, types);
  set_generated_topology(deck, *keys, chain_topology(chains, types), inputs);
  add_chain_bonds(deck, system.topology);
  check_special_bonds(deck, system);
  // As `special_bonds fene` in LAMMPS: only directly bonded beads are excluded.
  apply_special_bonds(system.topology, read_special_bonds(deck, {{0, 1, 1}, {0, 1, 1}}));
  const Box box = read_chains_box(*keys, system);
  system.frame = keys->blame([&] { return random_walks(chains, box, deck["seed"].integer); });
}

void use_seed_for_walks(Setup& setup, const Archive* /*resumed*/) {
  if (setup.deck["system"].find("chains") && !setup.deck.root.find("start_from")) {
    setup.uses_seed = true;
  }
}

void describe_chains(const Node& deck, driver::Methods& methods) {
  const Node& keys = deck["system.chains"];
  if (!keys) return;
  methods.say(fmt::format("The system began as {} random walks of {} beads.", keys["count"].text,
                          keys["length"].text));
}

}  // namespace

Feature chains_feature() {
  return {.keys = {.system = {chains_key().optional()}},
          .read_inputs = build_chains,
          .complete = use_seed_for_walks,
          .describe_system = describe_chains};
}

}  // namespace roil::mdsim
