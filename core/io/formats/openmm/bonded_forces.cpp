// Reads a System's bonds, angles, torsions and CMAP terms.

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "roil/io/formats/common/units.hpp"
#include "roil/io/formats/openmm/custom_forces.hpp"

namespace roil::openmm {
namespace {

/// OpenMM's grid starts at zero, and has phi as its fast index.
CmapGrid read_cmap_grid(const XmlFile& xml, Node map) {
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
  Topology& topology = system.result.topology;
  const std::size_t first = topology.cmap_grids.size();
  for (const Node map : force.child("Maps"))
    topology.cmap_grids.push_back(read_cmap_grid(system.xml, map));
  for (const Node torsion : force.child("Torsions")) {
    const auto a = system.atoms_of<4>(torsion, "a"), b = system.atoms_of<4>(torsion, "b");
    if (!std::equal(a.begin() + 1, a.end(), b.begin())) {
      system.xml.fail(torsion,
                      "Roil computes CMAP only for two torsions along five atoms in a row");
    }
    const int grid = system.xml.index(torsion, "map", topology.cmap_grids.size() - first);
    topology.bonded.add(
        CmapTorsion{{a[0], a[1], a[2], a[3], b[3]}, static_cast<int>(first) + grid});
  }
}

/// Replaces each number that approximates pi by "pi".
std::string with_named_pi(std::string text) {
  for (auto at = text.find("3.14159"); at != std::string::npos; at = text.find("3.14159")) {
    text.replace(at, text.find_first_not_of("0123456789.", at) - at, "pi");
  }
  if (text.ends_with(";pi=pi")) text.resize(text.size() - 6);
  return text;
}

/// Reads a CustomTorsionForce that holds harmonic impropers, in any of the forms that OpenMM and
/// ParmEd write or once wrote.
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

}  // namespace

bool read_bonded_force(SystemReader& system, Node force, std::string_view type) {
  Topology& topology = system.result.topology;
  const auto real = [&](Node node, const std::string& name) { return system.xml.real(node, name); };
  if (type == "HarmonicBondForce") {
    for (const Node bond : force.child("Bonds")) {
      system.add_harmonic_bond({system.atoms_of<2>(bond), real(bond, "k"), real(bond, "d")}, force);
    }
  } else if (type == "HarmonicAngleForce") {
    for (const Node angle : force.child("Angles")) {
      topology.bonded.add(
          HarmonicAngle{system.atoms_of<3>(angle), real(angle, "k"), real(angle, "a")});
    }
  } else if (type == "PeriodicTorsionForce") {
    for (const Node torsion : force.child("Torsions")) {
      if (real(torsion, "k") == 0) continue;
      topology.bonded.add(PeriodicTorsion{system.atoms_of<4>(torsion), real(torsion, "k"),
                                          real(torsion, "periodicity"), real(torsion, "phase")});
    }
  } else if (type == "RBTorsionForce") {
    for (const Node torsion : force.child("Torsions")) {
      RyckaertBellemansTorsion& term = topology.bonded.of<RyckaertBellemansTorsion>().emplace_back(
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

}  // namespace roil::openmm
