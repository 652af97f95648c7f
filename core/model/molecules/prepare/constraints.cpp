#include "roil/model/molecules/prepare/constraints.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "roil/model/errors.hpp"
#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/bonded/queries.hpp"
#include "roil/model/molecules/describe.hpp"
#include "roil/model/molecules/elements.hpp"
#include "roil/model/molecules/water.hpp"

namespace roil {
namespace {

using Lengths = std::map<AtomPair, double>;

AtomPair key(AtomPair atoms) { return ordered(atoms[0], atoms[1]); }

bool is_hydrogen(const Topology& topology, int atom) {
  return topology.atoms[atom].element == element::hydrogen;
}

[[noreturn]] void refuse_water(const Topology& topology, int oxygen, std::string_view cause) {
  throw InputError(fmt::format("the water of {} can't be made rigid: {}",
                               describe_atom(topology, oxygen), cause));
}

[[noreturn]] void refuse_bond(const Topology& topology, int from, int to, std::string_view cause) {
  throw InputError(fmt::format("the bond from {} to {} can't be constrained: {}",
                               describe_atom(topology, from), describe_atom(topology, to), cause));
}

/// The distances that a choice of constraints fixes.
Lengths choose_distances(const Topology& topology, Constraints which) {
  Lengths at_rest, chosen;
  for (const HarmonicBond& bond : harmonic_bonds(topology.bonded))
    at_rest[key(bond.atoms)] = bond.length;
  std::map<AtomPair, double> angle_between;
  for (const HarmonicAngle& angle : harmonic_angles(topology.bonded)) {
    angle_between[ordered(angle.atoms[0], angle.atoms[2])] = angle.angle;
  }
  for (const FixedDistance& fixed : topology.fixed_distances) {
    const AtomPair atoms = key(fixed.atoms);
    const bool has_spring = at_rest.contains(atoms) || angle_between.contains(atoms);
    if (which == Constraints::stated || !has_spring) chosen[atoms] = fixed.length;
  }
  if (which == Constraints::none || which == Constraints::stated) return chosen;

  for (const FixedDistance& fixed : topology.fixed_distances)
    at_rest[key(fixed.atoms)] = fixed.length;
  for (const auto& [oxygen, first, second] : find_waters(topology)) {
    const auto take = [&](AtomPair atoms) {
      return at_rest.contains(atoms) ? chosen[atoms] = at_rest[atoms] : 0;
    };
    const double arm = take(ordered(oxygen, first));
    if (take(ordered(oxygen, second)) != arm) {
      refuse_water(topology, oxygen, "its two bonds differ in length");
    }
    if (arm == 0) refuse_water(topology, oxygen, "its bonds have no length at rest");
    // Flexible models state the H-O-H angle where rigid ones have a bond between the hydrogens.
    const AtomPair base{first, second};
    if (take(base) != 0) continue;
    if (!angle_between.contains(base)) {
      refuse_water(topology, oxygen, "it has neither an H-H bond nor an H-O-H angle");
    }
    chosen[base] = 2 * arm * std::sin(angle_between[base] / 2);
  }
  if (which == Constraints::water) return chosen;

  for (const auto& [atoms, length] : at_rest) {
    const bool has_hydrogen = is_hydrogen(topology, atoms[0]) || is_hydrogen(topology, atoms[1]);
    const bool has_site = topology.atoms[atoms[0]].mass == 0 || topology.atoms[atoms[1]].mass == 0;
    if (has_hydrogen && !has_site && !angle_between.contains(atoms)) chosen[atoms] = length;
  }
  return chosen;
}

std::vector<AtomPair> pairs_of(const Lengths& lengths) {
  std::vector<AtomPair> pairs;
  for (const auto& [atoms, length] : lengths) pairs.push_back(atoms);
  return pairs;
}

/// Sorts fixed distances into triangles and stars.
class GroupBuilder {
 public:
  GroupBuilder(const Topology& topology, const Lengths& lengths)
      : topology_(topology),
        lengths_(lengths),
        held_(topology.atoms.size(), pairs_of(lengths)),
        grouped_(topology.atoms.size()) {}

  std::vector<ConstraintGroup> build() && {
    const auto count = static_cast<int>(grouped_.size());
    for (int atom = 0; atom < count; ++atom) {
      if (!grouped_[atom] && is_in_triangle(atom)) add_water(atom);
    }
    for (int atom = 0; atom < count; ++atom) {
      if (!grouped_[atom] && is_centre(atom)) add_star(atom);
    }
    return std::move(groups_);
  }

