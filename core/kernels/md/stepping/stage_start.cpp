#include "roil/md/stepping/stage_start.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "roil/md/forces/restraints/references.hpp"
#include "roil/md/stepping/network_start.hpp"
#include "roil/md/system/instability.hpp"
#include "roil/md/system/random_streams.hpp"
#include "roil/model/molecules/prepare/contacts.hpp"
#include "roil/model/molecules/virtual_sites.hpp"

namespace roil::md {
namespace {

/// Calls `work(shape, group, r, inverse_mass)` for each group, with `r` relative to its first atom.
template <class Work>
void for_each_small_group(const System& system, const Frame& frame, Work work) {
  const UpdateGroupsView groups = system.groups.view();
  for (int index = 0; index < groups.kinds.total; ++index) {
    groups.visit(index, [&]<class Shape>(Shape shape, UpdateGroup group) {
      Vec3d r[Shape::size];
      double inverse_mass[Shape::size];
      for (int k = 0; k < Shape::size; ++k) {
        r[k] = frame.positions[group.atoms[k]] - frame.positions[group.atoms[0]];
        inverse_mass[k] = system.species.inverse_mass[group.atoms[k]];
      }
      work(shape, group, r, inverse_mass);
    });
  }
}

double kinetic_energy(const System& system, const std::vector<Vec3d>& velocities) {
  double sum = 0;
  for (std::size_t id = 0; id < velocities.size(); ++id) {
    sum += system.topology.atoms[id].mass * norm_squared(velocities[id]) / 2;
  }
  return sum;
}

}  // namespace

void separate_coinciding_atoms(const System& system, Frame& frame) {
  const double small_distance = 1e-3 * system.scales.length;
  if (find_contacts(system.topology, frame, small_distance, system.forces.periodic).count == 0)
    return;
  const Random random{system.seed, random_stream(system.stage_index, RandomUse::stage_start)};
  system.groups.for_each_set([&](std::span<const int> atoms, int /*constraints*/, bool is_frozen) {
    if (is_frozen) return;
    for (const int id : atoms) {
      const auto normal = random.normals(0, id);
      frame.positions[id] += Vec3d{normal[0], normal[1], normal[2]} * small_distance;
    }
  });
}

void apply_constraints(const System& system, Frame& frame) {
  constrain_networks(system, frame);
  for_each_small_group(
      system, frame, [&]<class Shape>(Shape, UpdateGroup group, auto* r, auto* inverse_mass) {
        if (group.geometry == UpdateGroup::frozen) {
          frame.velocities[group.atoms[0]] = {};
          return;
        }
        Vec3d move[Shape::size] = {};
        Shape::constrain(system.groups.geometries[group.geometry], r, inverse_mass, move);
        for (int k = 0; k < Shape::size; ++k) {
          if (!std::isfinite(norm_squared(move[k]))) {
            throw unstable_atom_error(system, frame, 0, group.atoms[0],
                                      "and its hydrogens are too distorted to be constrained");
          }
          frame.positions[group.atoms[k]] += move[k];
        }
      });
}

std::vector<Vec3d> draw_velocities(const System& system, const Frame& frame, double temperature,
                                   const Thermodynamics& thermodynamics) {
  const Random random{system.seed, random_stream(system.stage_index, RandomUse::stage_start)};
  std::vector<Vec3d> velocities(system.atoms());
  KineticSums sums{};
  system.groups.for_each_set([&](std::span<const int> atoms, int /*constraints*/, bool is_frozen) {
    if (is_frozen) return;
    for (const int id : atoms) {
      const auto normal = random.normals(0, id);
      const double inverse_mass = system.species.inverse_mass[id];
      velocities[id] = Vec3d{normal[0], normal[1], normal[2]} * std::sqrt(inverse_mass);
      if (system.forces.dimensions == 2) velocities[id].z = 0;
      sums.momentum += velocities[id] / inverse_mass;
    }
  });
  for_each_small_group(system, frame,
                       [&]<class Shape>(Shape, UpdateGroup group, auto* r, auto* inverse_mass) {
                         Vec3d v[Shape::size];
                         for (int k = 0; k < Shape::size; ++k) v[k] = velocities[group.atoms[k]];
                         project_velocities<Shape>(r, inverse_mass, v);
                         for (int k = 0; k < Shape::size; ++k) velocities[group.atoms[k]] = v[k];
                       });
  project_network_velocities(system, frame, velocities);
  for (Vec3d& v : velocities) {
    if (v != Vec3d{}) v -= thermodynamics.drift(sums);
  }

  const double wanted =
      thermodynamics.degrees_of_freedom * system.topology.boltzmann * temperature / 2;
  const double scale = wanted > 0 ? std::sqrt(wanted / kinetic_energy(system, velocities)) : 0;
  for (Vec3d& v : velocities) v *= scale;
  return velocities;
}

void set_moving_velocities(const System& system, Frame& frame) {
  const Dynamics* dynamics = system.dynamics();
  if (!dynamics || dynamics->moving.empty()) return;
  const std::vector<DriveLabel> labels = label_atoms(system.topology, *dynamics);
  for (std::size_t id = 0; id < labels.size(); ++id) {
    if (labels[id].moving != DriveLabel::none)
      frame.velocities[id] = dynamics->moving[labels[id].moving].velocity;
  }
}

void deform_frame(const System& system, const Deformation<double>& deformation, Frame& frame) {
  system.groups.for_each_set([&](std::span<const int> atoms, int /*constraints*/, bool /*frozen*/) {
    const Vec3d origin = frame.positions[atoms.front()];
    Vec3d moment{};
    double mass = 0;
    for (const int id : atoms) {
      moment += (frame.positions[id] - origin) / system.species.inverse_mass[id];
      mass += 1 / system.species.inverse_mass[id];
    }
    const Vec3d centre = origin + moment / mass;
    for (const int id : atoms) frame.positions[id] += deformation(centre) - centre;
  });
  frame.box = deformation(*frame.box);
  place_virtual_sites(system.topology, frame);
}

void flip_box_if_needed(const System& system, HostState& state) {
  const Box before = *state.frame.box;
  if (!needs_flip(before, system.forces.periodic)) return;
  const Box after = before.reduced(system.forces.periodic);
  state.frame.box = after;
  state.flips = BoxFlips::between(state.flips.undo(before), after);
  if (state.forces.group(RestraintReferences::archive_group).entries().empty()) return;
  RestraintReferences references = load_references(state.forces, *system.stage);
  const BoxFlips flip = BoxFlips::between(before, after);
  for (auto* points : {&references.of_atoms, &references.of_groups, &references.images,
                       &references.member_images}) {
    for (Vec3d& point : *points) point = flip.to_flipped(point);
  }
  save_references(references, state.forces);
}

VerletBufferTuner::Motion expected_motion(const System& system, const Frame& frame,
                                          double timestep) {
  const Dynamics* dynamics = system.dynamics();
  if (!dynamics) return {};
  const double thermal_energy =
      std::max({system.topology.boltzmann * dynamics->initial_temperature.value_or(0),
                system.thermal_energy().start,
                2 * kinetic_energy(system, frame.velocities) /
                    std::max(system.groups.degrees_of_freedom, 1)});
  // The mean of 1 / m, weighted by 1 / m, since it is the light atoms that cross a buffer.
  double first = 0, second = 0;
  for (const double inverse_mass : system.species.inverse_mass) {
    first += inverse_mass;
    second += square(inverse_mass);
  }
  return {timestep * std::sqrt(thermal_energy * second / first)};
}

}  // namespace roil::md
