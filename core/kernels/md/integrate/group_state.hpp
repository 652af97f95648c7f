#pragma once

// The integrator gives each constraint group, or free atom, to one thread. This is what all of its
// kernels share: loading a group, constraining it, and storing it.

#include <type_traits>

#include "roil/md/constraints/virtual_sites.hpp"
#include "roil/md/integrate/step_task.hpp"

namespace roil::md {

/// One group's atoms, in registers while a kernel works on them. The force on a water's virtual
/// site is passed on to its atoms as they are loaded.
template <class Shape, class Real>
struct GroupState {
  static constexpr int size = Shape::size;
  static constexpr bool is_single = size == 1;
  static constexpr bool may_have_site = std::is_same_v<Shape, SettleWater>;

  const StepTask<Real>& task;
  const UpdateGroup group;
  Vec3d origin{};
  /// Each atom's position relative to the first one's, its velocity, and its acceleration.
  Vec3d r[size] = {}, v[size] = {}, a[size] = {};
  double inverse_mass[size] = {};

  ROIL_INLINE GroupState(Shape /*shape*/, const StepTask<Real>& task, UpdateGroup group)
      : task(task), group(group) {
    each([&](int k) {
      const int slot = group.atoms[k];
      const Position position = task.atoms.position[slot];
      const Velocity velocity = task.atoms.velocity[slot];
      if (k == 0) origin = position.r;
      r[k] = k == 0 ? Vec3d{} : position.r - origin;
      v[k] = velocity.v;
      inverse_mass[k] = velocity.inverse_mass;
      a[k] = task.atoms.force.total(slot) * velocity.inverse_mass;
    });
    if (frozen()) v[0] = a[0] = {};
    if constexpr (may_have_site) {
      if (site_slot() == no_atom) return;
      Vec3d shares[size];
      spread_site_force(site(), r[1], r[2], task.atoms.force.total(site_slot()), shares);
      each([&](int k) { a[k] += shares[k] * inverse_mass[k]; });
    }
  }

  template <class Work>
  ROIL_INLINE static void each(Work work) {
    ROIL_UNROLL
    for (int k = 0; k < size; ++k) work(k);
  }

  ROIL_INLINE bool frozen() const { return size == 1 && group.geometry == UpdateGroup::frozen; }
  /// Unless it is frozen.
  ROIL_INLINE static int degrees_of_freedom() { return 3 * size - Shape::constraint_count; }
  ROIL_INLINE int slot(int k) const { return group.atoms[k]; }
  ROIL_INLINE int id(int k) const { return task.atoms.id[slot(k)]; }

  struct Vectors {
    Vec3d values[size];
    ROIL_INLINE operator Vec3d*() { return values; }  // NOLINT(google-explicit-constructor)
  };
  /// A vector of zeros for each atom.
  ROIL_INLINE static Vectors vectors() { return {}; }

  /// The factor on what this thread adds to a sum for the group as a whole, and the largest of the
  /// values that its threads have found. A network has many threads, and a group one.
  ROIL_INLINE static double share() { return 1; }
  ROIL_INLINE static double largest(double value) { return value; }

  /// Removes from velocities, or accelerations, the components that would change a length.
  ROIL_INLINE void project(Vec3d* values) const {
    project_velocities<Shape>(r, inverse_mass, values);
  }

  ROIL_INLINE double total_mass() const {
    double sum = 0;
    each([&](int k) { sum += 1 / inverse_mass[k]; });
    return sum;
  }

  /// The mean of the atoms' values, weighted by mass.
  ROIL_INLINE Vec3d mean(const Vec3d* values) const {
    if constexpr (size == 1) return values[0];
    Vec3d sum{};
    each([&](int k) { sum += values[k] / inverse_mass[k]; });
    return sum / total_mass();
  }

  /// Corrects a move so that it keeps the constraints. If it can't, the move becomes NaN.
  ROIL_INLINE void solve_constraints(Vec3d* move) const {
    Shape::constrain(task.groups.geometries[group.geometry], r, inverse_mass, move);
  }

