// Reads a System's particles, constraints and virtual sites.

#include <cmath>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "roil/io/formats/openmm/system_reader.hpp"
#include "roil/model/molecules/adjacency.hpp"

namespace roil::openmm {
namespace {

using Distances = std::map<AtomPair, double>;

/// A LocalCoordinatesSite has an offset in an orthonormal frame. If its three parents are rigid,
/// that offset is a fixed combination of their two edges and their cross product.
VirtualSite read_local_coordinates_site(const SystemReader& system, int atom, Node site,
                                        const Distances& fixed) {
  const XmlFile& xml = system.xml;
  const auto refuse = [&] {
    xml.fail(site, "Roil computes a LocalCoordinatesSite only on three atoms that are held rigid");
  };
  if (site.attribute("p4") || !site.attribute("p3")) refuse();
  const auto parents = system.atoms_of<3>(site);
  const auto side = [&](int i, int j) {
    if (!fixed.contains(ordered(parents[i], parents[j]))) refuse();
    return fixed.at(ordered(parents[i], parents[j]));
  };
  const double first = side(0, 1), second = side(0, 2), base = side(1, 2);
  const double along = (first * first + second * second - base * base) / (2 * first);
  const Vec3d u{first, 0, 0}, v{along, std::sqrt(second * second - along * along), 0};
  const auto weighted = [&](const std::string& name) {
    return u * xml.real(site, name + '2') + v * xml.real(site, name + '3');
  };
  const auto unit = [](Vec3d r) { return r / norm(r); };
  const Vec3d x = unit(weighted("wx")), z = unit(cross(x, weighted("wy")));
  const Vec3d r = weighted("wo") + x * xml.real(site, "pos1") +
                  cross(z, x) * xml.real(site, "pos2") + z * xml.real(site, "pos3");
  if (!std::isfinite(norm(r))) xml.fail(site, "the frame of this site spans no plane");
  const double b = r.y / v.y;
  return {atom, parents, (r.x - b * v.x) / first, b, r.z / (first * v.y)};
}

void read_virtual_site(SystemReader& system, int atom, Node site, const Distances& fixed) {
  const XmlFile& xml = system.xml;
  std::vector<VirtualSite>& sites = system.result.topology.virtual_sites;
  const std::string_view kind = site.name();
  if (kind == "LocalCoordinatesSite") {
    return sites.push_back(read_local_coordinates_site(system, atom, site, fixed));
  }
  if (kind == "OutOfPlaneSite") {
    return sites.push_back({atom, system.atoms_of<3>(site), xml.real(site, "w12"),
                            xml.real(site, "w13"), xml.real(site, "wc")});
  }
  if (kind == "TwoParticleAverageSite") {
    const AtomPair parents = system.atoms_of<2>(site);
    sites.push_back({atom, {parents[0], parents[1], parents[1]}, xml.real(site, "w2"), 0, 0});
  } else if (kind == "ThreeParticleAverageSite") {
    sites.push_back(
        {atom, system.atoms_of<3>(site), xml.real(site, "w2"), xml.real(site, "w3"), 0});
  } else {
    xml.fail(site, fmt::format("Roil can't compute a {}", kind));
  }
  if (std::abs(xml.real(site, "w1") + sites.back().a + sites.back().b - 1) > 1e-5) {
    xml.fail(site, "the weights of this site don't add up to 1");
  }
}

}  // namespace

void read_particles(SystemReader& system) {
  const XmlFile& xml = system.xml;
  Topology& topology = system.result.topology;
  const Node particles = xml.root().child("Particles");
  for (const Node particle : particles) {
    const double mass = xml.real(particle, "mass");
    const bool is_site = !particle.first_child().empty();
    if (mass < 0) xml.fail(particle, "a mass can't be negative");
    if (is_site && mass != 0) xml.fail(particle, "a virtual site can't have a mass");
    topology.atoms.push_back({.mass = mass, .is_fixed = mass == 0 && !is_site});
  }
  if (topology.atoms.empty()) xml.fail(xml.root(), "the System has no particles");
  Distances fixed;
  for (const Node constraint : xml.root().child("Constraints")) {
    const auto [i, j] = system.atoms_of<2>(constraint);
    const double length = fixed[ordered(i, j)] = xml.real(constraint, "d");
    if (topology.atoms[i].is_fixed != topology.atoms[j].is_fixed) {
      xml.fail(constraint, "OpenMM refuses a constraint between particles with and without mass");
    }
    topology.fixed_distances.push_back({{i, j}, length});
  }
  int atom = 0;
  for (const Node particle : particles) {
    if (const Node site = particle.first_child()) {
      read_virtual_site(system, atom, site, fixed);
      for (const int parent : topology.virtual_sites.back().parents) {
        if (topology.atoms[parent].mass == 0 && !topology.atoms[parent].is_fixed) {
          xml.fail(site, "Roil can't build a virtual site from another");
        }
      }
    }
    ++atom;
  }
}

}  // namespace roil::openmm
