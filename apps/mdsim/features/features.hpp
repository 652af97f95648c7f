#pragma once

// The features that mdsim has, and what the driver needs of them as a whole.

#include "roil/mdsim/setup/feature.hpp"

namespace roil::mdsim {

/// Their order is that of the deck's keys, of the log's columns, and of warnings.
Features standard_features();

deck::Key deck_schema(const Features& features);

/// Tells what a deck did, as the methods section of a paper would.
void describe_methods(const Features& features, const deck::Node& deck, driver::Methods& methods);

// system/
Feature files_feature();
Feature lattice_feature();
Feature chains_feature();
Feature sample_feature();
Feature dimensions_feature();
Feature atom_types_feature();
Feature first_release_feature();
Feature engine_defaults_feature();
Feature box_feature();
Feature start_from_feature();
Feature groups_feature();
Feature file_couplings_feature();
Feature constraints_feature();
Feature geometry_warnings_feature();

// forces/
Feature cutoff_feature();
Feature pair_potentials_feature();
Feature implicit_solvent_feature();
Feature manybody_feature();
Feature bonds_feature();
Feature truncation_feature();
Feature electrostatics_feature();
Feature long_range_feature();
Feature pair_lists_feature();

// stages/
Feature minimization_feature();
Feature timestep_feature();
Feature kinetic_energy_feature();
Feature velocities_feature();
Feature thermostat_feature();
Feature barostat_feature();
Feature strain_feature();
Feature motion_limits_feature();
Feature stage_pairs_feature();
Feature ramps_feature();
Feature frozen_atoms_feature();
Feature restraints_feature();
Feature stage_defines_feature();
Feature restraint_reference_feature();
Feature nmr_restraints_feature();

// bias/ and plumed/
Feature variables_feature();
Feature collective_restraints_feature();
Feature bias_feature();
Feature plumed_feature();

// driving/
Feature moving_groups_feature();
Feature reservoirs_feature();

// external/
Feature uniform_fields_feature();
Feature surfaces_feature();

// outputs/
Feature trajectory_feature();
Feature stage_outputs_feature();
Feature final_coordinates_feature();
Feature rdf_feature();
Feature msd_feature();
Feature gyration_feature();
Feature profiles_feature();
Feature green_kubo_feature();

// alchemy/
Feature alchemy_feature();

// ../exchange/
Feature exchange_feature();

// ../umbrella/
Feature umbrella_feature();

// ../windows/
Feature windows_feature();

}  // namespace roil::mdsim
