#include <type_traits>
#include <variant>

#include "roil/device/loops/parallel_sum.hpp"
#include "roil/device/parallel_for.hpp"
#include "roil/md/integrate/driven_groups.hpp"
#include "roil/md/integrate/for_each_group.hpp"
#include "roil/md/integrate/sum_kinetic.hpp"
#include "roil/md/system/random_streams.hpp"

namespace roil::md {
namespace {

/// The index of the reservoir that holds a group of atoms, or DriveLabel::none.
template <class State>
ROIL_INLINE int find_reservoir(const DrivenGroupsView& driven, const State& atoms) {
  if (!driven.labels || atoms.frozen()) return DriveLabel::none;
  const Vec3d centre = atoms.origin + atoms.mean(atoms.r);
  for (std::uint32_t bits = driven.labels[atoms.id(0)].reservoirs; bits != 0; bits &= bits - 1) {
    const int index = lowest_bit(bits);
    if (driven.reservoirs[index].region.holds(centre, atoms.task.control->cell)) return index;
  }
  return DriveLabel::none;
}

struct SumReservoir {
  DrivenGroupsView driven;
  KineticEstimator estimator;
  int index;

  template <class State>
  ROIL_INLINE void apply(State& atoms, ReservoirSums& sums) const {
    if (find_reservoir(driven, atoms) != index) return;
    auto on_step = atoms.vectors();
    find_velocities_on_step(atoms, estimator.timestep, on_step);
    atoms.each([&](int k) {
      const double mass = 1 / atoms.inverse_mass[k];
      sums.kinetic_energy_on_step += mass * norm_squared(on_step[k]) / 2;
      sums.momentum += on_step[k] * mass;
      sums.force += atoms.a[k] * mass;
      sums.mass += mass;
    });
    sums.degrees_of_freedom += atoms.degrees_of_freedom() * atoms.share();
    KineticSums kinetic{};
    SumKinetic{estimator, false}.apply(atoms, kinetic);
    sums.kinetic_energy += kinetic.kinetic_energy;
  }
};

/// A source or a sink, which puts in this energy each time that it acts.
struct FixedHeat {
  double energy;
};

/// Turns a reservoir's sums into its scaling, in one thread. `Method` is FixedHeat or a thermostat.
template <class Real, class Method>
struct SetInternalScaling {
  StepTask<Real> task;
  DeviceReservoir* reservoir;
  double* energy_put_in;
  Method method;
  double interval;
  std::uint32_t random_stream;

  ROIL_HD void operator()(int /*index*/) const {
    if (task.control->clock.halted(task.offset)) return;
    const ReservoirSums sums = reservoir->sums;
    reservoir->sums = {};
    reservoir->scaling = {};
    // In a run that has blown up, nothing is scaled, so that the update can name the first atoms.
    if (!std::isfinite(sums.kinetic_energy)) return;
    const double factor = find_factor(method, sums);
    if (factor == 1) return;
    reservoir->scaling = {factor - 1, sums.momentum / sums.mass, sums.force / sums.mass};
    *energy_put_in += (square(factor) - 1) * sums.internal(sums.kinetic_energy_on_step);
  }

  ROIL_HD double find_factor(const FixedHeat& heat, const ReservoirSums& sums) const {
    if (heat.energy == 0) return 1;
    const double energy = sums.internal(sums.kinetic_energy_on_step);
    if (sums.internal_freedom() > 0 && energy > 0 && energy + heat.energy > 0)
      return std::sqrt(1 + heat.energy / energy);
    reservoir->is_refused = true;
    task.control->clock.halt(task.offset, Clock::heat_refused);
    return 1;
  }

  template <class T>
  ROIL_HD double find_factor(const T& thermostat, const ReservoirSums& sums) const {
    const double energy = sums.internal(sums.kinetic_energy);
    if (sums.internal_freedom() == 0 || energy == 0) return 1;
    const std::int64_t step = task.control->clock.step + task.offset;
    return thermostat.scale(
        {2 * energy / reservoir->thermal_energy.at(step), sums.internal_freedom(), interval,
         Random{task.control->parameters.seed, random_stream}, step},
        reservoir->thermostat);
  }
};

/// Launches SetInternalScaling for whichever method it is called with.
template <class Real>
struct ScalingLauncher {
  Stream& stream;
  const StepTask<Real>& task;
  DrivenGroupsView driven;
  const CouplingSettings& settings;
  int index;

  template <class Method>
  void operator()(const Method& method) const {
    if constexpr (ScalesVelocities<Method> || std::is_same_v<Method, FixedHeat>) {
      parallel_for(stream, "set reservoir", 1,
                   SetInternalScaling<Real, Method>{
                       task, driven.reservoirs + index, driven.energies->values + index, method,
                       settings.interval, substream(settings.thermostat_stream, index)});
    }
  }
};

struct DrivenUpdate {
  Leapfrog settings;
  DrivenGroupsView driven;
  double inverse_timestep;
  bool coupled;

