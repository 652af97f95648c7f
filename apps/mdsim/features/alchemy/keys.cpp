#include "roil/mdsim/features/alchemy/keys.hpp"

#include <algorithm>
#include <numbers>

#include <fmt/core.h>

#include "roil/mdsim/setup/values.hpp"
#include "roil/model/limits.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key soft_core_key() {
  const auto of_type = [](const char* type, const Key& key) {
    return key.only_with("type", {type});
  };
  return record(
      "soft_core", "what keeps the energy finite where atoms appear or vanish",
      {choice("type", {"beutler", "gapsys"}, "a softened distance, or a linear force")
           .by_default("beutler"),
       of_type("beutler", quantity("alpha", Quantity::number, "how soft; 0 is not at all")
                              .at_least(0)
                              .by_default("0.5")),
       of_type("beutler",
               integer("power", "the power of lambda").at_least(1).at_most(2).by_default("1")),
       of_type("beutler", flag("coulomb", "soften the charges' 1/r too")
                              .about("With `decouple` the default is false.")
                              .by_default("true")),
       of_type("gapsys", quantity("vdw_scale", Quantity::number,
                                  "where the Lennard-Jones force turns linear, over the distance "
                                  "of its strongest attraction")
                             .at_least(0)
                             .at_most(1)
                             .by_default("0.85")),
       of_type("gapsys",
               quantity("coulomb_scale", Quantity::length, "where the Coulomb force turns linear")
                   .at_least(0)
                   .by_default("0.3 nm", "1")),
       length_key("sigma", "the size of a pair that has no Lennard-Jones terms")
           .by_default("0.3 nm", "1")});
}

Key boresch_key() {
  const auto angles = [](const char* name, std::size_t count, const char* help) {
    return list_of(quantity(name, "rad", help)).of_length(count).optional();
  };
  return record("boresch", "six restraints that hold a ligand in its site",
                {list_of(text("atoms", "a selection for each atom of the chain c, b, a, A, B, C"))
                     .about("The first three belong to the receptor, and the others to the ligand.")
                     .of_length(6),
                 length_key("distance", "from a to A").optional(),
                 angles("angles", 2, "baA and aAB"), angles("dihedrals", 3, "cbaA, baAB and aABC"),
                 quantity("k_distance", Quantity::stiffness, "k in k/2 (value - target)^2")
                     .positive()
                     .by_default("4184 kJ/mol/nm^2", "100"),
                 quantity("k_angle", "kJ/mol/rad^2", "likewise for all five angles")
                     .positive()
                     .by_default("41.84 kJ/mol/rad^2", "20")})
      .about(
          "They grow with the `restraint` lambda. A target that is left out is measured in the "
          "coordinates.");
}

Key states_key() {
  const auto lambdas = [](const char* name, const char* help) {
    return list_of(quantity(name, Quantity::number, help).at_least(0).at_most(1))
        .optional()
        .not_with("count");
  };
  return record("states", "the states on the way from A, at lambda 0, to B, at 1",
                {integer("count", "how many states Roil chooses")
                     .at_least(2)
                     .at_most(limits::alchemical_states)
                     .optional(),
                 lambdas("coulomb", "each state's lambda for charges"),
                 lambdas("vdw", "likewise for Lennard-Jones terms"),
                 lambdas("bonded", "likewise for bonds, angles and torsions"),
                 lambdas("restraint", "likewise for restraints")})
      .about("A list that is left out is all zeros. With no lists, Roil chooses the states.")
      .or_single();
}

}  // namespace

