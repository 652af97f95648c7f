#include "roil/mdsim/features/features.hpp"

#include "roil/driver/deck/common_keys.hpp"
#include "roil/driver/deck/start_from.hpp"

namespace roil::mdsim {

Features standard_features() {
  return {
      // One of the first four makes the system, and the others may rely on that.
      files_feature(),
      lattice_feature(),
      chains_feature(),
      sample_feature(),
      dimensions_feature(),
      atom_types_feature(),
      first_release_feature(),
      engine_defaults_feature(),
      box_feature(),
      start_from_feature(),
      groups_feature(),
      file_couplings_feature(),
      constraints_feature(),

      cutoff_feature(),
      pair_potentials_feature(),
      manybody_feature(),
      bonds_feature(),
      truncation_feature(),
      electrostatics_feature(),
      long_range_feature(),
      implicit_solvent_feature(),
      pair_lists_feature(),
      geometry_warnings_feature(),
      alchemy_feature(),

      // One of the first two gives a stage its method, which the others refine.
      minimization_feature(),
      timestep_feature(),
      kinetic_energy_feature(),
      velocities_feature(),
      thermostat_feature(),
      barostat_feature(),
      strain_feature(),
      motion_limits_feature(),
      stage_pairs_feature(),
      ramps_feature(),
      frozen_atoms_feature(),
      uniform_fields_feature(),
      surfaces_feature(),
      moving_groups_feature(),
      reservoirs_feature(),
      restraints_feature(),
      stage_defines_feature(),
      restraint_reference_feature(),
      nmr_restraints_feature(),
      variables_feature(),
      collective_restraints_feature(),
      bias_feature(),
      plumed_feature(),
      umbrella_feature(),
      exchange_feature(),
      windows_feature(),

      trajectory_feature(),
      stage_outputs_feature(),
      final_coordinates_feature(),
      rdf_feature(),
      msd_feature(),
      gyration_feature(),
      profiles_feature(),
      green_kubo_feature(),
  };
}

deck::Key deck_schema(const Features& features) {
  const auto keys_in = [&](std::vector<deck::Key> DeckKeys::*record,
                           std::vector<deck::Key> keys = {}) {
    for (const Feature& feature : features) {
      keys.insert(keys.end(), (feature.keys.*record).begin(), (feature.keys.*record).end());
    }
    return keys;
  };
  const deck::Key system = deck::record("system", "what to simulate", keys_in(&DeckKeys::system));
  const deck::Key forces =
      deck::record("forces", "how forces are computed", keys_in(&DeckKeys::forces))
          .about(
              "A file's engine and force field bring [their own defaults](formats.md#defaults): "
              "CHARMM, for one, has a force switch from 1.0 to 1.2 nm and no dispersion "
              "correction. An OpenMM System states all its settings. A key in the deck overrides "
              "them.")
          .by_default("{}");
  return driver::deck_schema({.unit_systems = {"molecular", "metal", "real", "lj"},
                              .top = keys_in(&DeckKeys::top, {system, driver::start_key(), forces}),
                              .stage = keys_in(&DeckKeys::stage),
                              .output = keys_in(&DeckKeys::output),
                              .timeless_key = "minimize"});
}

void describe_methods(const Features& features, const deck::Node& deck, driver::Methods& methods) {
  call_each(features, &Feature::describe_system, deck, methods);
  for (const deck::Node& stage : deck["stages"].children) {
    std::string sentence;
    call_each(features, &Feature::describe_stage, stage, methods, sentence);
    methods.say(sentence + ".");
  }
  call_each(features, &Feature::describe_run, deck, methods);
}

}  // namespace roil::mdsim
