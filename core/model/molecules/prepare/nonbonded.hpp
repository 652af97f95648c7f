#pragma once

// Decides how nonbonded forces are computed, from the user's settings and the file's.

#include "roil/model/molecules/prepare/prepare.hpp"

namespace roil {

/// Fills `system.forces`, once the system has its final box. A setting overrides what the file
/// states, and the system then gets a note. Throws InputError for one that doesn't suit the system.
void prepare_nonbonded(PreparedSystem& system, const NonbondedSettings& settings);

/// Whether every Lennard-Jones term of the topology's table, cut off at `cutoff`, ends before or
/// near its minimum. A dispersion correction then adds an attraction that the model doesn't have.
bool is_purely_repulsive(const Topology& topology, double cutoff);

}  // namespace roil
