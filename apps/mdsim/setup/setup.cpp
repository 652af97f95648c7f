#include "roil/mdsim/setup/setup.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roil/driver/deck/common_keys.hpp"
#include "roil/md/forces/restraints/group_images.hpp"
#include "roil/mdsim/features/stages/minimization.hpp"
#include "roil/mdsim/features/stages/ramps.hpp"
#include "roil/mdsim/features/system/first_release.hpp"
#include "roil/mdsim/features/system/start_from.hpp"
#include "roil/mdsim/system/settings.hpp"

namespace roil::mdsim {
namespace {

bool resumes_first_release(const driver::Options& options) {
  return options.resumed && driver::began_in_first_release(*options.resumed);
}

/// A cutoff can't be meant, and has likely the wrong unit, if it ends inside the first shell of
/// neighbours.
void refuse_tiny_cutoff(const deck::Deck& deck, const System& system,
                        const md::ForceSettings& forces) {
  constexpr double least_cutoff = 0.4;
  if (!system.frame.box || !system.has_force_field()) return;
  if (forces.cutoff == 0 || forces.cutoff >= least_cutoff) return;
  const deck::Value& key = cutoff_key(deck, forces);
  key.fail(
      fmt::format("{} is shorter than two atoms in contact; force fields expect 0.8 to 1.2 nm",
                  key.text.empty() ? deck.units.show(forces.cutoff, Quantity::length) : key.text));
}

/// The engine checks each stage when it starts. This spares the wait where the input already tells:
/// for a target until a strain has stretched the box, and for groups until dynamics has moved them.
void check_collective_restraints(const Setup& setup) {
  std::optional<md::GroupImages> images;
  bool has_moved = false;
  for (std::size_t index = 0; index < setup.stages.size(); ++index) {
    const md::Stage& stage = setup.stages[index];
    for (std::size_t k = 0; k < stage.collective_restraints.size(); ++k) {
      if (!images) images.emplace(setup.system.topology, setup.system.frame, setup.system.periodic);
      setup.deck["stages"].children[index]["collective_restraints"].children[k].blame([&] {
        images->require_near_target(stage.collective_restraints[k]);
        if (!has_moved) images->find(stage.collective_restraints[k]);
      });
    }
    const auto* dynamics = std::get_if<md::Dynamics>(&stage.method);
    if (dynamics && dynamics->strain) return;
    has_moved = has_moved || dynamics;
  }
}

}  // namespace

bool adds_tail_to_repulsion(const System& system, const md::ForceSettings& forces) {
  // That is a cutoff beyond 1.2 sigma.
  const auto is_attracted = [&](LennardJones pair) {
    return pair.c6 * std::pow(forces.cutoff, 6) > 3 * pair.c12;
  };
  return system.frame.box && forces.dispersion_correction && !system.has_force_field() &&
         std::ranges::none_of(system.topology.lennard_jones, is_attracted);
}

Setup::Setup(deck::Deck& source, const driver::Options& options, Purpose purpose)
    : deck(source),
      system(read_system(source, resumes_first_release(options))),
      long_bonds(find_long_bonds(system)),
      forces(read_forces(deck, system)),
      precision(options.precision == "double" ? md::Precision::double_ : md::Precision::mixed),
      seed(deck["seed"].integer),
      input_timestep(read_input_timestep(deck, system)) {
  forces.reproducible = options.reproducible;
  const deck::Value* tail = deck["forces"].find("dispersion_correction");
  if (resumes_first_release(options)) {
    keep_first_restraints(source, system, driver::first_release_deck(*options.resumed));
  } else if (tail && tail->is_default && adds_tail_to_repulsion(system, forces)) {
    forces.dispersion_correction = false;
    source.withdraw_default("forces.dispersion_correction");
  }
  if (purpose == Purpose::dynamics) {
    prepare_for_dynamics(deck, system);
    withdraw_tau_under_strain(source);
    for (const deck::Value& stage : driver::stages_of(deck)) {
      stages.push_back(read_stage(stage, deck, system, forces));
    }
    set_rough_goals(*this);
  }
  if (options.resumed) {
    refuse_stretched_ramp(*this, *options.resumed);
  } else {
    refuse_tiny_cutoff(deck, system, forces);
    check_collective_restraints(*this);
  }
  md::Stage planned{md::Minimization{}};
  for (const md::Stage& stage : stages) {
    if (std::holds_alternative<md::Dynamics>(stage.method)) planned = stage;
  }
  plan = deck["forces"].blame(
      [&] { return md::make_plan(system.topology, system.frame, forces, precision, planned); });
  if (plan.out_of_reach) source_of_positions(deck).fail(*plan.out_of_reach);
}

std::unique_ptr<md::Engine> Setup::make_engine(Device& device) const {
  device.require_memory(plan.device_bytes);
  return md::Engine::create(device, system.topology, system.frame, forces, precision, seed,
                            input_timestep);
}

Report describe_plan(const md::Plan& plan, const UnitSystem& units) {
  Report report = Report::object();
  if (plan.pme) {
    const double splitting = plan.pme->splitting / units.scale(Quantity::length);
    Report& pme = report["pme"];
    pme["splitting"] = Report::measure(splitting, fmt::format("/{}", units.unit(Quantity::length)));
    pme["grid"] = Report::list(plan.pme->grid);
    pme["order"] = plan.pme->order;
  }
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
