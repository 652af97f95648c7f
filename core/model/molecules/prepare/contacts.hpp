#pragma once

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

/// The pairs that are closer than `within` and not excluded, but for virtual sites. If there is a
/// `counts`, it picks among them. The time taken grows with the number of atoms and of such pairs,
/// however they are spread. `within` is at most half of the box's least periodic height.
Contacts find_contacts(const Topology& topology, const Frame& frame, double within,
                       Periodic periodic = all_periodic,
                       const std::function<bool(const Contact&)>& counts = {});

}  // namespace roil
