#include "roil/md/sampling/profile.hpp"

#include <span>

namespace roil::md {
namespace {

/// Each atom's degrees of freedom. In a constraint group, the three of translation are shared by
/// mass. The others go by the rest of the group's mass, since light atoms do the turning. That is
/// exact for two atoms, and within 1% for water.
std::vector<double> degrees_by_atom(const System& system) {
  const std::vector<double>& inverse_mass = system.species.inverse_mass;
  std::vector<double> degrees(system.atoms());
  system.groups.for_each_set([&](std::span<const int> atoms, int constraints, bool is_frozen) {
    if (is_frozen) return;
    // What is left of 3 n after translation and constraints, over n - 1.
    const double internal = 3 - constraints / greater<double>(atoms.size() - 1, 1);
    double mass = 0;
    for (const int id : atoms) mass += 1 / inverse_mass[id];
    for (const int id : atoms) {
      const double share = 1 / inverse_mass[id] / mass;
      degrees[id] = 3 * share + internal * (1 - share);
    }
  });
  return degrees;
}

}  // namespace

std::vector<ProfiledAtom> profiled_atoms(const System& system, const std::vector<int>& selection,
                                         int degrees_of_freedom) {
  const std::vector<double> degrees = degrees_by_atom(system);
  const double scale = degrees_of_freedom / greater<double>(system.groups.degrees_of_freedom, 1);
  std::vector<ProfiledAtom> atoms;
  for (const int id : selection) {
    if (system.species.inverse_mass[id] > 0)
      atoms.push_back({id, system.topology.atoms[id].mass, degrees[id] * scale});
  }
  return atoms;
}

std::vector<ProfileBin> profile_averages(const ProfileSettings& settings,
                                         const std::vector<SlabSums>& slabs, BoxSums box,
                                         double samples, double boltzmann) {
  const auto [low, high] = settings.range;
  const double width = (high - low) / settings.bins, volume = box.volume * width;
  std::vector<ProfileBin> bins;
  for (const SlabSums& sums : slabs) {
    const double centre = low + (static_cast<double>(bins.size()) + 0.5) * width;
    const Vec3d velocity = sums.free_mass > 0 ? sums.momentum / sums.free_mass : Vec3d{};
    Symmetric<double> thermal = sums.momentum_flux;
    thermal.add_outer(velocity, -sums.momentum);
    const double degrees = sums.degrees_of_freedom;
    const double temperature =
        degrees > 0 ? greater(thermal.trace(), 0.0) / degrees / boltzmann : 0;
    thermal += sums.virial;
    const Symmetric<double> s = thermal * (-1 / volume);
    bins.push_back({centre * box.height / samples,
                    sums.atoms / samples,
                    sums.atoms / volume,
                    sums.mass / volume,
                    velocity,
                    temperature,
                    {s.xx, s.yy, s.zz, s.xy, s.xz, s.yz}});
  }
  return bins;
}

}  // namespace roil::md
