// Reads a System, and works out what it leaves implicit: its chemical bonds, and which terms are
// periodic.

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "roil/io/formats/common/file_contents.hpp"
#include "roil/io/formats/openmm/openmm.hpp"
#include "roil/io/formats/openmm/system_reader.hpp"
#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/builders/assembly.hpp"
#include "roil/model/molecules/elements.hpp"
#include "roil/model/molecules/exclusions.hpp"
#include "roil/model/molecules/molecules.hpp"

namespace roil::openmm {
namespace {

/// In OpenMM, a particle of no mass never moves, and its constraints are skipped. Roil takes an
/// atom of no mass for a virtual site, so a fixed particle gets the mass of carbon, which densities
/// leave out.
void give_fixed_particles_mass(Topology& topology) {
  std::erase_if(topology.fixed_distances, [&](const FixedDistance& fixed) {
    return topology.atoms[fixed.atoms[0]].is_fixed;
  });
  for (Atom& atom : topology.atoms) {
    if (atom.is_fixed) atom.mass = element_mass(element::carbon);
  }
}

/// Records the arms of a non-periodic force's angles or torsions.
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

/// Roil takes the nearest image in all terms but direct bonds, whereas OpenMM's non-periodic terms
/// take none. This leaves in `direct_arms` the pairs for which that could matter, to be checked
/// against the coordinates. It can't matter along a covalent bond or for a pair within a molecule.
void resolve_periodic_images(SystemReader& system) {
  Topology& topology = system.result.topology;
  std::set<AtomPair> direct;
  for (const HarmonicBond& bond : topology.bonded.of<HarmonicBond>()) {
    if (bond.is_direct) direct.insert(ordered(bond.atoms[0], bond.atoms[1]));
  }
  if (!direct.empty()) {
    // Making a molecule whole along a periodic spring could change the length of a direct one.
    std::vector<AtomPair>& periodic = system.periodic_bonds;
    sort_pairs(periodic);
    std::erase_if(topology.connections,
                  [&](AtomPair pair) { return std::ranges::binary_search(periodic, pair); });
  }
  sort_pairs(system.result.forces.direct_bonds);
  std::vector<AtomPair>& arms = system.result.forces.direct_arms;
  sort_pairs(arms);
  std::erase_if(arms, [&](AtomPair arm) {
    return std::ranges::binary_search(topology.connections, arm) && !direct.contains(arm);
  });
  const Molecules molecules(topology);
  for (const AtomPair pair : system.direct_pairs) {
    if (molecules.of_atoms()[pair[0]] != molecules.of_atoms()[pair[1]]) arms.push_back(pair);
  }
}

/// Without nonbonded forces, a System has a box only if a bonded one is periodic.
void resolve_periodicity(SystemReader& system, Node periodic_force) {
  StatedForces& stated = system.result.forces;
  Topology& topology = system.result.topology;
  if (!periodic_force) {
    stated.method = stated.method.value_or(StatedForces::Method::no_cutoff);
  } else if (!stated.method) {
    stated.box = system.xml.box();
    topology.built_in_box = true;
  } else if (!topology.built_in_box) {
    system.xml.fail(periodic_force,
                    "Roil can't compute a periodic force beside nonbonded ones that are not");
  }
}

/// A System lists no chemical bonds, only harmonic bonds and constraints. One that joins the ends
/// of an angle is a Urey-Bradley term or a rigid angle, unless it is also the arm of another angle,
/// as in a ring of three.
void find_connections(SystemReader& system) {
  Topology& topology = system.result.topology;
  std::set<AtomPair> spans;
  for (const HarmonicAngle& angle : topology.bonded.of<HarmonicAngle>())
    spans.insert(ordered(angle.atoms[0], angle.atoms[2]));
  for (const HarmonicAngle& angle : topology.bonded.of<HarmonicAngle>()) {
    for (const int end : {0, 2}) spans.erase(ordered(angle.atoms[1], angle.atoms[end]));
  }
  const auto is_span = [&](const auto& term) {
    return spans.contains(ordered(term.atoms[0], term.atoms[1]));
  };
  for (const HarmonicBond& bond : topology.bonded.of<HarmonicBond>()) {
    if (!is_span(bond)) continue;
    topology.bonded.add(UreyBradley{bond.atoms, bond.k, bond.length});
    if (bond.is_direct) system.result.forces.direct_arms.push_back(bond.atoms);
  }
  std::erase_if(topology.bonded.of<HarmonicBond>(), is_span);
  for (const HarmonicBond& bond : topology.bonded.of<HarmonicBond>())
    topology.connections.push_back(bond.atoms);
  for (const FixedDistance& fixed : topology.fixed_distances) {
    if (!is_span(fixed)) topology.connections.push_back(fixed.atoms);
  }
}

}  // namespace

TopologyFile read_system(const std::filesystem::path& path) {
  const XmlFile xml(path, "System");
  SystemReader system{xml};
  Topology& topology = system.result.topology;
  topology.residue_names = {""};
  topology.type_count = 1;
  topology.lennard_jones.resize(1);
  read_particles(system);

  std::vector<Node> nonbonded;
  Node periodic_force;
  for (const Node force : xml.root().child("Forces")) {
    const std::string_view type = force.attribute("type").value();
    if (type == "CMMotionRemover" || is_empty_custom_force(force)) continue;
    if (type == "NonbondedForce" || type == "CustomNonbondedForce") {
      nonbonded.push_back(force);
    } else if (read_bonded_force(system, force, type)) {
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
  resolve_periodicity(system, periodic_force);

  find_connections(system);
  finalize_topology(topology);
  resolve_periodic_images(system);
  guess_elements(topology);
  give_fixed_particles_mass(topology);
  for (Atom& atom : topology.atoms)
    atom.name = atom.mass == 0 ? "EP" : element_symbol(atom.element);
  return std::move(system.result);
}

}  // namespace roil::openmm
