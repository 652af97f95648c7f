#include "roil/mdsim/simulation/simulation.hpp"

#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/driver/deck/common_keys.hpp"
#include "roil/mdsim/features/stages/minimization.hpp"
#include "roil/mdsim/setup/warnings.hpp"
#include "roil/mdsim/simulation/plan_report.hpp"
#include "roil/model/molecules/constraints/networks.hpp"
#include "roil/model/molecules/molecules.hpp"

namespace roil::mdsim {
namespace {

driver::StagePlan plan_stage(const Setup& setup, int index) {
  const deck::Value& stage = setup.stage_keys(index);
  if (!stage.find("minimize")) return driver::timed_plan(stage, stage["timestep"].number);
  return {.name = stage["name"].text,
          .length = {max_minimization_steps(setup, index)},
          .is_timeless = true,
          .output = stage.find("output")};
}

}  // namespace

MolecularSimulation::MolecularSimulation(Setup setup) : setup_(std::move(setup)), log_(setup_) {
  for (int stage = 0; stage < std::ssize(setup_.stages); ++stage) {
    plans_.push_back(plan_stage(setup_, stage));
  }
  call_each(setup_.features, &Feature::add_outputs, setup_, outputs_);
}

std::vector<driver::OutputPlan> MolecularSimulation::outputs() const {
  std::vector<driver::OutputPlan> plans;
  plans.reserve(outputs_.size());
  for (const OutputRequest& output : outputs_) plans.push_back(output.plan);
  return plans;
}

Report MolecularSimulation::describe() const {
  const PreparedSystem& system = setup_.system;
  Report report;
  report["atoms"] = system.topology.atoms.size();
  report["molecules"] = Molecules(system.topology).count();
  report["constraints"] = constrained_distances(system.topology).size();
  // Files hold charges to about eight digits. Adding zero turns -0 into 0.
  report["charge"] = measure(std::round(1e3 * system.charge()) / 1e3 + 0, Quantity::charge);
  report["box"] = Report();
  if (const auto& box = system.frame.box; system.has_physical_box) {
    std::vector<Report> edges;
    for (const Vec3d edge : {box->a, box->b, box->c}) {
      edges.push_back(measure(norm(edge), Quantity::length));
    }
    report["box"] = Report::list(edges);
    if (system.periodic != all_periodic) report["periodic"] = Report::list(system.periodic);
    report["density"] = measure(setup_.physical_mass() / box->volume(), Quantity::density);
  }
  if (system.frame.box) {
    if (const double cutoff = system.longest_cutoff(); cutoff > 0) {
      report["cutoff"] = measure(cutoff, Quantity::length);
    }
    report["derived"] = describe_plan(setup_.plan, units());
  }
  std::vector<std::string> terms;
  for (const md::term::Index term : setup_.energy_terms())
    terms.emplace_back(md::term::names[term]);
  for (const std::string& name : setup_.custom_energy_terms()) terms.push_back(name);
  report["terms"] = Report::list(terms);
  if (!system.notes.empty()) {
    report["notes"] = Report::list(system.notes);
    report["notes"].show_as(fmt::to_string(fmt::join(system.notes, "\n")));
  }
  report["device_bytes"] = Report::bytes(static_cast<double>(setup_.plan.device_bytes));
  return report;
}

std::vector<std::string> MolecularSimulation::warnings() const { return find_warnings(setup_); }

std::int64_t MolecularSimulation::state_bytes() const {
  constexpr std::int64_t bytes_per_atom = 128;
  return bytes_per_atom * static_cast<std::int64_t>(setup_.system.topology.atoms.size());
}

driver::Rate MolecularSimulation::rate(app::Span done, double seconds) const {
  const double per_day = done.time * 86400 / seconds;
  if (units().is_reduced()) return {"tau_per_day", "tau/day", per_day};
  return {"ns_per_day", "ns/day", per_day / 1000};
}

}  // namespace roil::mdsim