  template <class State>
  ROIL_INLINE void apply(State& atoms, ReservoirEnergies& energies) const {
    const int index = find_reservoir(driven, atoms);
    const DeviceReservoir* reservoir =
        index == DriveLabel::none ? nullptr : driven.reservoirs + index;
    const bool has_own_friction = reservoir && reservoir->has_friction;
    auto correction = atoms.vectors();
    if (coupled && reservoir && !has_own_friction)
      reservoir->scaling.apply(atoms, settings.timestep, correction);
    kick(atoms, settings, coupled);

    auto move = atoms.vectors();
    if (has_own_friction || settings.has_friction) {
      const double heat = move_with_friction(
          atoms, settings, has_own_friction ? reservoir->retention : settings.retention,
          has_own_friction ? reservoir->thermal_energy
                           : atoms.task.control->parameters.thermal_energy,
          move);
      // Indexing by a variable would take the sums out of the registers.
      ROIL_UNROLL
      for (int k = 0; k < Reservoir::max_count; ++k)
        energies.values[k] += has_own_friction && k == index ? heat : 0;
    } else {
      atoms.each([&](int k) { move[k] = atoms.v[k] * settings.timestep; });
    }
    atoms.each([&](int k) { move[k] += correction[k]; });
    constrain(atoms, move, inverse_timestep);

    const int moving =
        atoms.frozen() && driven.labels ? driven.labels[atoms.id(0)].moving : DriveLabel::none;
    if (moving != DriveLabel::none) move[0] = driven.motions[moving].move;
    const Vec3d shift = coupled ? follow_box<true>(atoms, move) : Vec3d{};
    if (moving != DriveLabel::none) atoms.v[0] = driven.motions[moving].velocity;
    atoms.template commit<true>(move, shift, settings.longest_move);
  }
};

template <class Real>
struct SumMovingForce {
  AtomsView<Real> atoms;
  const DriveLabel* labels;
  int index;

  ROIL_HD void operator()(int id, Vec3d& sum) const {
    if (labels[id].moving == index) sum += atoms.force.total(atoms.slot_of[id]);
  }
};

}  // namespace

template <class Real>
void DrivenGroups::sum_reservoir(const StepTask<Real>& task, KineticEstimator estimator,
                                 int index) const {
  sum_over_groups(stream_, "measure reservoir", task, &reservoirs_.data()[index].sums,
                  SumReservoir{view(), estimator, index});
}

template <class Real>
void DrivenGroups::couple(const StepTask<Real>& task, const CouplingSettings& settings,
                          KineticEstimator estimator) const {
  const std::vector<Reservoir>& reservoirs = system_.dynamics()->reservoirs;
  for (int index = 0; index < static_cast<int>(reservoirs.size()); ++index) {
    const std::optional<Thermostat>& thermostat = reservoirs[index].thermostat;
    if (thermostat && couplings_per_tau_of(make_thermostat(*thermostat)) == 0) continue;
    sum_reservoir(task, estimator, index);
    const ScalingLauncher<Real> launcher{stream_, task, view(), settings, index};
    if (thermostat) {
      std::visit(launcher, make_thermostat(*thermostat));
    } else {
      launcher(FixedHeat{reservoirs[index].power * settings.interval});
    }
  }
}

template <class Real>
void DrivenGroups::update(const StepTask<Real>& task, const Leapfrog& settings,
                          bool coupled) const {
  sum_over_groups<true>(stream_, "driven update", task, energies_.data(),
                        DrivenUpdate{settings, view(), 1 / settings.timestep, coupled});
}

template <class Real>
void DrivenGroups::observe(const StepTask<Real>& task, KineticEstimator estimator,
                           Observables& result) {
  if (motions_.size() > 0) {
    moving_forces_.clear(stream_);
    for (int index = 0; index < static_cast<int>(motions_.size()); ++index) {
      parallel_sum(stream_, "force on group", task.atoms.count, moving_forces_.data() + index,
                   SumMovingForce<Real>{task.atoms, labels_.data(), index});
    }
    result.moving_forces = moving_forces_.download(stream_);
  }
  if (reservoirs_.size() == 0) return;
  for (int index = 0; index < static_cast<int>(reservoirs_.size()); ++index)
    sum_reservoir(task, estimator, index);
  std::vector<DeviceReservoir> reservoirs = reservoirs_.download(stream_);
  const ReservoirEnergies energies = energies_.download(stream_).front();
  for (std::size_t index = 0; index < reservoirs.size(); ++index) {
    ReservoirSums& sums = reservoirs[index].sums;
    const double capacity = sums.internal_freedom() * system_.topology.boltzmann / 2;
    result.reservoirs.push_back(
        {capacity > 0 ? sums.internal(sums.kinetic_energy) / capacity : 0, energies.values[index]});
    sums = {};
  }
  reservoirs_.upload(stream_, reservoirs);
}

template void DrivenGroups::couple(const StepTask<float>&, const CouplingSettings&,
                                   KineticEstimator) const;
template void DrivenGroups::couple(const StepTask<double>&, const CouplingSettings&,
                                   KineticEstimator) const;
template void DrivenGroups::update(const StepTask<float>&, const Leapfrog&, bool) const;
template void DrivenGroups::update(const StepTask<double>&, const Leapfrog&, bool) const;
template void DrivenGroups::observe(const StepTask<float>&, KineticEstimator, Observables&);
template void DrivenGroups::observe(const StepTask<double>&, KineticEstimator, Observables&);

}  // namespace roil::md
