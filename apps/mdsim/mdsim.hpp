#pragma once

// mdsim as a library: the whole program, with pair potentials and forces of your own in its decks.

#include <concepts>
#include <memory>
#include <vector>

#include "roil/io/deck_value.hpp"
#include "roil/md/forces/force.hpp"
#include "roil/mdsim/features/forces/custom_force.hpp"
#include "roil/model/molecules/pair_potentials/registry.hpp"
#include "roil/model/pair_potential.hpp"

namespace roil::mdsim {

/// A force that a deck can ask for. `key()` declares its record under `forces`, and the constructor
/// takes that record's values, in the model's units.
template <class F>
concept DeckForce = std::derived_from<F, md::Force> && requires(const deck::Value& keys) {
  { F::key() } -> std::same_as<deck::Key>;
  F(keys);
};

/// Does what the command line says, and returns the exit status.
int run(int argc, const char* const* argv, const std::vector<CustomForceKind>& custom_forces = {});

/// Makes a pair potential or a force known to `run`.
template <class Extension>
void add_extension(std::vector<CustomForceKind>& custom_forces) {
  if constexpr (DeckForce<Extension>) {
    const auto make = [](const deck::Value& keys) { return std::make_unique<Extension>(keys); };
    custom_forces.push_back({Extension::key(), make});
  } else {
    static_assert(pair::Potential<Extension>, "run_with takes pair::Potentials and DeckForces");
    pair::add_kind(pair::kind<Extension>);
  }
}

/// Like `run`, with further pair potentials and forces for its decks.
template <class... Extensions>
int run_with(int argc, const char* const* argv) {
  std::vector<CustomForceKind> custom_forces;
  (add_extension<Extensions>(custom_forces), ...);
  return run(argc, argv, custom_forces);
}

}  // namespace roil::mdsim
