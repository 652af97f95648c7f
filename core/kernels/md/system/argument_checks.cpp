#include "roil/md/system/argument_checks.hpp"

#include <cmath>

#include <fmt/core.h>

#include "roil/md/system/instability.hpp"
#include "roil/model/molecules/describe.hpp"

namespace roil::md {
namespace {

void require_usable_reservoir(const System& system, const Reservoir& reservoir) {
  require_known_atoms(system.topology, reservoir.atoms);
  if (!reservoir.thermostat) return;
  if (system.thermostat) throw InputError("a reservoir's thermostat doesn't go with the stage's");
  const std::string& type = reservoir.thermostat->type;
  if (!find_thermostat_info(type).suits_groups)
    throw InputError(fmt::format("'{}' can't act on a part of the system", type));
}

}  // namespace

void require_known_atoms(const Topology& topology, const std::vector<int>& atoms) {
  for (const int atom : atoms) {
    if (atom < 0 || atom >= std::ssize(topology.atoms))
      throw InputError(fmt::format("there is no atom with the index {}", atom));
  }
}

void require_usable_driving(const System& system) {
  const auto& deformation = system.stage->deformation;
  const auto [x, y, z] = system.forces.periodic;
  const std::array<bool, 3> is_periodic{x && y, x && z, y && z};
  for (int k = 0; k < 3; ++k) {
    if (!is_periodic[k] && (system.shears()[k] || (deformation && (*deformation)[3 + k] != 0)))
      throw InputError("both axes of a shear must be periodic");
  }
  const Dynamics* dynamics = system.dynamics();
  if (!dynamics) return;
  if (system.dpd() && dynamics->strain && dynamics->strain->rates)
    throw InputError("the friction of 'dpd' doesn't see the flow of a strain's 'rates'");
  if (dynamics->reservoirs.size() > Reservoir::max_count)
    throw InputError(fmt::format("a stage has at most {} reservoirs", Reservoir::max_count));
  for (const Reservoir& reservoir : dynamics->reservoirs)
    require_usable_reservoir(system, reservoir);
}

void require_vector_per_atom(const Topology& topology, std::span<const Vec3d> vectors,
                             std::string_view name) {
  if (vectors.size() != topology.atoms.size()) {
    throw InputError(
        fmt::format("there are {} {} for {} atoms", vectors.size(), name, topology.atoms.size()));
  }
  for (int atom = 0; atom < std::ssize(vectors); ++atom) {
    const auto [x, y, z] = vectors[atom];
    if (std::isfinite(x) && std::isfinite(y) && std::isfinite(z)) continue;
    throw InputError(
        fmt::format("among the {}, that of {} is not finite", name, describe_atom(topology, atom)));
  }
}

void require_usable_box(const System& system, const Box& box, double least_height) {
  if (system.vacuum()) throw InputError("a system in vacuum has no box to set");
  const bool is_finite = std::isfinite(norm_squared(box.a + box.b + box.c));
  if (!is_finite || box.a.y != 0 || box.a.z != 0 || box.b.z != 0 || box.least_height() <= 0) {
    throw InputError(
        "a box needs its first edge along x, its second in the xy plane, and heights that are "
        "positive and finite");
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (!system.forces.periodic[axis] || heights_of(box)[axis] >= least_height) continue;
    throw InputError(fmt::format("the box's height along {} is {}, and this system needs {}",
                                 "xyz"[axis],
                                 describe_length(system.topology, heights_of(box)[axis]),
                                 describe_length(system.topology, least_height)));
  }
}

double find_parameter(const NamedValues& parameters, const std::string& name) {
  if (const auto found = parameters.find(name); found != parameters.end()) return found->second;
  std::string known;
  for (const auto& entry : parameters) known.append(known.empty() ? "" : ", ").append(entry.first);
  throw InputError(fmt::format("there is no parameter '{}'; at present there are: {}", name,
                               known.empty() ? "none" : known));
}

void require_usable_parameter(const System& system, const std::string& name, double value) {
  if (!std::isfinite(value)) throw InputError(fmt::format("the value of '{}' is not finite", name));
  if (parameter::is_of_integrator(name) && value < 0)
    throw InputError(fmt::format("the value of '{}' is negative", name));
  if (system.forces.alchemy && name.starts_with("lambda.") && (value < 0 || value > 1))
    throw InputError(fmt::format("the value of '{}' must be from 0 to 1", name));
  if (name != parameter::temperature || value > 0) return;
  const std::string& type = system.dynamics()->thermostat->type;
  if (find_thermostat_info(type).needs_positive_temperature)
    throw InputError(fmt::format("'{}' needs temperatures above zero", type));
}

}  // namespace roil::md
