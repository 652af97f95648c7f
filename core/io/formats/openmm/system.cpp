#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "roil/io/formats/openmm/custom_forces.hpp"
#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/builders/assembly.hpp"
#include "roil/model/molecules/elements.hpp"
#include "roil/model/molecules/exclusions.hpp"
#include "roil/model/molecules/molecules.hpp"

namespace roil::openmm {
namespace {

using Distances = std::map<AtomPair, double>;

/// A site in a frame of unit vectors is a fixed sum of the edges of its triangle, if that is rigid.
VirtualSite read_local_site(const SystemReader& system, int atom, Node site,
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

void read_site(SystemReader& system, int atom, Node site, const Distances& fixed) {
  const XmlFile& xml = system.xml;
  std::vector<VirtualSite>& sites = system.result.topology.virtual_sites;
  const std::string_view kind = site.name();
  if (kind == "LocalCoordinatesSite") {
    return sites.push_back(read_local_site(system, atom, site, fixed));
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

void read_particles(SystemReader& system) {
  const XmlFile& xml = system.xml;
  Topology& top = system.result.topology;
  const Node particles = xml.root().child("Particles");
  for (const Node particle : particles) {
    const double mass = xml.real(particle, "mass");
    const bool is_site = !particle.first_child().empty();
    if (mass < 0) xml.fail(particle, "a mass can't be negative");
    if (is_site && mass != 0) xml.fail(particle, "a virtual site can't have a mass");
    top.atoms.push_back({.mass = mass, .is_fixed = mass == 0 && !is_site});
  }
  if (top.atoms.empty()) xml.fail(xml.root(), "the System has no particles");
  Distances fixed;
  for (const Node constraint : xml.root().child("Constraints")) {
    const auto [i, j] = system.atoms_of<2>(constraint);
    const double length = fixed[ordered(i, j)] = xml.real(constraint, "d");
    if (top.atoms[i].is_fixed != top.atoms[j].is_fixed) {
      xml.fail(constraint, "OpenMM refuses a constraint between particles with and without mass");
    }
    top.fixed_distances.push_back({{i, j}, length});
  }
  int atom = 0;
  for (const Node particle : particles) {
    if (const Node site = particle.first_child()) {
      read_site(system, atom, site, fixed);
      for (const int parent : top.virtual_sites.back().parents) {
        if (top.atoms[parent].mass == 0 && !top.atoms[parent].is_fixed) {
          xml.fail(site, "Roil can't build a virtual site from another");
        }
      }
    }
    ++atom;
  }
}

/// A particle of no mass never moves, and OpenMM skips its constraints. Roil knows a virtual site
/// by its lack of mass, so a fixed particle gets carbon's, which densities leave out.
void settle_fixed_particles(Topology& top) {
  std::erase_if(top.fixed_distances,
                [&](const FixedDistance& fixed) { return top.atoms[fixed.atoms[0]].is_fixed; });
  for (Atom& atom : top.atoms) {
    if (atom.is_fixed) atom.mass = element_mass(element::carbon);
  }
}

/// OpenMM's grid starts at zero, and has phi as its fast index.
CmapGrid read_grid(const XmlFile& xml, Node map) {
  std::vector<double> values;
  for (const Node energy : map) values.push_back(xml.real(energy, "e"));
  const int size = map.attribute("size").as_int();
  if (size < 4 || size % 2 != 0 || values.size() != static_cast<std::size_t>(size) * size) {
    xml.fail(map, "expected an even size of at least 4, and its square in energies");
  }
  CmapGrid grid{size};
  for (int i = size / 2; i < size + size / 2; ++i) {
    for (int j = size / 2; j < size + size / 2; ++j)
      grid.energy.push_back(values[i % size + j % size * size]);
  }
  return grid;
}

void read_cmaps(SystemReader& system, Node force) {
  Topology& top = system.result.topology;
  const std::size_t first = top.cmap_grids.size();
  for (const Node map : force.child("Maps")) top.cmap_grids.push_back(read_grid(system.xml, map));
  for (const Node torsion : force.child("Torsions")) {
    const auto a = system.atoms_of<4>(torsion, "a"), b = system.atoms_of<4>(torsion, "b");
    if (!std::equal(a.begin() + 1, a.end(), b.begin())) {
      system.xml.fail(torsion,
                      "Roil computes CMAP only for two torsions along five atoms in a row");
    }
    const int grid = system.xml.index(torsion, "map", top.cmap_grids.size() - first);
    top.bonded.add(CmapTorsion{{a[0], a[1], a[2], a[3], b[3]}, static_cast<int>(first) + grid});
  }
}

/// The expression with "pi" for each number that rounds it.
std::string with_named_pi(std::string text) {
  for (auto at = text.find("3.14159"); at != std::string::npos; at = text.find("3.14159")) {
    text.replace(at, text.find_first_not_of("0123456789.", at) - at, "pi");
  }
  if (text.ends_with(";pi=pi")) text.resize(text.size() - 6);
  return text;
}

/// The forms are those that the readers of OpenMM and ParmEd write, now and in the past.
void read_impropers(SystemReader& system, Node force) {
  std::string energy = with_named_pi(SystemReader::expression(force));
  const bool is_halved = energy.starts_with("0.5*");
  if (is_halved) energy.erase(0, 4);
  const std::set<std::string> short_way_round{
      "k*min(dtheta,2*pi-dtheta)^2;dtheta=abs(theta-theta0)",
      "k*dtheta_torus^2;dtheta_torus=dtheta-floor(dtheta/(2*pi)+0.5)*(2*pi);dtheta=theta-theta0",
      ("k*(thetap-theta0)^2;"
       "thetap=step(-(theta-theta0+pi))*2*pi+theta+step(theta-theta0-pi)*(-2*pi)"),
      "k*(acos(cos(theta-theta0)))^2", "k*acos(cos(theta-theta0))^2"};
  const bool wraps = short_way_round.contains(energy);
  if (!wraps && energy != "k*(theta-theta0)^2") system.refuse_expression(force);
  const std::string k = system.parameter(force, "PerTorsionParameters", "k");
  const std::string angle = system.parameter(force, "PerTorsionParameters", "theta0");
  for (const Node torsion : force.child("Torsions")) {
    const HarmonicImproper term{system.atoms_of<4>(torsion),
                                system.xml.real(torsion, k) * (is_halved ? 1 : 2),
                                system.xml.real(torsion, angle)};
    if (!wraps && std::abs(term.angle) > 90 * degree) {
      system.xml.fail(torsion,
                      "Roil can't compute 'k*(theta-theta0)^2' near its jump at 180 degrees");
    }
    system.result.topology.bonded.add(term);
  }
}

/// Returns whether the force is one of the bonded ones.
bool read_bonded(SystemReader& system, Node force, std::string_view type) {
  Topology& top = system.result.topology;
  const auto real = [&](Node node, const std::string& name) { return system.xml.real(node, name); };
  if (type == "HarmonicBondForce") {
    for (const Node bond : force.child("Bonds")) {
      system.add_spring({system.atoms_of<2>(bond), real(bond, "k"), real(bond, "d")}, force);
    }
  } else if (type == "HarmonicAngleForce") {
    for (const Node angle : force.child("Angles")) {
      top.bonded.add(HarmonicAngle{system.atoms_of<3>(angle), real(angle, "k"), real(angle, "a")});
    }
  } else if (type == "PeriodicTorsionForce") {
    for (const Node torsion : force.child("Torsions")) {
      if (real(torsion, "k") == 0) continue;
      top.bonded.add(PeriodicTorsion{system.atoms_of<4>(torsion), real(torsion, "k"),
                                     real(torsion, "periodicity"), real(torsion, "phase")});
    }
  } else if (type == "RBTorsionForce") {
    for (const Node torsion : force.child("Torsions")) {
      RyckaertBellemansTorsion& term = top.bonded.of<RyckaertBellemansTorsion>().emplace_back(
          RyckaertBellemansTorsion{system.atoms_of<4>(torsion)});
      for (int n = 0; n < 6; ++n) term.coefficients[n] = real(torsion, fmt::format("c{}", n));
    }
  } else if (type == "CMAPTorsionForce") {
    read_cmaps(system, force);
  } else if (type == "CustomTorsionForce") {
    read_impropers(system, force);
  } else if (type == "CustomBondForce") {
    read_custom_bonds(system, force);
  } else {
    return false;
  }
  return true;
}

/// Notes the arms of a force's angles or torsions, which are not periodic.
void add_direct_arms(SystemReader& system, Node force) {
  const auto add = [&](const auto& atoms) {
    for (std::size_t k = 1; k < atoms.size(); ++k) {
      system.result.forces.direct_arms.push_back({atoms[k - 1], atoms[k]});
    }
  };
  for (const Node angle : force.child("Angles")) add(system.atoms_of<3>(angle));
  if (force.child("Maps")) return;  // CMAP follows a backbone.
  for (const Node torsion : force.child("Torsions")) add(system.atoms_of<4>(torsion));
}

/// Roil takes the nearest image in all terms but direct bonds. That can't matter along a covalent
/// bond, nor for a pair within a molecule, so those are left out of the arms to check.
void settle_images(SystemReader& system) {
  Topology& top = system.result.topology;
  std::set<AtomPair> direct;
  for (const HarmonicBond& bond : top.bonded.of<HarmonicBond>()) {
    if (bond.is_direct) direct.insert(ordered(bond.atoms[0], bond.atoms[1]));
  }
  if (!direct.empty()) {
    // Making a molecule whole along a periodic spring could change the length of a direct one.
    std::vector<AtomPair>& springs = system.periodic_springs;
    sort_pairs(springs);
    std::erase_if(top.connections,
                  [&](AtomPair pair) { return std::ranges::binary_search(springs, pair); });
  }
  sort_pairs(system.result.forces.direct_bonds);
  std::vector<AtomPair>& arms = system.result.forces.direct_arms;
  sort_pairs(arms);
  std::erase_if(arms, [&](AtomPair arm) {
    return std::ranges::binary_search(top.connections, arm) && !direct.contains(arm);
  });
  const Molecules molecules(top);
  for (const AtomPair pair : system.direct_pairs) {
    if (molecules.of_atoms()[pair[0]] != molecules.of_atoms()[pair[1]]) arms.push_back(pair);
  }
}

/// Without nonbonded forces, a System has a box only if a bonded one is periodic.
void settle_periodicity(SystemReader& system, Node periodic_force) {
  StatedForces& stated = system.result.forces;
  Topology& top = system.result.topology;
  if (!periodic_force) {
    stated.method = stated.method.value_or(StatedForces::Method::no_cutoff);
  } else if (!stated.method) {
    stated.box = system.xml.box();
    top.built_in_box = true;
  } else if (!top.built_in_box) {
    system.xml.fail(periodic_force,
                    "Roil can't compute a periodic force beside nonbonded ones that are not");
  }
}

/// A System has no chemical bonds, only springs and constraints. One that spans an angle is no
/// bond, unless it is the arm of another angle, as in a ring of three.
void find_connections(SystemReader& system) {
  Topology& top = system.result.topology;
  std::set<AtomPair> spans;
  for (const HarmonicAngle& angle : top.bonded.of<HarmonicAngle>())
    spans.insert(ordered(angle.atoms[0], angle.atoms[2]));
  for (const HarmonicAngle& angle : top.bonded.of<HarmonicAngle>()) {
    for (const int end : {0, 2}) spans.erase(ordered(angle.atoms[1], angle.atoms[end]));
  }
  const auto is_span = [&](const auto& term) {
    return spans.contains(ordered(term.atoms[0], term.atoms[1]));
  };
  for (const HarmonicBond& bond : top.bonded.of<HarmonicBond>()) {
    if (!is_span(bond)) continue;
    top.bonded.add(UreyBradley{bond.atoms, bond.k, bond.length});
    if (bond.is_direct) system.result.forces.direct_arms.push_back(bond.atoms);
  }
  std::erase_if(top.bonded.of<HarmonicBond>(), is_span);
  for (const HarmonicBond& bond : top.bonded.of<HarmonicBond>())
    top.connections.push_back(bond.atoms);
  for (const FixedDistance& fixed : top.fixed_distances) {
    if (!is_span(fixed)) top.connections.push_back(fixed.atoms);
  }
}

}  // namespace

TopologyFile read_system(const std::filesystem::path& path) {
  const XmlFile xml(path, "System");
  SystemReader system{xml};
  Topology& top = system.result.topology;
  top.residue_names = {""};
  top.type_count = 1;
  top.lennard_jones.resize(1);
  read_particles(system);

  std::vector<Node> nonbonded;
  Node periodic_force;
  for (const Node force : xml.root().child("Forces")) {
    const std::string_view type = force.attribute("type").value();
    if (type == "CMMotionRemover" || is_empty_custom_force(force)) continue;
    if (type == "NonbondedForce" || type == "CustomNonbondedForce") {
      nonbonded.push_back(force);
    } else if (read_bonded(system, force, type)) {
      if (!SystemReader::is_periodic(force)) {
        add_direct_arms(system, force);
      } else if (force.last_child().first_child()) {
        periodic_force = force;
      }
    } else if (!read_coupling(system, force, type)) {
      xml.fail(force, fmt::format("Roil can't compute a {}", printable(type)));
    }
  }
  if (!nonbonded.empty()) read_nonbonded(system, nonbonded);
  settle_periodicity(system, periodic_force);

  find_connections(system);
  finalize_topology(top);
  settle_images(system);
  guess_elements(top);
  settle_fixed_particles(top);
  for (Atom& atom : top.atoms) atom.name = atom.mass == 0 ? "EP" : element_symbol(atom.element);
  return std::move(system.result);
}

}  // namespace roil::openmm