  /// Stores each atom, displaced by its `move` and by `shift`, and clears the forces. A move longer
  /// than `longest` halts the clock instead.
  template <bool MayShear = false>
  ROIL_INLINE void commit(const Vec3d* move, Vec3d shift, double longest) const {
    Control<Real>& control = *task.control;
    bool is_stable = true;
    each([&](int k) { is_stable &= norm_squared(move[k]) < square(longest); });
    if (!is_stable) return halt_as_unstable();

    // All loads come before the stores, which the compiler could not move them past.
    Position position[size];
    Particle<Real> pruned[size];
    each([&](int k) {
      position[k] = task.atoms.position[group.atoms[k]];
      pruned[k] = task.atoms.pruned[group.atoms[k]];
    });
    const Box box = control.cell.box;
    if constexpr (may_have_site) {
      if (site_slot() != no_atom) {
        const Vec3d offset =
            site_offset(site(), r[1] + move[1] - move[0], r[2] + move[2] - move[0]);
        place_site(task.atoms, box, site_slot(), origin + move[0] + shift + offset);
      }
    }
    const auto since_pruned = [&] {
      if constexpr (MayShear) {
        return control.cell.since_pruned;
      } else {
        return control.cell.since_pruned.stretch;
      }
    }();
    const Real limit = square(Real(control.limits.inner_displacement));
    bool has_left_list = false;
    each([&](int k) {
      const int slot = group.atoms[k];
      position[k].r += move[k] + shift;
      const Particle<Real> particle{position[k].wrapped(box).template as<Real>(), pruned[k].charge};
      has_left_list |= displacement_squared(particle, pruned[k], since_pruned) > limit;
      task.atoms.position[slot] = position[k];
      task.atoms.velocity[slot] = {v[k], inverse_mass[k]};
      task.atoms.particle[slot] = particle;
      task.atoms.force.clear(slot);
    });
    if (has_left_list) control.clock.halt(task.offset + 1, Clock::left_inner_list);
  }

 private:
  ROIL_INLINE int site_slot() const { return group.atoms[UpdateGroup::virtual_site]; }
  ROIL_INLINE VirtualSite site() const {
    const double* weights = task.groups.geometries[group.geometry].site;
    return {.a = weights[0], .b = weights[1]};
  }

  ROIL_INLINE void halt_as_unstable() const {
    Clock& clock = task.control->clock;
    clock.halt(task.offset + 1, Clock::unstable);
    each([&](int k) {
      clock.unstable_atom.offer(static_cast<float>(norm(task.atoms.force.total(group.atoms[k]))),
                                id(k));
    });
  }
};

/// Corrects a move so that it keeps the constraints, and adds the correction to the velocities.
template <class State>
ROIL_INLINE void constrain(State& atoms, Vec3d* move, double inverse_timestep) {
  if (atoms.frozen()) atoms.v[0] = move[0] = {};
  if constexpr (!State::is_single) {
    atoms.each([&](int k) { atoms.v[k] -= move[k] * inverse_timestep; });
    atoms.solve_constraints(move);
    atoms.each([&](int k) { atoms.v[k] += move[k] * inverse_timestep; });
  }
}

/// Scales all velocities alike, so that none exceeds `limit`.
template <class State>
ROIL_INLINE void limit_speed(State& atoms, double limit) {
  double fastest = 0;
  atoms.each([&](int k) { fastest = greater(fastest, norm_squared(atoms.v[k])); });
  fastest = atoms.largest(fastest);
  if (fastest > square(limit))
    atoms.each([&](int k) { atoms.v[k] *= limit * inverse_sqrt(fastest); });
}

/// Where the box is deformed, the group follows it rigidly. Changes the velocity of the centre of
/// mass, and returns the shift of that centre. A box that keeps its angles takes fewer registers,
/// here and in `commit`.
template <bool MayShear = false, class State>
ROIL_INLINE Vec3d follow_box(State& atoms, const Vec3d* move) {
  constexpr Vec3d unchanged{1, 1, 1};
  const auto change = [&](const Deformation<double>& deformation, Vec3d vector) {
    if constexpr (MayShear) return deformation.plus_identity(-1)(vector);
    return times(vector, deformation.stretch - unchanged);
  };
  const Coupling& coupling = atoms.task.control->coupling;
  if (MayShear ? coupling.box.is_identity() : coupling.box.stretch == unchanged) return {};
  const Vec3d gain = change(coupling.group_velocity, atoms.mean(atoms.v));
  atoms.each([&](int k) { atoms.v[k] += gain; });
  return change(coupling.box, atoms.origin + atoms.mean(atoms.r) + atoms.mean(move));
}

}  // namespace roil::md
