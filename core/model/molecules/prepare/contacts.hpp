#pragma once

// Finds atoms that are too close to each other, before a run starts.

#include <cstddef>
#include <functional>
#include <optional>

#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil {

struct Contact {
  AtomPair atoms;  ///< The lower atom first.
  double distance;
};

struct Contacts {
  std::size_t count = 0;
  std::optional<Contact> closest;
};

/// Counts the pairs of atoms that are closer than `within`, not excluded, and accepted by `filter`
/// if there is one. Virtual sites are ignored. The time is linear in the number of atoms and close
/// pairs, however they are spread. `within` must not exceed half the box's least periodic height.
Contacts find_contacts(const Topology& topology, const Frame& frame, double within,
                       Periodic periodic = all_periodic,
                       const std::function<bool(const Contact&)>& filter = {});

}  // namespace roil
