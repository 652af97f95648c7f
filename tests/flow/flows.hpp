#pragma once

// The flows that the lattice Boltzmann tests are built from.

#include <memory>
#include <vector>

#include <gtest/gtest.h>

#include "roil/flow/lbm/engine.hpp"

namespace roil::testing {

/// A periodic grid, which is flat if it has one layer.
lbm::Settings periodic_flow(Vec3<int> cells, const lbm::Collision& collision, double viscosity);
void set_faces(lbm::Settings& settings, int axis, const lbm::Face& low, const lbm::Face& high);
lbm::Motion steady(Vec3d velocity);

/// A sphere with a moving surface in a tunnel that has every kind of face, heat, smoke and tracers.
lbm::Settings tunnel(Vec3<int> cells, const lbm::Collision& collision);

std::unique_ptr<lbm::Engine> engine_after(std::int64_t steps, Device& device,
                                          const lbm::Settings& settings,
                                          lbm::Storage storage = lbm::Storage::double_);
std::vector<lbm::CellValues> all_cells(lbm::Engine& engine, const lbm::Settings& settings);

/// Calls `test(collision, layers)` for each registered collision, once for a flat grid and once for
/// a grid of so many layers.
template <class Test>
void for_each_scheme(int layers, Test test) {
  for (const lbm::Collision& collision : lbm::collisions()) {
    for (const int count : {1, layers}) {
      SCOPED_TRACE(::testing::Message() << collision.name << ", layers " << count);
      test(collision, count);
    }
  }
}

}  // namespace roil::testing
