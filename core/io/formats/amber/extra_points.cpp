#include "roil/io/formats/amber/extra_points.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <numbers>
#include <vector>

#include <fmt/core.h>

#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/describe.hpp"
#include "roil/model/molecules/water.hpp"

namespace roil::amber {

void read_extra_points(const PrmtopFile& file, Topology& topology) {
  const auto is_point = [&](int atom) { return topology.atoms[atom].mass == 0; };
  const auto massless = [](const Atom& atom) { return atom.mass == 0; };
  if (std::none_of(topology.atoms.begin(), topology.atoms.end(), massless)) return;

  std::map<AtomPair, double> lengths, angles;
  for (const HarmonicBond& bond : topology.bonded.of<HarmonicBond>())
    lengths[ordered(bond.atoms[0], bond.atoms[1])] = bond.length;
  for (const HarmonicAngle& angle : topology.bonded.of<HarmonicAngle>())
    angles[ordered(angle.atoms[0], angle.atoms[2])] = angle.angle;
  const Adjacency bonded(topology);
  std::vector<bool> is_built(topology.atoms.size());
  for (const Water& water : find_waters(topology)) {
    std::vector<int> points;
    std::copy_if(bonded[water[0]].begin(), bonded[water[0]].end(), std::back_inserter(points),
                 is_point);
    const AtomPair hydrogens{water[1], water[2]};
    const double arm = lengths[ordered(water[0], water[1])];
    const double base = lengths.contains(hydrogens) ? lengths[hydrogens]
                                                    : 2 * arm * std::sin(angles[hydrogens] / 2);
    if (points.size() > 2 || base <= 0 || base >= 2 * arm) continue;
    const double height = std::sqrt(arm * arm - base * base / 4);
    // One point lies on the bisector. Two are lone pairs, behind the oxygen at a tetrahedral angle.
    const double tilt = points.size() == 1 ? 0 : (180 - 54.735) * std::numbers::pi / 180;
    for (const int point : points) {
      const double distance = lengths[ordered(water[0], point)];
      const double along = distance * std::cos(tilt) / (2 * height);
      const double across = distance * std::sin(tilt) / (base * height);
      topology.virtual_sites.push_back(
          {point, water, along, along, point == points[0] ? across : -across});
      is_built[point] = true;
    }
  }
  for (int atom = 0; atom < static_cast<int>(is_built.size()); ++atom) {
    if (!is_point(atom) || is_built[atom]) continue;
    file["MASS"].fail(atom, fmt::format("{} has no mass, and Roil computes extra points only in "
                                        "water of four or five points",
                                        describe_atom(topology, atom)));
  }
}

}  // namespace roil::amber
