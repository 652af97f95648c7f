#include "roil/fluidsim/features/features.hpp"

#include "roil/driver/deck/common_keys.hpp"
#include "roil/fluidsim/setup/step_limits.hpp"

namespace roil::fluidsim {
namespace {

/// The order is that of the deck's keys, of the log's columns, of warnings, and of the sentences on
/// the methods. Within a phase, a feature may use what the features before it have read.
const Features& all_features() {
  static const Features features = {
      // The problem's scales.
      fluid_feature(),
      domain_feature(),
      reference_feature(),

      // The method.
      lattice_feature(),
      timestep_feature(),
      subgrid_feature(),
      smooth_start_feature(),
      spectral_feature(),

      // Boundary and initial conditions, forces, and what the flow carries.
      boundaries_feature(),
      compressibility_feature(),
      body_shapes_feature(),
      refinement_feature(),
      bodies_feature(),
      start_from_feature(),
      initial_feature(),
      forcing_feature(),
      hyperviscosity_feature(),
      scalars_feature(),
      heat_transfer_feature(),
      hydrostatics_feature(),

      // Outputs.
      fields_feature(),
      samples_feature(),
      surfaces_feature(),
      tracers_feature(),
      spectra_feature(),
      means_feature(),

      // Stages.
      until_steady_feature(),
      stages_feature(),
  };
  return features;
}

/// Appends all features' keys for one record to `keys`.
std::vector<deck::Key> keys_in(std::vector<deck::Key> DeckKeys::*record,
                               std::vector<deck::Key> keys = {}) {
  for (const Feature& feature : all_features())
    keys.insert(keys.end(), (feature.keys.*record).begin(), (feature.keys.*record).end());
  return keys;
}

deck::Key solver_key() {
  std::vector<deck::Key> keys = {
      deck::choice("type", {"lbm", "spectral"}, "the kind of solver")
          .about("Lattice Boltzmann, or Fourier modes in an empty, periodic box.")
          .by_default("lbm")};
  for (const deck::Key& key : keys_in(&DeckKeys::lattice_solver))
    keys.push_back(key.only_with("type", {"lbm"}));
  for (const deck::Key& key : keys_in(&DeckKeys::spectral_solver))
    keys.push_back(key.only_with("type", {"spectral"}));
  return deck::record("solver", "the method", keys).by_default("{}");
}

lbm::Storage storage_for(const std::string& precision) {
  return precision == "half"     ? lbm::Storage::half
         : precision == "double" ? lbm::Storage::double_
                                 : lbm::Storage::single;
}

}  // namespace

Features features_for(SolverType solver) {
  Features features = all_features();
  std::erase_if(features, [&](const Feature& feature) {
    return feature.only_for.value_or(solver) != solver;
  });
  return features;
}

deck::Key deck_schema() {
  return driver::deck_schema({.unit_systems = {"si", "none"},
                              .top = keys_in(&DeckKeys::top, {solver_key()}),
                              .stage = keys_in(&DeckKeys::stage),
                              .output = keys_in(&DeckKeys::output)});
}

Setup make_setup(const deck::Deck& deck, const driver::Options& options) {
  call_each(all_features(), &Feature::check_keys, deck);

  const Features features = features_for(solver_type(deck));
  Setup setup{.deck = deck,
              .domain = {.units = deck.units},
              .storage = storage_for(options.precision),
              .ranks = options.simulation_ranks,
              .device = options.job.seconds > 0 ? "" : options.device,
              .checkpoint = options.resumed};
  if (solver_type(deck) == SolverType::spectral) setup.spectral.emplace();
  call_each(features, &Feature::read, setup);
  call_each(features, &Feature::read_conditions, setup);

  // The conditions limit an automatic time step, and are themselves in units of that step. A
  // resumed run keeps the step of its checkpoint.
  if (setup.has_automatic_timestep() && !setup.checkpoint && shorten_timestep(setup)) {
    setup.max_prescribed_speed = 0;
    setup.time_varying.clear();
    call_each(features, &Feature::read_conditions, setup);
  }

  call_each(features, &Feature::complete, setup);
  setup.checkpoint = nullptr;
  return setup;
}

void describe_methods(const deck::Node& deck, driver::Methods& methods) {
  const SolverType solver =
      deck["solver.type"].text == "spectral" ? SolverType::spectral : SolverType::lattice;
  call_each(features_for(solver), &Feature::describe_methods, deck, methods);
}

std::vector<driver::Profile> report_plots() {
  std::vector<driver::Profile> plots;
  for (const Feature& feature : all_features())
    plots.insert(plots.end(), feature.plots.begin(), feature.plots.end());
  return plots;
}

}  // namespace roil::fluidsim
