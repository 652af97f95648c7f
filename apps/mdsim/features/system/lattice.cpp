// `system.lattice`: a generated crystal, of one element or a random alloy.

#include "roil/model/molecules/builders/lattice.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/features/system/atom_types.hpp"
#include "roil/mdsim/setup/setup.hpp"
#include "roil/mdsim/setup/values.hpp"
#include "roil/model/molecules/builders/atomic_topology.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key lattice_key() {
  const Key direction =
      list_of(
          integer("orientation", "the crystal's directions along x, y and z")
              .about("Such as `[[1, -1, 0], [1, 1, -2], [1, 1, 1]]`. By default the cell's edges.")
              .at_least(-30)
              .at_most(30))
          .of_length(3);
  return record(
      "lattice", "a crystal",
      {choice("type", {"sc", "bcc", "fcc", "hcp", "diamond"}, "the lattice"),
       counts_key("cells", "the number of cells along each axis"),
       density_key().or_else("constant"), length_key("constant", "the edge of a cell").optional(),
       quantity("c_over_a", Quantity::number, "the ratio of the axes")
           .about("By default the ideal one.")
           .positive()
           .optional()
           .only_with("type", {"hcp"}),
       list_of(direction).of_length(3).optional()});
}

void refuse_fractions_without_lattice(const Deck& deck) {
  const Value* types = deck["system"].find("types");
  if (!types || deck["system"].find("lattice")) return;
  for (const Value& type : types->children) {
    if (const Value* fraction = type.find("fraction")) fraction->fail("applies only to a lattice");
  }
}

std::vector<double> read_fractions(const Deck& deck, std::size_t type_count) {
  if (type_count == 1) return {1};
  const Value* types = deck["system"].find("types");
  if (!types) deck["system"].fail("an alloy needs 'types', with a 'fraction' for each");
  std::vector<double> fractions;
  double sum = 0;
  for (const Value& type : types->children) {
    if (!type.find("fraction")) type.fail("needs its 'fraction' of the lattice's sites");
    sum += fractions.emplace_back(type["fraction"].number);
  }
  // Three fractions of 0.33 pass.
  if (std::abs(sum - 1) > 0.011) {
    types->fail(fmt::format("the fractions add up to {:g}, not 1", sum));
  }
  return fractions;
}

/// The type of each site. Types are drawn in the order of their names, so that their order in the
/// deck has no effect.
std::vector<int> assign_site_types(std::vector<Atom> types, const std::vector<double>& fractions,
                                   std::size_t site_count, std::uint64_t seed) {
  if (types.size() == 1) return std::vector<int>(site_count);
  std::sort(types.begin(), types.end(),
            [](const Atom& a, const Atom& b) { return a.name < b.name; });
  std::vector<double> sorted_fractions;
  sorted_fractions.reserve(types.size());
  for (const Atom& atom : types) sorted_fractions.push_back(fractions[atom.type]);
  std::vector<int> sites = random_alloy(site_count, sorted_fractions, seed);
  for (int& site : sites) site = types[site].type;
  return sites;
}

/// With a `density` in place of a `constant`, the constant is 1 until the crystal is scaled.
Crystal read_crystal(const Value& keys) {
  Crystal crystal{.lattice = keys["type"].pick<Lattice>({{"sc", Lattice::sc},
                                                         {"bcc", Lattice::bcc},
                                                         {"fcc", Lattice::fcc},
                                                         {"hcp", Lattice::hcp},
                                                         {"diamond", Lattice::diamond}}),
                  .constant = find_number(keys, "constant").value_or(1)};
  if (const Value* ratio = keys.find("c_over_a")) crystal.c_over_a = ratio->number;
  const Value* orientation = keys.find("orientation");
  for (int i = 0; orientation && i < 9; ++i) {
    crystal.orientation[i / 3][i % 3] =
        static_cast<int>(orientation->item(i / 3).item(i % 3).integer);
  }
  const int atoms_in_period =
      (orientation ? *orientation : keys).blame([&] { return atoms_per_period(crystal); });
  const auto cells = read_counts(keys["cells"]);
  require_copies_fit(cells, atoms_in_period);
  crystal.cells = cells.value;
  return crystal;
}

void build_lattice(const Deck& deck, Inputs& inputs) {
  const Value* keys = deck["system"].find("lattice");
  if (!keys) return;
  const std::vector<Atom> types = read_atom_types(deck);
  const std::vector<double> fractions = read_fractions(deck, types.size());
  Frame frame = make_lattice(read_crystal(*keys));
  const std::vector<int> sites =
      assign_site_types(types, fractions, frame.positions.size(), deck["seed"].integer);
  set_generated_topology(deck, *keys, atomic_topology(types, sites), inputs);
  if (const Value* density = keys->find("density")) {
    const double factor =
        std::cbrt(volume_at_density(*density, inputs.system) / frame.box->volume());
    frame.box = frame.box->scaled(factor);
    for (Vec3d& position : frame.positions) position *= factor;
  }
  inputs.system.frame = std::move(frame);
}

void use_seed_for_alloy(Setup& setup, const Archive* /*resumed*/) {
  const std::vector<Atom>& atoms = setup.system.topology.atoms;
  const auto differs = [&](const Atom& atom) { return atom.type != atoms[0].type; };
  if (setup.deck["system"].find("lattice") && std::ranges::any_of(atoms, differs)) {
    setup.uses_seed = true;
  }
}

void describe_lattice(const Node& deck, driver::Methods& methods) {
  const Node& keys = deck["system.lattice"];
  if (!keys) return;
  methods.say(fmt::format("The system began as {} cells of the {} lattice.",
                          joined_text(keys["cells"], " × "), keys["type"].text));
}

}  // namespace

Feature lattice_feature() {
  return {.keys = {.system = {lattice_key().optional()}},
          .check_keys = refuse_fractions_without_lattice,
          .read_inputs = build_lattice,
          .complete = use_seed_for_alloy,
          .describe_system = describe_lattice};
}

}  // namespace roil::mdsim
