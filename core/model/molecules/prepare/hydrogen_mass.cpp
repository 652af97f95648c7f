#include "roil/model/molecules/prepare/hydrogen_mass.hpp"

#include <utility>
#include <vector>

#include <fmt/format.h>

#include "roil/model/errors.hpp"
#include "roil/model/molecules/describe.hpp"
#include "roil/model/molecules/elements.hpp"
#include "roil/model/molecules/water.hpp"

namespace roil {

void repartition_hydrogen_mass(Topology& topology, double mass) {
  const std::vector<bool> is_water = water_atoms(topology);
  const auto is_hydrogen = [&](int atom) {
    return topology.atoms[atom].element == element::hydrogen;
  };
  std::vector<int> donors;
  for (auto [heavy, hydrogen] : topology.connections) {
    if (is_water[heavy] || is_hydrogen(heavy) == is_hydrogen(hydrogen)) continue;
    if (is_hydrogen(heavy)) std::swap(heavy, hydrogen);
    if (topology.atoms[heavy].mass == 0) continue;  // A virtual site.
    topology.atoms[heavy].mass -= mass - std::exchange(topology.atoms[hydrogen].mass, mass);
    donors.push_back(heavy);
  }
  for (const int heavy : donors) {
    const double left = topology.atoms[heavy].mass;
    if (left >= element_mass(element::hydrogen)) continue;
    throw InputError(
        fmt::format("hydrogens of {:g} amu leave {} with {:.3f} amu; 3.024 amu is usual", mass,
                    describe_atom(topology, heavy), left));
  }
}

}  // namespace roil
