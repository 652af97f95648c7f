#include "roil/mdsim/simulation/energy.hpp"

#include <array>

#include <fmt/core.h>

#include "roil/driver/cluster/device_choice.hpp"
#include "roil/md/forces/alchemy/state_energies.hpp"
#include "roil/mdsim/setup/warnings.hpp"
#include "roil/mdsim/simulation/forces_file.hpp"
#include "roil/model/molecules/alchemy/alchemy.hpp"

namespace roil::mdsim {
namespace {

/// Turns forces and the virial back to the axes of the file, if its cell had to be turned.
void restore_file_axes(const BoxRotation& rotation, md::Tensor& virial,
                       std::vector<Vec3d>& forces) {
  for (Vec3d& force : forces) force = rotation.undo(force);
  const auto [xx, yy, zz, xy, xz, yz] = virial;
  const std::array<Vec3d, 3> rows{{{xx, xy, xz}, {xy, yy, yz}, {xz, yz, zz}}};
  const auto column = [&](Vec3d axis) {
    const Vec3d turned = rotation(axis);
    return rotation.undo({dot(rows[0], turned), dot(rows[1], turned), dot(rows[2], turned)});
  };
  const Vec3d x = column({1, 0, 0}), y = column({0, 1, 0}), z = column({0, 0, 1});
  virial = {x.x, y.y, z.z, y.x, z.x, z.y};
}

Report describe_energy(const md::Observables& observables, const Setup& setup) {
  const auto measure = [&](double value, Quantity quantity) {
    return Report::measure(value, quantity, setup.deck.units, 10);
  };
  Report report;
  report["atoms"] = setup.system.topology.atoms.size();
  double total = 0;
  for (const md::term::Index term : setup.energy_terms()) {
    report["energy"][md::term::names[term]] = measure(observables.energy[term], Quantity::energy);
    total += observables.energy[term];
  }
  for (const auto& [name, energy] : observables.custom_energy) {
    report["energy"][name] = measure(energy, Quantity::energy);
    total += energy;
  }
  report["total"] = measure(total, Quantity::energy);
  report["dispersion_correction"] = measure(observables.dispersion_correction, Quantity::energy);
  Report& pressure = report["virial_pressure"];
  if (!setup.system.is_periodic()) return report;
  constexpr std::array components = {"xx", "yy", "zz", "xy", "xz", "yz"};
  for (std::size_t i = 0; i < components.size(); ++i) {
    pressure[components[i]] = measure(observables.virial_pressure[i], Quantity::pressure);
  }
  return report;
}

/// Like the total of one state, the totals and their derivatives leave out the dispersion
/// correction.
Report describe_states(md::Context& context, const Setup& setup, double first_dispersion) {
  const Alchemy& alchemy = *setup.system.forces.alchemy;
  const auto measure = [&](double value) {
    return Report::measure(value, Quantity::energy, setup.deck.units, 10);
  };
  std::vector<Report> states;
  for (const Lambdas& lambda : alchemy.states) {
    context.set_alchemical_state(static_cast<int>(states.size()));
    md::StateEnergies found = context.state_energies();
    const double dispersion =
        first_dispersion +
        (lambda.vdw - alchemy.states[alchemy.first_state].vdw) * found.dispersion_dhdl;
    found.dhdl.vdw -= found.dispersion_dhdl;
    Report& state = states.emplace_back();
    for (int k = 0; k < Lambdas::count; ++k) state["lambda"][Lambdas::names[k]] = lambda[k];
    state["total"] = measure(found.potential - dispersion);
    for (int k = 0; k < Lambdas::count; ++k)
      state["dhdl"][Lambdas::names[k]] = measure(found.dhdl[k]);
    state["dispersion_correction"] = measure(dispersion);
  }
  return Report::list(states);
}

Report run_energy(const Features& features, deck::Deck& deck, const driver::Options& options,
                  driver::Console& console) {
  const std::string& forces_path = options.extra.at("--forces");
  refuse_to_overwrite_other_file(forces_path);
  const Setup setup = make_setup(deck, features, options, Setup::Purpose::single_point);
  for (const std::string& note : setup.system.notes) console.note(note);
  for (const std::string& warning : find_warnings(setup)) console.warn(warning);
  Device device = open_device(options, console);
  const std::unique_ptr<md::Context> context = setup.make_context(device);
  md::Observables observables = context->observe();
  std::vector<Vec3d> forces = forces_path.empty() ? std::vector<Vec3d>{} : context->forces();
  if (const auto& rotation = setup.system.frame.rotation)
    restore_file_axes(*rotation, observables.virial_pressure, forces);
  if (!forces_path.empty()) write_forces(forces_path, forces, deck.units.scale(Quantity::force));
  Report report = describe_energy(observables, setup);
  if (setup.system.forces.alchemy)
    report["states"] = describe_states(*context, setup, observables.dispersion_correction);
  return report;
}

}  // namespace

driver::Command energy_command(const Features& features) {
  return {"energy",
          "Print the energy by term and the virial pressure of the coordinates as read",
          {{"--forces", "FILE", "Write one 'fx fy fz' row for each atom"}},
          [&features](deck::Deck& deck, const driver::Options& options, driver::Console& console) {
            return run_energy(features, deck, options, console);
          }};
}

}  // namespace roil::mdsim
