#pragma once

// The positions of virtual sites.

#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil {

/// A site's position relative to its first parent. `u` and `v` point from that parent to the other
/// two.
constexpr Vec3d site_offset(const VirtualSite& site, Vec3d u, Vec3d v) {
  return u * site.a + v * site.b + cross(u, v) * site.c;
}

/// Constructs each virtual site from its parents. Molecules must be whole.
void place_virtual_sites(const Topology& topology, Frame& frame);

}  // namespace roil
