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
#include "roil/model/molecules/virtual_sites.hpp"
#include "roil/model/molecules/water.hpp"

namespace roil {
namespace {

using LengthsByPair = std::map<AtomPair, double>;

AtomPair sorted_pair(AtomPair atoms) { return ordered(atoms[0], atoms[1]); }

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
LengthsByPair choose_distances(const Topology& topology, Constraints which) {
  LengthsByPair rest_lengths, chosen;
  for (const HarmonicBond& bond : harmonic_bonds(topology.bonded))
    rest_lengths[sorted_pair(bond.atoms)] = bond.length;
  std::map<AtomPair, double> angle_between;
  for (const HarmonicAngle& angle : harmonic_angles(topology.bonded)) {
    angle_between[ordered(angle.atoms[0], angle.atoms[2])] = angle.angle;
  }
  for (const FixedDistance& fixed : topology.fixed_distances) {
    const AtomPair atoms = sorted_pair(fixed.atoms);
    const bool has_bonded_term = rest_lengths.contains(atoms) || angle_between.contains(atoms);
    if (which == Constraints::stated || !has_bonded_term) chosen[atoms] = fixed.length;
  }
  if (which == Constraints::none || which == Constraints::stated) return chosen;

  for (const FixedDistance& fixed : topology.fixed_distances)
    rest_lengths[sorted_pair(fixed.atoms)] = fixed.length;
  for (const auto& [oxygen, first, second] : find_waters(topology)) {
    const auto fix_at_rest_length = [&](AtomPair atoms) {
      return rest_lengths.contains(atoms) ? chosen[atoms] = rest_lengths[atoms] : 0;
    };
    const double oh_length = fix_at_rest_length(ordered(oxygen, first));
    if (fix_at_rest_length(ordered(oxygen, second)) != oh_length) {
      refuse_water(topology, oxygen, "its two bonds differ in length");
    }
    if (oh_length == 0) refuse_water(topology, oxygen, "its bonds have no length at rest");
    // Flexible models state the H-O-H angle where rigid ones have a bond between the hydrogens.
    const AtomPair hydrogens{first, second};
    if (fix_at_rest_length(hydrogens) != 0) continue;
    if (!angle_between.contains(hydrogens)) {
      refuse_water(topology, oxygen, "it has neither an H-H bond nor an H-O-H angle");
    }
    chosen[hydrogens] = 2 * oh_length * std::sin(angle_between[hydrogens] / 2);
  }
  if (which == Constraints::water) return chosen;

  const Adjacency bonded(topology);
  for (const auto& [atoms, length] : rest_lengths) {
    const bool has_hydrogen = is_hydrogen(topology, atoms[0]) || is_hydrogen(topology, atoms[1]);
    const bool has_site = topology.atoms[atoms[0]].mass == 0 || topology.atoms[atoms[1]].mass == 0;
    const bool is_wanted = which == Constraints::all_bonds
                               ? std::ranges::count(bonded[atoms[0]], atoms[1]) > 0
                               : has_hydrogen && !angle_between.contains(atoms);
    if (is_wanted && !has_site) chosen[atoms] = length;
  }
  return chosen;
}

std::vector<AtomPair> constrained_pairs(const LengthsByPair& lengths) {
  std::vector<AtomPair> pairs;
  for (const auto& [atoms, length] : lengths) pairs.push_back(atoms);
  return pairs;
}

/// Sorts fixed distances into rigid waters, for SETTLE, stars around one atom, for SHAKE, and the
/// rest.
class ConstraintGroupBuilder {
 public:
  ConstraintGroupBuilder(Topology& topology, const LengthsByPair& lengths)
      : topology_(topology),
        lengths_(lengths),
        partners_(topology.atoms.size(), constrained_pairs(lengths)),
        grouped_(topology.atoms.size()) {}

