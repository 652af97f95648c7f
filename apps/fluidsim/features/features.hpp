#pragma once

// The features that fluidsim has, and what is made from them as a whole.

#include <vector>

#include "roil/fluidsim/features/feature.hpp"

namespace roil::fluidsim {

/// The features that apply to a solver.
Features features_for(SolverType solver);

deck::Key deck_schema();

/// Reads `deck`, which outlives the result, and the files that it names. Throws InputError.
Setup make_setup(const deck::Deck& deck, const driver::Options& options);

/// Tells what a deck did, as the methods section of a paper would.
void describe_methods(const deck::Node& deck, driver::Methods& methods);
std::vector<driver::Profile> report_plots();

Feature fluid_feature();
Feature domain_feature();
Feature reference_feature();
Feature boundaries_feature();
Feature body_shapes_feature();
Feature refinement_feature();
Feature bodies_feature();
Feature start_from_feature();
Feature initial_feature();
Feature forcing_feature();
Feature scalars_feature();
Feature heat_transfer_feature();
Feature hydrostatics_feature();
Feature fields_feature();
Feature samples_feature();
Feature surfaces_feature();
Feature tracers_feature();
Feature spectra_feature();
Feature means_feature();

// numerics/
Feature lattice_feature();
Feature timestep_feature();
Feature subgrid_feature();
Feature smooth_start_feature();
Feature spectral_feature();
Feature compressibility_feature();
Feature hyperviscosity_feature();
Feature until_steady_feature();
Feature stages_feature();

}  // namespace roil::fluidsim
