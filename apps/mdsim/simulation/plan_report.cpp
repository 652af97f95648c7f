#include "roil/mdsim/simulation/plan_report.hpp"

#include <fmt/core.h>

namespace roil::mdsim {

Report describe_plan(const md::Plan& plan, const UnitSystem& units) {
  Report report = Report::object();
  const auto add_mesh = [&](const char* name, const md::Plan::Pme& mesh) {
    const double splitting = mesh.splitting / units.scale(Quantity::length);
    Report& pme = report[name];
    pme["splitting"] = Report::measure(splitting, fmt::format("/{}", units.unit(Quantity::length)));
    pme["grid"] = Report::list(mesh.grid);
    pme["order"] = mesh.order;
  };
  if (plan.pme) add_mesh("pme", *plan.pme);
  if (plan.lj_pme) add_mesh("lj_pme", *plan.lj_pme);
  if (plan.outer_radius > 0) {
    Report& lists = report["pair_lists"];
    lists["outer_radius"] = Report::measure(plan.outer_radius, Quantity::length, units, 4);
    lists["rebuild_interval"] = plan.rebuild_interval;
    lists["inner_radius"] = Report::measure(plan.inner_radius, Quantity::length, units, 4);
    lists["prune_interval"] = plan.prune_interval;
  }
  const auto add = [&](const char* name, double value, Quantity quantity) {
    if (value > 0) report[name] = Report::measure(value, quantity, units, 3);
  };
  add("compressibility", plan.calibration.compressibility, Quantity::compressibility);
  add("max_force", plan.calibration.max_force, Quantity::force);
  add("pressure_tolerance", plan.calibration.pressure_tolerance, Quantity::pressure);
  return report;
}

}  // namespace roil::mdsim