Key alchemy_key() {
  const auto end_key = [](const char* name, const char* help, const char* fallback) {
    return choice(name, {"all", "vdw", "coulomb", "none"}, help)
        .by_default(fallback)
        .only_with("decouple");
  };
  return record(
             "alchemy", "a change of the system whose free energy is wanted",
             {text("decouple", "a selection of whole molecules to turn off")
                  .about("Without it, the system goes from its topology's state A to state B.")
                  .optional(),
              end_key("from", "their interactions in state A", "all"),
              end_key("to", "their interactions in state B", "none"),
              flag("intramolecular",
                   "turn off the pairs within those molecules too, except for 1-4 pairs")
                  .by_default("false")
                  .only_with("decouple"),
              soft_core_key().by_default("{}"), boresch_key().optional(), states_key().optional(),
              integer("state", "the one state to take, counted from 0")
                  .about("`--state N` sets it.")
                  .at_least(0)
                  .optional(),
              interval("every", "between samples of all states' energies, and exchanges")
                  .by_default("1 ps", "100 steps"),
              flag("exchange", "let the [windows](free-energies.md) trade replicas")
                  .by_default("true")})
      .about("[Alchemy](alchemy.md) has the formulas.");
}

Decoupling read_decoupling(const Value& alchemy, const Topology& topology) {
  const auto read_end = [&](const char* name) {
    return alchemy[name].pick<Decoupling::Interactions>({{"all", {true, true}},
                                                         {"vdw", {true, false}},
                                                         {"coulomb", {false, true}},
                                                         {"none", {false, false}}});
  };
  if (alchemy["from"].text == alchemy["to"].text)
    alchemy["to"].fail("is the same as 'from', so nothing would change");
  return {read_selection(alchemy["decouple"], topology),
          {read_end("from"), read_end("to")},
          alchemy["intramolecular"].flag};
}

SoftCore read_soft_core(const Value& keys) {
  if (keys["type"].text == "gapsys") {
    return {.type = SoftCore::Type::gapsys,
            .sigma = keys["sigma"].number,
            .vdw_scale = keys["vdw_scale"].number,
            .coulomb_scale = keys["coulomb_scale"].number};
  }
  return {.sigma = keys["sigma"].number,
          .alpha = keys["alpha"].number,
          .power = static_cast<int>(keys["power"].integer),
          .coulomb = keys["coulomb"].flag};
}

BoreschRestraints read_boresch(const Value& keys, const Topology& topology, const Frame& frame) {
  BoreschRestraints six{};
  for (int k = 0; k < 6; ++k) {
    const Value& selection = keys["atoms"].children[k];
    const std::vector<int> atoms = read_selection(selection, topology);
    if (atoms.size() != 1) selection.fail(fmt::format("must pick one atom, not {}", atoms.size()));
    if (std::count(six.atoms.begin(), six.atoms.begin() + k, atoms[0]) > 0)
      selection.fail("picks the same atom as an earlier selection");
    six.atoms[k] = atoms[0];
  }
  six.k.fill(keys["k_angle"].number);
  six.k[0] = keys["k_distance"].number;
  six.targets = six.measure(frame);
  if (const Value* distance = keys.find("distance")) six.targets[0] = distance->number;
  const Value *angles = keys.find("angles"), *dihedrals = keys.find("dihedrals");
  for (int k = 0; angles && k < 2; ++k) {
    const Value& angle = angles->children[k];
    if (angle.number < 0 || angle.number > std::numbers::pi * (1 + 1e-12))
      angle.fail("must be from 0 to 180 degrees");
    six.targets[1 + k] = angle.number;
  }
  for (int k = 0; dihedrals && k < 3; ++k) six.targets[3 + k] = dihedrals->children[k].number;
  return six;
}

std::vector<Lambdas> read_listed_states(const Value& keys) {
  std::vector<Lambdas> states;
  const Value* first = nullptr;
  for (int k = 0; k < Lambdas::count; ++k) {
    const Value* list = keys.find(Lambdas::names[k]);
    if (!list) continue;
    const std::size_t count = list->children.size();
    if (!first) first = list;
    if (count != first->children.size()) {
      list->fail(fmt::format("has {} values, but '{}' has {}; each list needs one for each state",
                             count, first->name, first->children.size()));
    }
    if (count > limits::alchemical_states) {
      list->fail(
          fmt::format("has {} states, and the limit is {}", count, limits::alchemical_states));
    }
    states.resize(count);
    for (std::size_t state = 0; state < count; ++state)
      states[state][k] = list->children[state].number;
  }
  return states;
}

}  // namespace roil::mdsim
