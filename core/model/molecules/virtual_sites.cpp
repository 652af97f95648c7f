#include "roil/model/molecules/virtual_sites.hpp"

namespace roil {

void place_virtual_sites(const Topology& topology, Frame& frame) {
  for (const VirtualSite& site : topology.virtual_sites) {
    const Vec3d origin = frame.positions[site.parents[0]];
    const Vec3d u = frame.positions[site.parents[1]] - origin;
    const Vec3d v = frame.positions[site.parents[2]] - origin;
    frame.positions[site.atom] = origin + site_offset(site, u, v);
  }
}

}  // namespace roil
