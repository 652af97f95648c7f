#pragma once

#include "roil/model/molecules/pair_potentials/registry.hpp"
#include "roil/model/pair_potential.hpp"

namespace roil::mdsim {

/// Does what the command line says, and returns the exit status.
int run(int argc, const char* const* argv);

/// The same, with further pair potentials for its decks.
template <pair::Potential... Own>
int run_with(int argc, const char* const* argv) {
  (pair::add_kind(pair::kind<Own>), ...);
  return run(argc, argv);
}

}  // namespace roil::mdsim