 private:
  double length(int i, int j) const { return lengths_.at(ordered(i, j)); }
  double mass(int atom) const { return topology_.atoms[atom].mass; }

  bool is_in_triangle(int atom) const {
    const auto others = held_[atom];
    return others.size() == 2 && held_[others[0]].size() == 2 && held_[others[1]].size() == 2 &&
           lengths_.contains(ordered(others[0], others[1]));
  }

  /// Of a lone pair, the heavier atom.
  bool is_centre(int atom) const {
    const auto others = held_[atom];
    if (others.size() != 1) return !others.empty();
    return held_[others[0]].size() == 1 && mass(atom) >= mass(others[0]);
  }

  void add_water(int member) {
    std::array<int, 3> atoms{member, held_[member][0], held_[member][1]};
    std::stable_sort(atoms.begin(), atoms.end(), [&](int i, int j) { return mass(i) > mass(j); });
    const auto [oxygen, first, second] = atoms;
    const double arm = length(oxygen, first), base = length(first, second);
    const auto refuse = [&](std::string_view cause) { refuse_water(topology_, atoms[0], cause); };
    if (arm != length(oxygen, second)) refuse("its two bonds differ in length");
    if (base <= 0 || base >= 2 * arm) refuse("its lengths form no triangle");
    if (mass(first) != mass(second)) refuse("its hydrogens differ in mass");
    add({.water = true, .size = 3, .atoms = {oxygen, first, second}, .lengths = {arm, arm, base}});
  }

  void add_star(int centre) {
    ConstraintGroup star{.size = 1, .atoms = {centre}};
    for (const int end : held_[centre]) {
      const auto refuse = [&](std::string_view cause) {
        refuse_bond(topology_, centre, end, cause);
      };
      if (held_[end].size() > 1 || (is_hydrogen(topology_, centre) && held_[centre].size() > 1)) {
        refuse(is_hydrogen(topology_, end) || is_hydrogen(topology_, centre)
                   ? "a hydrogen there has another bond"
                   : "both atoms have other constraints, and Roil solves only rigid water and "
                     "stars of up to four bonds around one atom");
      }
      if (star.size == ConstraintGroup::max_atoms) refuse("the atom has more than four hydrogens");
      if (length(centre, end) <= 0) refuse("its length is not positive");
      if (mass(centre) == 0 || mass(end) == 0) refuse("one of them is a virtual site");
      star.lengths[star.size - 1] = length(centre, end);
      star.atoms[star.size++] = end;
    }
    add(star);
  }

  void add(const ConstraintGroup& group) {
    for (int k = 0; k < group.size; ++k) grouped_[group.atoms[k]] = true;
    groups_.push_back(group);
  }

  const Topology& topology_;
  const Lengths& lengths_;
  Adjacency held_;
  std::vector<bool> grouped_;
  std::vector<ConstraintGroup> groups_;
};

/// Amber's files have bonds and angles to the extra points of water.
void drop_terms_within_waters(Topology& topology) {
  std::vector<int> water_of(topology.atoms.size(), -1);
  for (const ConstraintGroup& group : topology.constraints) {
    for (int k = 0; group.water && k < group.size; ++k) water_of[group.atoms[k]] = group.atoms[0];
  }
  const auto are_rigid = [&](const auto& atoms) {
    return std::ranges::all_of(atoms, [&](int atom) {
      return water_of[atom] >= 0 && water_of[atom] == water_of[atoms[0]];
    });
  };
  for (const VirtualSite& site : topology.virtual_sites) {
    if (are_rigid(site.parents)) water_of[site.atom] = water_of[site.parents[0]];
  }
  erase_rigid_terms(topology.bonded, are_rigid);
}

}  // namespace

void constrain(Topology& topology, Constraints which) {
  if (which == Constraints::none && topology.fixed_distances.empty()) return;
  const Lengths lengths = choose_distances(topology, which);
  topology.constraints = GroupBuilder(topology, lengths).build();

  erase_rigid_terms(topology.bonded, [&](std::span<const int> atoms) {
    return lengths.contains(ordered(atoms.front(), atoms.back()));
  });
  drop_terms_within_waters(topology);
}

}  // namespace roil
