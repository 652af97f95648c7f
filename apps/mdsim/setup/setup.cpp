#include "roil/mdsim/setup/setup.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "roil/driver/deck/common_keys.hpp"
#include "roil/md/forces/force.hpp"
#include "roil/model/molecules/alchemy/alchemy.hpp"
#include "roil/model/molecules/alchemy/perturbed_terms.hpp"
#include "roil/model/molecules/bonded/queries.hpp"
#include "roil/model/molecules/solvent/generalized_born.hpp"

namespace roil::mdsim {
namespace {

Inputs read_inputs(const deck::Deck& deck, const Features& features, const Archive* resumed) {
  Inputs inputs;
  inputs.system.units = inputs.files.options.units = deck.units;
  if (resumed && driver::began_in_first_release(*resumed)) {
    inputs.first_release_deck = driver::first_release_deck(*resumed);
  }
  call_each(features, &Feature::check_keys, deck);
  call_each(features, &Feature::read_inputs, deck, inputs);
  return inputs;
}

md::Plan plan_last_dynamics(const Setup& setup) {
  md::Stage planned{md::Minimization{}};
  for (const md::Stage& stage : setup.stages) {
    if (std::holds_alternative<md::Dynamics>(stage.method)) planned = stage;
  }
  const PreparedSystem& system = setup.system;
  md::Plan plan = setup.deck["forces"].blame([&] {
    return md::make_plan(system.topology, system.frame, system.forces, setup.precision, planned);
  });
  if (plan.out_of_reach) system.positions_source.fail(*plan.out_of_reach);
  return plan;
}

Setup prepare_setup(const deck::Deck& deck, const Features& features, Inputs inputs,
                    const driver::Options& options, Setup::Purpose purpose) {
  SystemSettings settings{.is_single_point = purpose == Setup::Purpose::single_point};
  call_each(features, &Feature::read_settings, deck, inputs, settings);
  PreparedSystem system =
      prepare({std::move(inputs.system), std::move(inputs.start), std::move(settings)});
  system.forces.reproducible = options.reproducible;

  Setup setup{
      .deck = deck,
      .features = features,
      .purpose = purpose,
      .system = std::move(system),
      .files = std::move(inputs.files),
      .precision = options.precision == "double" ? md::Precision::double_ : md::Precision::mixed,
      .seed = static_cast<std::uint64_t>(deck["seed"].integer),
      .input_timestep = inputs.input_timestep};
  if (purpose == Setup::Purpose::dynamics) {
    for (const deck::Value& keys : driver::stages_of(deck)) {
      md::Stage stage{};
      call_each(features, &Feature::read_stage, keys, setup, stage);
      setup.stages.push_back(std::move(stage));
    }
  }
  call_each(features, &Feature::complete, setup, options.resumed);
  setup.plan = plan_last_dynamics(setup);
  return setup;
}

}  // namespace

Setup make_setup(deck::Deck& deck, const Features& features, const driver::Options& options,
                 Setup::Purpose purpose) {
  Inputs inputs = read_inputs(deck, features, options.resumed);
  call_each(features, &Feature::settle_defaults, deck, inputs);
  return prepare_setup(deck, features, std::move(inputs), options, purpose);
}

double Setup::physical_mass() const {
  if (files.format != FileFormat::openmm) return system.mass();
  double sum = 0;
  for (const Atom& atom : system.topology.atoms) sum += atom.is_fixed ? 0 : atom.mass;
  return sum;
}

std::vector<md::term::Index> Setup::energy_terms() const {
  using namespace md::term;
  const Topology& topology = system.topology;
  // Biomolecular force fields all get the same columns, whatever is constrained or absent.
  const bool usual = system.has_force_field();
  const bool has_stage_pairs =
      std::ranges::any_of(stages, [](const md::Stage& stage) { return !stage.pairs.empty(); });
  std::array<bool, count> has{};
  for (int term = 0; term < count; ++term)
    has[term] = has_energy_term(topology.bonded, names[term]);
  if (system.forces.alchemy) {
    for (const PerturbedTerm& changing : system.forces.alchemy->terms)
      has[std::ranges::find(names, energy_term_of(changing)) - names.begin()] = true;
  }
  if (usual) has[bond] = has[angle] = has[torsion] = true;
  has[lj14] = has[coulomb14] =
      usual || !topology.scaled_pairs.empty() ||
      (system.forces.alchemy && !system.forces.alchemy->scaled_pairs.empty());
  has[lj] = !topology.manybody || !system.pairs.terms.empty() || has_stage_pairs;
  has[coulomb] = usual || system.has_charges();
  has[gb] = system.forces.implicit_solvent != nullptr;
  has[surface] = has[gb] && system.forces.implicit_solvent->surface_factor > 0;
  has[manybody] = topology.manybody.has_value();
  std::vector<Index> terms;
  for (int term = 0; term < count; ++term) {
    if (has[term]) terms.push_back(static_cast<Index>(term));
  }
  return terms;
}

std::vector<std::string> Setup::custom_energy_terms() const {
  std::vector<std::string> names;
  for (const md::ForceFactory& make : system.forces.custom_forces) {
    for (const std::string& name : make()->energy_terms()) {
      if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
    }
  }
  return names;
}

std::unique_ptr<md::Context> Setup::make_context(Device& device) const {
  device.require_memory(plan.device_bytes);
  return md::Context::create(device, system.topology, system.frame, system.forces, precision, seed,
                             input_timestep);
}

}  // namespace roil::mdsim
