#pragma once

#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil {

/// The site's position from its first parent, given the other two's.
constexpr Vec3d site_offset(const VirtualSite& site, Vec3d u, Vec3d v) {
  return u * site.a + v * site.b + cross(u, v) * site.c;
}

/// Moves each virtual site to where its parents put it. Molecules must be whole.
void place_virtual_sites(const Topology& topology, Frame& frame);

}  // namespace roil
