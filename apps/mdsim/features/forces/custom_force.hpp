#pragma once

// The forces that a user's program adds to mdsim with `run_with`.

#include <functional>
#include <memory>
#include <vector>

#include "roil/io/deck_value.hpp"
#include "roil/md/forces/force.hpp"

namespace roil::mdsim {

struct Feature;

struct CustomForceKind {
  /// Its record under `forces`.
  deck::Key key;
  std::function<std::unique_ptr<md::Force>(const deck::Value& record)> make;
};

/// Gives each kind its key, its place among the forces, and a column for each of its energy terms.
Feature custom_forces_feature(const std::vector<CustomForceKind>& kinds);

}  // namespace roil::mdsim
