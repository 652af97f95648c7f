#include "roil/fluidsim/simulation.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roil/fluidsim/features/features.hpp"
#include "roil/fluidsim/solvers/lattice_solver.hpp"
#include "roil/fluidsim/solvers/spectral_solver.hpp"
#include "roil/model/geometry/slab.hpp"

namespace roil::fluidsim {
namespace {

/// What the simulations of both solvers have in common.
class FlowSimulation : public driver::Simulation {
 public:
  FlowSimulation(const deck::Deck& deck, const driver::Options& options)
      : features(features_for(solver_type(deck))), setup(make_setup(deck, options)) {
    call_each(features, &Feature::add_outputs, setup, requests);
    warnings_ = setup.warnings;
    call_each(features, &Feature::check, setup, warnings_);
    call_each(features, &Feature::report_settings, setup, settings);
  }

  const std::vector<driver::StagePlan>& stages() const override { return setup.plans; }

  std::vector<driver::OutputPlan> outputs() const override {
    std::vector<driver::OutputPlan> plans(requests.size());
    for (std::size_t i = 0; i < plans.size(); ++i) plans[i] = requests[i].plan;
    return plans;
  }

  Report describe() const override {
    Report report = settings;
    report["cells"] = setup.cell_count();
    call_each(features, &Feature::report_sizes, setup, report);
    report["device_bytes"] = Report::bytes(static_cast<double>(device_bytes()));
    return report;
  }

  std::vector<std::string> warnings() const override { return warnings_; }
  bool uses_seed() const override { return setup.uses_seed; }

  /// In million lattice updates a second.
  driver::Rate rate(app::Span done, double seconds) const override {
    const auto cells = static_cast<double>(setup.updates_per_step());
    return {"mlups", "MLUPs", cells * static_cast<double>(done.steps) / seconds / 1e6};
  }

  std::optional<driver::Size> size() const override {
    return driver::Size{"cell", setup.cell_count()};
  }

  void require_decomposable(int ranks) const override {
    const fluid::Slab global(setup.domain.grid);
    int max_ranks = global.end / fluid::Slab::ghost_layers;
    if (setup.spectral)
      max_ranks = std::min(max_ranks, spectral::LocalModes(setup.modes()).max_ranks());
    const auto require = [&](int most, const deck::Value& key, const char* verb) {
      if (ranks <= most) return;
      key.fail(fmt::format("{} at most {} slabs across {}, too few for {} ranks", verb,
                           std::max(most, 1), axis_names[global.axis()], ranks));
    };
    if (ranks > 1 && !setup.flow.refinements.empty() && !setup.flow.tracers.empty())
      setup.deck["tracers"].fail(
          "on a refined grid they need a single rank; leave them out, or use one");
    const bool has_size = setup.domain.has_cell_size;
    require(max_ranks, setup.deck["domain"][has_size ? "cell_size" : "cells"],
            has_size ? "makes" : "make");
    for (const lbm::Refinement& each : setup.flow.refinements)
      require(fluid::Slab(each.box.grid).end / fluid::Slab::ghost_layers, setup.deck["refine"],
              "has a box that makes");
  }

  /// A few steps suffice because all are alike, and each may take long on a CPU.
  std::int64_t warm_up_steps() const override { return setup.spectral ? 2 : 8; }

  Setup& own_setup() { return setup; }

 protected:
  virtual std::size_t device_bytes() const = 0;

  Features features;
  Setup setup;
  OutputRequests requests;
  Report settings;

 private:
  Warnings warnings_;
};

class LatticeSimulation : public FlowSimulation {
 public:
  LatticeSimulation(const deck::Deck& deck, const driver::Options& options)
      : FlowSimulation(deck, options), log_(setup) {
    call_each(features, &Feature::add_lattice_columns, setup, log_);
  }

  std::vector<Column> columns() const override { return log_.columns(); }

  std::int64_t state_bytes() const override {
    return static_cast<std::int64_t>(lbm::Engine::state_bytes(setup.flow, setup.storage));
  }

  std::unique_ptr<app::Solver> make_solver(Device& device) const override {
    return make_lattice_solver(setup, log_, requests, settings, device);
  }

 private:
  std::size_t device_bytes() const override {
    return lbm::Engine::device_bytes(setup.flow, setup.storage, setup.ranks);
  }

  LatticeLog log_;
};

class SpectralSimulation : public FlowSimulation {
 public:
  SpectralSimulation(const deck::Deck& deck, const driver::Options& options)
      : FlowSimulation(deck, options), log_(setup) {
    call_each(features, &Feature::add_spectral_columns, setup, log_);
  }

  std::vector<Column> columns() const override { return log_.columns(); }

  void describe_step(Report& report) const override {
    report["stages_per_step"] = setup.spectral->stages;
  }

  /// A checkpoint has a complex double for each mode of each field. `until_steady` keeps a copy of
  /// the velocity and the scalars, and the means add four fields.
  std::int64_t state_bytes() const override {
    const std::int64_t fields = (3 + std::ssize(setup.scalars)) * (1 + setup.flow.tracks_change);
    std::int64_t bytes = (fields + 4 * setup.flow.keeps_means) * 16 * setup.modes().size();
    for (const flow::Tracers& set : setup.flow.tracers)
      bytes += std::ssize(set.positions) * std::int64_t{sizeof(flow::Readout::Tracer)};
    return bytes;
  }

  std::unique_ptr<app::Solver> make_solver(Device& device) const override {
    return make_spectral_solver(setup, log_, requests, device);
  }

 private:
  std::size_t device_bytes() const override {
    return spectral::Engine::device_bytes(setup.flow, *setup.spectral, setup.ranks);
  }

  SpectralLog log_;
};

}  // namespace

std::unique_ptr<driver::Simulation> make_simulation(const deck::Deck& deck,
                                                    const driver::Options& options) {
  if (solver_type(deck) == SolverType::spectral)
    return std::make_unique<SpectralSimulation>(deck, options);
  return std::make_unique<LatticeSimulation>(deck, options);
}

Setup& setup_of(driver::Simulation& simulation) {
  return dynamic_cast<FlowSimulation&>(simulation).own_setup();
}

}  // namespace roil::fluidsim
