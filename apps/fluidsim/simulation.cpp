#include <algorithm>

#include <fmt/core.h>

#include "embedded/flow_scene.hpp"
#include "roil/fluidsim/features/list.hpp"
#include "roil/fluidsim/methods.hpp"
#include "roil/fluidsim/program.hpp"
#include "roil/fluidsim/solvers/instability.hpp"
#include "roil/fluidsim/solvers/lattice_solver.hpp"
#include "roil/fluidsim/solvers/spectral_solver.hpp"

namespace roil::fluidsim {
namespace {

std::vector<OutputRequest> request_outputs(Setup& setup) {
  std::vector<OutputRequest> requests;
  for (const deck::Value& keys : setup.deck["output"].children) {
    if (keys.name == "fields") requests.push_back(request_fields(keys.name, keys, setup));
    if (keys.name == "surfaces") requests.push_back(request_surfaces(keys, setup));
    if (keys.name == "tracers") requests.push_back(request_tracers(keys, setup));
    if (keys.name == "spectra") requests.push_back(request_spectra(keys, setup));
    if (keys.name != "views" && keys.name != "samples") continue;
    for (const deck::Value& entry : keys.children) {
      check_name(entry, entry.name);
      requests.push_back(keys.name == "views" ? request_fields("views/" + entry.name, entry, setup)
                                              : request_samples(entry, setup));
    }
  }
  return requests;
}

class FlowSimulation : public driver::Simulation {
 public:
  FlowSimulation(const deck::Deck& deck, const driver::Options& options)
      : setup(deck, options), requests(request_outputs(setup)) {}

  const std::vector<driver::StagePlan>& stages() const override { return setup.plans; }

  std::vector<driver::OutputPlan> outputs() const override {
    std::vector<driver::OutputPlan> plans(requests.size());
    for (std::size_t i = 0; i < plans.size(); ++i) plans[i] = requests[i].plan;
    return plans;
  }

  driver::Rate rate(app::Span done, double seconds) const override {
    const auto cells = static_cast<double>(setup.domain.grid.size());
    return {"mlups", "MLUPs", cells * static_cast<double>(done.steps) / seconds / 1e6};
  }

  std::optional<driver::Size> size() const override {
    return driver::Size{"cell", setup.domain.grid.size()};
  }

  bool uses_seed() const override {
    const deck::Value *initial = setup.deck.root.find("initial"),
                      *sets = setup.deck.root.find("tracers");
    if (initial && initial->find("spectrum")) return true;
    const auto is_scattered = [](const deck::Value& set) { return set.find("count") != nullptr; };
    return sets && setup.deck["output"].find("tracers") &&
           std::ranges::any_of(sets->children, is_scattered);
  }

  void require_decomposable(int ranks) const override {
    const fluid::Slab all(setup.domain.grid);
    int most = all.end / fluid::Slab::ghost_layers;
    if (setup.spectral) most = std::min(most, spectral::LocalModes(modes_of(setup)).max_ranks());
    if (ranks <= most) return;
    setup.deck["domain"]["cells"].fail(
        fmt::format("make at most {} slabs across {}, too few for {} ranks", std::max(most, 1),
                    axis_names[all.axis()], ranks));
  }

  /// All steps are alike, and one of a large grid is long on a CPU.
  std::int64_t warm_up_steps() const override { return setup.spectral ? 2 : 8; }

 protected:
  Setup setup;
  std::vector<OutputRequest> requests;
};

class LatticeSimulation : public FlowSimulation {
 public:
  LatticeSimulation(const deck::Deck& deck, const driver::Options& options)
      : FlowSimulation(deck, options), log_(setup) {
    require_stable(setup);
    require_incompressible(setup);
  }

  std::vector<Column> columns() const override { return log_.columns(); }

  Report describe() const override {
    Report report = describe_lattice(setup);
    report["cells"] = setup.domain.grid.size();
    if (!setup.bodies.empty()) report["bodies"] = describe_bodies(setup);
    report["device_bytes"] = Report::bytes(
        static_cast<double>(lbm::Engine::device_bytes(setup.flow, setup.storage, setup.ranks)));
    return report;
  }

  std::vector<std::string> warnings() const override { return find_warnings(setup); }

  std::int64_t state_bytes() const override {
    return static_cast<std::int64_t>(lbm::Engine::state_bytes(setup.flow, setup.storage));
  }

  std::unique_ptr<app::Solver> make_solver(Device& device) const override {
    return fluidsim::make_solver(setup, log_, requests, device);
  }

 private:
  LogLayout log_;
};

class SpectralSimulation : public FlowSimulation {
 public:
  using FlowSimulation::FlowSimulation;

  std::vector<Column> columns() const override { return spectral_columns(setup); }

  Report describe() const override {
    Report report;
    report["scheme"] = setup.deck["solver"]["scheme"].text;
    report["cells"] = setup.domain.grid.size();
    report["modes"] = modes_of(setup).size();
    report["highest_wavenumber"] = Report::measure(
        modes_of(setup).highest_wavenumber() / setup.domain.spacing, setup.unit("/m"));
    report["device_bytes"] = Report::bytes(static_cast<double>(
        spectral::Engine::device_bytes(setup.flow, *setup.spectral, setup.ranks)));
    return report;
  }

  void describe_step(Report& report) const override {
    report["stages_per_step"] = setup.spectral->stages;
  }

  std::vector<std::string> warnings() const override { return setup.warnings; }

  std::int64_t state_bytes() const override {
    const std::int64_t fields = (3 + std::ssize(setup.scalars)) * (1 + setup.flow.tracks_change);
    std::int64_t bytes = (fields + 4 * setup.flow.keeps_means) * 16 * modes_of(setup).size();
    for (const flow::Tracers& set : setup.flow.tracers)
      bytes += std::ssize(set.positions) * std::int64_t{sizeof(flow::Readout::Tracer)};
    return bytes;
  }

  std::unique_ptr<app::Solver> make_solver(Device& device) const override {
    return make_spectral_solver(setup, requests, device);
  }
};

std::unique_ptr<driver::Simulation> load(deck::Deck& deck, const driver::Options& options) {
  if (is_spectral(deck)) return std::make_unique<SpectralSimulation>(deck, options);
  // The default is only an upper bound, so a resolved deck that stated it would take other steps.
  deck.withdraw_default("solver.mach");
  return std::make_unique<LatticeSimulation>(deck, options);
}

}  // namespace

driver::Program program() {
  return {.name = "fluidsim",
          .description = "Fluid flow on GPUs and CPUs",
          .precisions = {"single", "double", "half"},
          .schema = deck_keys(),
          .load = load,
          .scene = embedded::flow_scene,
          .describe_methods = describe_methods,
          .profiles = {{spectra_name, "wavenumber", "energy", "time", true},
                       {spectra_name, "wavenumber", "flux", "time"}}};
}

}  // namespace roil::fluidsim
