#include "roil/md/sampling/sampler.hpp"

#include <algorithm>
#include <string>

#include "roil/md/sampling/requirements.hpp"

namespace roil::md {
namespace {

constexpr const char* green_kubo_group = "green_kubo/";

std::string profile_group(std::size_t index) { return "profiles/" + std::to_string(index) + "/"; }

bool samples_profiles(const System& system) {
  return system.stage && !system.stage->profiles.empty();
}

bool samples_heat_current(const System& system) {
  return system.stage && system.stage->green_kubo && system.stage->green_kubo->thermal_conductivity;
}

bool needs_per_atom_values(const System& system) {
  return samples_heat_current(system) ||
         (samples_profiles(system) && has_atom_stresses(system.topology, system.forces));
}

bool needs_velocities_on_step(const System& system) {
  return samples_heat_current(system) || (samples_profiles(system) && system.dpd());
}

}  // namespace

Sampler::Sampler(Stream& stream, const System& system, const Thermodynamics& thermodynamics,
                 int slots, const Archive& saved)
    : stream_(stream), thermodynamics_(thermodynamics) {
  if (!system.dynamics()) return;
  const int degrees = thermodynamics.degrees_of_freedom;
  for (const ProfileSettings& settings : system.stage->profiles) {
    profiles_.emplace_back(stream, system, settings, degrees,
                           saved.group(profile_group(profiles_.size())));
    intervals_.push_back(settings.every);
  }
  if (const auto& settings = system.stage->green_kubo) {
    green_kubo_.emplace(stream, system, degrees, saved.group(green_kubo_group));
    intervals_.push_back(settings->every);
  }
  if (needs_per_atom_values(system)) per_atom_ = Buffer<EnergyAndVirial>(stream, slots);
  if (needs_velocities_on_step(system)) velocities_ = Buffer<Vec3d>(stream, system.atoms());
  if (!intervals_.empty()) totals_ = Buffer<SampledTotals>(stream, 1);
}

std::size_t Sampler::bytes(const System& system, int slots) {
  if (!system.dynamics()) return 0;
  std::size_t total = 0;
  if (needs_per_atom_values(system)) total += sizeof(EnergyAndVirial) * slots;
  if (needs_velocities_on_step(system)) total += sizeof(Vec3d) * system.atoms();
  for (const ProfileSettings& settings : system.stage->profiles)
    total += sizeof(ProfiledAtom) * settings.atoms.size() + 2 * sizeof(SlabSums) * settings.bins;
  if (const auto& settings = system.stage->green_kubo)
    total += sizeof(LagProducts) * CorrelationBlocks{settings->lags}.size();
  return total;
}

bool Sampler::is_due(std::int64_t step) const {
  return std::ranges::any_of(intervals_, [&](std::int64_t every) { return step % every == 0; });
}

Samples Sampler::results(std::int64_t steps) const {
  Samples results;
  for (const Profile& profile : profiles_)
    results.profiles.push_back(profile.result(stream_, steps));
  if (green_kubo_) green_kubo_->add_results(stream_, steps, results);
  return results;
}

Archive Sampler::save() const {
  Archive archive;
  for (std::size_t index = 0; index < profiles_.size(); ++index)
    archive.put_group(profile_group(index), profiles_[index].save(stream_));
  if (green_kubo_) archive.put_group(green_kubo_group, green_kubo_->save(stream_));
  return archive;
}

}  // namespace roil::md
