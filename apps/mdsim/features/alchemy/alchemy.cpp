// `alchemy`: the Hamiltonian that leads from a system's state A to its state B, and dH/dlambda in
// the log.

#include "roil/model/molecules/alchemy/alchemy.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include <fmt/core.h>

#include "roil/io/deck/defaults.hpp"
#include "roil/mdsim/features/alchemy/keys.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/log_layout.hpp"
#include "roil/mdsim/setup/values.hpp"
#include "roil/mdsim/setup/warnings.hpp"
#include "roil/model/molecules/alchemy/end_states.hpp"
#include "roil/model/molecules/alchemy/schedule.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

/// A decoupled molecule loses its charges before its repulsion, so they need no soft core.
void settle_soft_core_default(Deck& deck, const Inputs& /*inputs*/) {
  const Value* keys = deck.root.find("alchemy");
  if (!keys || !keys->find("decouple") || !(*keys)["soft_core"].find("coulomb")) return;
  set_default(child_to_edit(child_to_edit(deck.root, "alchemy"), "soft_core"), "coulomb", "false",
              deck.units);
}

void refuse_other_forces(const Value& keys, const Setup& setup) {
  const PreparedSystem& system = setup.system;
  if (setup.deck["forces"].find("implicit_solvent"))
    keys.fail("needs explicit solvent, since the Born radii don't follow lambda");
  if (system.topology.manybody) keys.fail("a many-body potential can't follow lambda");
  if (!system.forces.pairs.empty() || (!system.frame.box && !system.pairs.terms.empty()))
    keys.fail("needs all pair potentials to be 'lennard-jones', with the cutoff of any charges");
  if (any_stage_has(setup.deck, "pair") || any_stage_has(setup.deck, "pair_scale"))
    keys.fail("doesn't go with a stage's 'pair' or 'pair_scale'");
  for (int axis = 0; axis < 3 && system.frame.box; ++axis) {
    const Box& box = *system.frame.box;
    const double height = Vec3d{box.a.x, box.b.y, box.c.z}[axis];
    if (system.periodic[axis] && 2 * system.forces.cutoff > height * (1 + 1e-14))
      keys.fail("needs a box of at least twice the cutoff; system.replicate tiles it");
  }
}

void add_boresch_restraints(const Value& keys, const Setup& setup, Alchemy& alchemy) {
  const PreparedSystem& system = setup.system;
  alchemy.boresch = find_boresch_restraints(alchemy.terms);
  const Value* given = keys.find("boresch");
  if (given) {
    if (alchemy.boresch) given->fail("the topology has Boresch restraints already");
    alchemy.boresch = read_boresch(*given, system.topology, system.frame);
    for (const PerturbedTerm& term : alchemy.boresch->terms()) alchemy.terms.push_back(term);
  }
  if (!alchemy.boresch || (!given && setup.purpose != Setup::Purpose::dynamics)) return;
  (given ? source_of((*given)["atoms"]) : system.topology_source).locate_errors([&] {
    alchemy.boresch->require_bent(system.topology, system.frame);
  });
}

void set_alchemical_states(const Value& keys, const Setup& setup, Alchemy& alchemy) {
  const Topology& topology = setup.system.topology;
  const Value* states = keys.find("states");
  alchemy.states = states ? read_listed_states(*states) : std::vector<Lambdas>();
  (states ? *states : keys).blame([&] {
    if (alchemy.states.empty()) {
      const Value* count = states ? states->find("count") : nullptr;
      alchemy.states = choose_states(alchemy, topology,
                                     count ? std::optional<int>(count->integer) : std::nullopt);
    }
    // Any state has an energy, but not every one can be sampled.
    if (setup.purpose == Setup::Purpose::dynamics) require_shielded_charges(alchemy, topology);
  });
  const Value* state = keys.find("state");
  if (!state) return;
  if (state->integer >= std::ssize(alchemy.states))
    state->fail(fmt::format("the states count from 0 to {}", alchemy.states.size() - 1));
  alchemy.first_state = static_cast<int>(state->integer);
}

