#pragma once

// Rough figures for the flow through a lattice's domain, in lattice units.

#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {

/// The domain as a duct that begins at a face, and whose flow is laminar and developed.
struct Passage {
  /// The pressure that a unit of flux loses.
  double resistance = 0;
  /// The rate at which friction would stop a flow that nothing drives.
  double damping = 0;
  /// The least open area across it.
  double throat = 0;
};

Passage passage_from(const Setup& setup, int face);

/// The volume that enters through a face in a step, and its sum without regard to sign.
struct Flux {
  double net = 0, gross = 0;
};

Flux inlet_flux(const Setup& setup, int face, double step);

/// Some steps all over the run, or the first alone for a motion that doesn't change.
std::vector<double> flux_times(const Setup& setup, bool changes);

/// Throws InputError if there is no outlet, and inlets or surfaces bring in or take out fluid.
void require_balanced_flux(const Setup& setup);

}  // namespace roil::fluidsim
