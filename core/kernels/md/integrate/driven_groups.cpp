#include "roil/md/integrate/driven_groups.hpp"

#include <algorithm>
#include <span>

#include "roil/model/errors.hpp"
#include "roil/model/molecules/constraints/networks.hpp"

namespace roil::md {
namespace {

/// The numbers that `save` gives for each reservoir.
constexpr std::size_t saved_per_reservoir = 1 + ThermostatState::size;

DeviceReservoir make_reservoir(const System& system, const Reservoir& settings) {
  DeviceReservoir reservoir{};
  for (int axis = 0; axis < 3; ++axis) {
    if (const auto& range = settings.region[axis]) {
      reservoir.region.low[axis] = (*range)[0];
      reservoir.region.extent[axis] = (*range)[1] - (*range)[0];
    }
  }
  if (!settings.thermostat) return reservoir;
  const Dynamics& dynamics = *system.dynamics();
  reservoir.thermal_energy =
      temperature_ramp(*settings.thermostat, system.topology.boltzmann, dynamics.steps);
  const auto friction = friction_step_of(make_thermostat(*settings.thermostat), dynamics.timestep);
  reservoir.has_friction = friction.has_value();
  reservoir.retention = friction ? friction->retention : 1;
  return reservoir;
}

}  // namespace

std::vector<DriveLabel> label_atoms(const Topology& topology, const Dynamics& dynamics) {
  std::vector<DriveLabel> labels(topology.atoms.size());
  for (int index = 0; index < std::ssize(dynamics.moving); ++index) {
    for (const int atom : dynamics.moving[index].atoms) labels[atom].moving = index;
  }
  for_each_constrained_set(topology, [&](std::span<const int> atoms) {
    int moving = DriveLabel::none;
    for (const int atom : atoms) moving = std::max(moving, labels[atom].moving);
    for (const int atom : atoms) labels[atom].moving = moving;
  });
  for (const VirtualSite& site : topology.virtual_sites)
    labels[site.atom].moving = DriveLabel::none;
  for (int index = 0; index < std::ssize(dynamics.reservoirs); ++index) {
    for (const int atom : dynamics.reservoirs[index].atoms) labels[atom].reservoirs |= 1U << index;
  }
  return labels;
}

bool DrivenGroups::are_needed(const System& system) {
  const Dynamics* dynamics = system.dynamics();
  return dynamics &&
         (system.can_shear() || !dynamics->moving.empty() || !dynamics->reservoirs.empty());
}

DrivenGroups::DrivenGroups(Stream& stream, const System& system, const std::vector<double>& saved)
    : stream_(stream), system_(system) {
  const Dynamics& dynamics = *system.dynamics();
  if (!saved.empty() && saved.size() != saved_per_reservoir * dynamics.reservoirs.size())
    throw InputError("the checkpoint's 'md/reservoirs' has a wrong size");
  if (!dynamics.moving.empty() || !dynamics.reservoirs.empty())
    labels_ = {stream, label_atoms(system.topology, dynamics)};

  std::vector<SetMotion> motions;
  motions.reserve(dynamics.moving.size());
  for (const MovingGroup& group : dynamics.moving)
    motions.push_back({group.velocity, group.velocity * dynamics.timestep});
  motions_ = {stream, motions};
  moving_forces_ = {stream, motions.size()};

  std::vector<DeviceReservoir> reservoirs(dynamics.reservoirs.size());
  std::vector<ReservoirEnergies> energies(1);
  for (std::size_t index = 0; index < reservoirs.size(); ++index) {
    reservoirs[index] = make_reservoir(system, dynamics.reservoirs[index]);
    if (saved.empty()) continue;
    const double* values = &saved[index * saved_per_reservoir];
    energies[0].values[index] = values[0];
    std::copy_n(values + 1, ThermostatState::size, reservoirs[index].thermostat.values);
  }
  reservoirs_ = {stream, reservoirs};
  energies_ = {stream, energies};
}

int DrivenGroups::refused_reservoir() const {
  const std::vector<DeviceReservoir> reservoirs = reservoirs_.download(stream_);
  return static_cast<int>(std::ranges::find(reservoirs, true, &DeviceReservoir::is_refused) -
                          reservoirs.begin());
}

std::vector<double> DrivenGroups::save() const {
  const std::vector<DeviceReservoir> reservoirs = reservoirs_.download(stream_);
  const ReservoirEnergies energies = energies_.download(stream_).front();
  std::vector<double> saved;
  for (std::size_t index = 0; index < reservoirs.size(); ++index) {
    const double* state = reservoirs[index].thermostat.values;
    saved.push_back(energies.values[index]);
    saved.insert(saved.end(), state, state + ThermostatState::size);
  }
  return saved;
}

}  // namespace roil::md
