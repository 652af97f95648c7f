#include "roil/io/formats/common/force_field_marks.hpp"

#include <algorithm>
#include <cmath>

#include "roil/model/molecules/mixing.hpp"

namespace roil {

bool has_charmm_hydrogen(const Topology& topology) {
  const LennardJones hydrogen = coefficients({0.0400013524, 0.192464});
  // Files round sigma to as few as four digits.
  const auto is_near = [](double a, double b) { return std::abs(a - b) < 2e-3 * b; };
  return std::ranges::any_of(topology.atoms, [&](const Atom& atom) {
    const LennardJones self = topology.lennard_jones[atom.type * (topology.type_count + 1)];
    return is_near(self.c6, hydrogen.c6) && is_near(self.c12, hydrogen.c12);
  });
}

bool is_martini_mass(double mass) {
  return mass == 72 || mass == 54 || mass == 45 || mass == 36 || mass == 24;
}

}  // namespace roil
