#include "roil/mdsim/simulation/energy.hpp"

#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <fmt/core.h>

#include "roil/driver/cluster/device_choice.hpp"
#include "roil/io/output/files/durable_file.hpp"
#include "roil/mdsim/setup/warnings.hpp"

namespace roil::mdsim {
namespace {

std::string format_force(const Vec3d& force) {
  return fmt::format("{} {} {}\n", force.x, force.y, force.z);
}

/// The only file that may be replaced is one that holds forces, as an earlier call wrote them.
void refuse_to_overwrite_other_file(const std::string& path) {
  if (!std::filesystem::is_regular_file(path)) return;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    Vec3d force{};
    std::istringstream(line) >> force.x >> force.y >> force.z;
    if (line + '\n' == format_force(force)) continue;
    throw InputError(fmt::format(
        "--forces {}: there is a file which holds no forces from Roil; name another", path));
  }
}

void write_forces(const std::string& path, const std::vector<Vec3d>& forces, double scale) {
  std::string rows;
  for (const Vec3d& force : forces) {
    rows += format_force({force.x * scale, force.y * scale, force.z * scale});
  }
  with_output_errors(path, [&] { write_bytes(path, rows); });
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

Report run_energy(const Features& features, deck::Deck& deck, const driver::Options& options,
                  driver::Console& console) {
  const std::string& forces_path = options.extra.at("--forces");
  refuse_to_overwrite_other_file(forces_path);
  const Setup setup = make_setup(deck, features, options, Setup::Purpose::single_point);
  for (const std::string& note : setup.system.notes) console.note(note);
  for (const std::string& warning : find_warnings(setup)) console.warn(warning);
  Device device = open_device(options, console);
  const std::unique_ptr<md::Context> context = setup.make_context(device);
  Report report = describe_energy(context->observe(), setup);
  if (!forces_path.empty()) {
    write_forces(forces_path, context->forces(), deck.units.scale(Quantity::force));
  }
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