  void build() && {
    for (const auto& [atoms, length] : lengths_) {
      const auto [a, b] = atoms;
      if (length <= 0) refuse_bond(topology_, a, b, "its length is not positive");
      if (mass(a) == 0 || mass(b) == 0)
        refuse_bond(topology_, a, b, "one of them is a virtual site");
    }
    const auto count = static_cast<int>(grouped_.size());
    for (int atom = 0; atom < count; ++atom) {
      if (!grouped_[atom] && is_in_triangle(atom)) add_if_like_water(atom);
    }
    for (int atom = 0; atom < count; ++atom) {
      if (!grouped_[atom] && is_centre(atom)) add_star(atom);
    }
    for (const auto& [atoms, length] : lengths_) {
      if (!grouped_[atoms[0]]) topology_.coupled_constraints.push_back({atoms, length});
    }
  }

 private:
  double length(int i, int j) const { return lengths_.at(ordered(i, j)); }
  double mass(int atom) const { return topology_.atoms[atom].mass; }

  bool is_in_triangle(int atom) const {
    const auto others = partners_[atom];
    return others.size() == 2 && partners_[others[0]].size() == 2 &&
           partners_[others[1]].size() == 2 && lengths_.contains(ordered(others[0], others[1]));
  }

  /// Whether the atom is the centre of a star. Where only two atoms are joined, that is the
  /// heavier.
  bool is_centre(int atom) const {
    const auto others = partners_[atom];
    const auto is_end = [&](int other) { return partners_[other].size() == 1; };
    if (others.empty() || others.size() >= ConstraintGroup::max_atoms) return false;
    return std::ranges::all_of(others, is_end) &&
           (others.size() > 1 || mass(atom) >= mass(others[0]));
  }

  void add_if_like_water(int member) {
    std::array<int, 3> atoms{member, partners_[member][0], partners_[member][1]};
    std::stable_sort(atoms.begin(), atoms.end(), [&](int i, int j) { return mass(i) > mass(j); });
    const auto [oxygen, first, second] = atoms;
    const double oh_length = length(oxygen, first), hh_length = length(first, second);
    const double other_length = length(oxygen, second);
    if (hh_length >= oh_length + other_length || hh_length <= std::abs(oh_length - other_length)) {
      refuse_bond(topology_, first, second,
                  "it is in a ring of three constraints whose lengths form no triangle");
    }
    if (oh_length != other_length || mass(first) != mass(second)) return;
    add({.water = true,
         .size = 3,
         .atoms = {oxygen, first, second},
         .lengths = {oh_length, oh_length, hh_length}});
  }

  void add_star(int centre) {
    ConstraintGroup star{.size = 1, .atoms = {centre}};
    for (const int end : partners_[centre]) {
      star.lengths[star.size - 1] = length(centre, end);
      star.atoms[star.size++] = end;
    }
    add(star);
  }

  void add(const ConstraintGroup& group) {
    for (int k = 0; k < group.size; ++k) grouped_[group.atoms[k]] = true;
    topology_.constraints.push_back(group);
  }

  Topology& topology_;
  const LengthsByPair& lengths_;
  Adjacency partners_;
  std::vector<bool> grouped_;
};

/// Amber's files have bonds and angles to the extra points of water, which are constant once the
/// water is rigid.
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
    if (are_rigid(parents_of(topology, site))) water_of[site.atom] = water_of[site.parents[0]];
  }
  erase_rigid_terms(topology.bonded, are_rigid);
}

}  // namespace

void constrain(Topology& topology, Constraints which) {
  if (which == Constraints::none && topology.fixed_distances.empty()) return;
  const LengthsByPair lengths = choose_distances(topology, which);
  ConstraintGroupBuilder(topology, lengths).build();

  erase_rigid_terms(topology.bonded, [&](std::span<const int> atoms) {
    // An angle is constant only if all three sides of its triangle are.
    for (std::size_t k = 0; k < atoms.size(); ++k) {
      if (!lengths.contains(ordered(atoms[k], atoms[(k + 1) % atoms.size()]))) return false;
    }
    return true;
  });
  drop_terms_within_waters(topology);
}

}  // namespace roil