void add_alchemy(Setup& setup, const Archive* /*resumed*/) {
  PreparedSystem& system = setup.system;
  Topology& topology = system.topology;
  const Value* keys = setup.deck.root.find("alchemy");
  if (!keys) {
    if (!topology.state_b.empty())
      system.notes.emplace_back("the topology has a state B, which only 'alchemy' uses");
    return;
  }
  refuse_other_forces(*keys, setup);
  Alchemy alchemy{.soft_core = read_soft_core((*keys)["soft_core"])};
  keys->blame([&] {
    require_few_alchemical_atoms(topology.state_b.atoms.size());
    take_end_states(topology, alchemy);
  });
  if (const Value* selection = keys->find("decouple")) {
    const Decoupling decoupling = read_decoupling(*keys, topology);
    selection->blame([&] {
      decouple(decoupling, system.frame, system.periodic, system.forces.cutoff, topology, alchemy);
    });
  }
  add_boresch_restraints(*keys, setup, alchemy);

  const auto depends_on = find_changes(alchemy, topology).depends_on;
  if (std::ranges::count(depends_on, true) == 0) {
    keys->fail(keys->find("decouple")
                   ? "the selection has none of the interactions that would change"
                   : "nothing would change; give 'decouple', or a GROMACS topology with a state B");
  }
  if (depends_on[0] && any_stage_has(setup.deck, "electric_field"))
    keys->fail("changes charges, which a stage's 'electric_field' wouldn't follow");
  set_alchemical_states(*keys, setup, alchemy);
  system.forces.alchemy = std::make_shared<const Alchemy>(std::move(alchemy));
}

/// A list that is left out is all zeros, which is easily overlooked.
void warn_of_unchanged_parts(const Setup& setup, Warnings& warnings) {
  const auto& alchemy = setup.system.forces.alchemy;
  const Value* states = alchemy ? setup.deck["alchemy"].find("states") : nullptr;
  if (!states || states->children.empty() || states->find("count")) return;
  const AlchemicalChanges changes = find_changes(*alchemy, setup.system.topology);
  for (int k = 0; k < Lambdas::count; ++k) {
    if (!changes.depends_on[k] || states->find(Lambdas::names[k])) continue;
    warnings.add(*states, fmt::format("has no list for '{}', so those terms stay as in state A",
                                      Lambdas::names[k]));
  }
}

void add_dhdl_columns(const Setup& setup, std::vector<LogColumn>& columns) {
  if (!setup.system.forces.alchemy) return;
  for (const std::string name : Lambdas::names) {
    columns.push_back(log_column(
        "dhdl_" + name, Quantity::energy, setup.deck.units,
        [key = "dhdl." + name](const Sample& sample) { return sample.seen.force_values.at(key); }));
  }
}

void describe_alchemy(const Node& deck, driver::Methods& methods) {
  if (!deck["alchemy"]) return;
  const Node& selection = deck["alchemy.decouple"];
  const std::string change =
      selection ? fmt::format("The interactions of '{}' went from '{}' to '{}'", selection.text,
                              deck["alchemy.from"].text, deck["alchemy.to"].text)
                : "The system went from state A of its topology to state B";
  const bool is_gapsys = deck["alchemy.soft_core.type"].text == "gapsys";
  methods.say(fmt::format(
      "{} along an alchemical path, with the soft core of {} et al. {}.", change,
      is_gapsys ? "Gapsys" : "Beutler",
      methods.cite(is_gapsys ? "V. Gapsys, D. Seeliger and B. L. de Groot, J. Chem. Theory "
                               "Comput. 8, 2373 (2012)"
                             : "T. C. Beutler et al., Chem. Phys. Lett. 222, 529 (1994)")));
  if (!deck["alchemy.boresch"]) return;
  methods.say(fmt::format("Six restraints held the ligand in its site {}.",
                          methods.cite("S. Boresch et al., J. Phys. Chem. B 107, 9535 (2003)")));
}

}  // namespace

Feature alchemy_feature() {
  return {.keys = {.top = {alchemy_key().optional()}},
          .settle_defaults = settle_soft_core_default,
          .read_settings =
              [](const Deck& deck, const Inputs& /*inputs*/, SystemSettings& settings) {
                settings.is_alchemical = deck.root.find("alchemy") != nullptr;
              },
          .complete = add_alchemy,
          .warn = warn_of_unchanged_parts,
          .add_columns = add_dhdl_columns,
          .describe_system = describe_alchemy};
}

}  // namespace roil::mdsim
