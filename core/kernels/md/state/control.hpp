#pragma once

#include <cstdint>
#include <limits>

#include "roil/device/loops/atomics.hpp"
#include "roil/md/state/cell.hpp"
#include "roil/md/state/terms.hpp"

namespace roil::md {

/// Counts steps on the device, and lets any kernel stop them.
///
/// The host enqueues many steps at once. A kernel that finds a step unsafe to take halts the clock
/// at that step, and from there on no kernel moves an atom. So the host finds the state just before
/// the trouble, and no step has to be undone.
struct Clock {
  enum Reason : unsigned {
    list_full = 1,
    left_inner_list = 2,
    left_outer_list = 4,
    box_shrank = 8,
    box_too_small = 16,
    unstable = 32,
    converged = 64,
    force_overflow = 128,
    mesh_overflow = 256,
    bond_broke = 512,
  };
  static constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

  /// The first step of the running graph, counted in its stage. Kernels know their offset from it.
  std::int64_t step = 0;
  std::int64_t halt_step = never;
  unsigned reasons = 0;
  /// Set once a graph has ended in a halt, so that those enqueued behind it add no reasons.
  bool stopped = false;
  /// When unstable: of the atoms that could not move, the one with the largest force.
  AtomicArgMax culprit;
  /// The bond that is furthest past its limit, as an index into `length_limits`.
  AtomicArgMax broken_bond;

  ROIL_INLINE bool halted(int offset) const { return step + offset >= halt_step; }

  ROIL_INLINE void halt(int offset, Reason reason) {
    if (stopped || step + offset > halt_step) return;
    halt_step = step + offset;
    atomic_or(&reasons, reason);
  }

  /// Ends a graph of that many steps.
  ROIL_INLINE void tick(int steps) {
    stopped = halted(steps);
    step = stopped ? halt_step : step + steps;
  }
};

/// What the pair lists cover, and the motion past which they are no longer trusted.
struct ListLimits {
  double inner_radius, outer_radius;
  double inner_displacement, outer_displacement;
  /// The box may shrink by this factor between rebuilds.
  double least_scale;
};

/// Of the pair lists' rows: what they hold, or what they would have to.
struct ListLengths {
  int masked, inner, outer, by_atom;
};

/// Powers of the atoms' displacements since the last prune and the last rebuild.
struct DisplacementSums {
  double inner_second, inner_fourth, outer_second, outer_fourth;
};

/// Of the forces in the last step before a rebuild.
struct ForceAudit {
  double squares;
  AtomicArgMax load;
};

/// How much besides the forces an evaluation adds up.
enum class Tally { nothing, virial, everything };

/// Forces are found on three streams side by side, and each has its own sums.
enum Branch { main_branch, pair_branch, listed_branch, branch_count };

struct PotentialSums {
  double energy[term::count];
  /// The sum of r f over all interactions; over the volume, a pressure.
  Symmetric<double> virial;
};

/// Kinetic energies are means over the half steps before and after.
struct KineticSums {
  double kinetic_energy;
  /// The sum of m v v over the centres of mass of constraint groups.
  Symmetric<double> momentum_flux;
  Vec3d momentum;
  /// The sum of r f, with r from the centre of each atom's group.
  Symmetric<double> internal_virial;
  /// For the minimiser: the sums of m a.v and of m a.a.
  double power, acceleration_squared;
};

/// What one step's update applies to all atoms.
struct Coupling {
  Vec3d drift;
  double velocity_scale;
  /// Along each axis, the factors on the positions and velocities of groups.
  Vec3d stretch, slowing;
};

/// The minimiser's state, and the next velocity as `keep` v + `kick` a.
struct Descent {
  double timestep, mixing;
  std::int64_t downhill_steps;
  double keep, kick;
  /// Of the box, if that is relaxed too.
  Vec3d strain_rate;
};

/// The velocities of a chain of Nosé-Hoover thermostats.
struct Chain {
  static constexpr int length = 3;
  double velocity[length];
};

/// All of the simulation's state that is not per atom. It lives on the device, so that steps need
/// no host. Whoever reads a sum sets it back to zero.
template <class Real>
struct Control {
  Clock clock;
  ListLimits limits;
  ListLengths lengths;
  int spare_rows_taken;
  /// At the last sort: the atoms outside the region that the columns were fitted to, and those
  /// beyond Cell::reach.
  int strays, far_atoms;
  DisplacementSums displacements;
  AtomicArgMax farthest_inner, farthest_outer;
  ForceAudit audit;
  PotentialSums potential[branch_count];
  KineticSums kinetic;
  AtomicArgMax largest_force;
  Coupling coupling;
  Descent descent;
  Chain chain;
  Cell<Real> cell;

  ROIL_HD Symmetric<double> virial() const {
    Symmetric<double> sum{};
    for (const PotentialSums& branch : potential) sum += branch.virial;
    return sum;
  }

  ROIL_HD void clear_sums() {
    for (PotentialSums& branch : potential) branch = {};
    kinetic = {};
    largest_force = {};
  }
};

}  // namespace roil::md
