#include "roil/model/molecules/elements.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/bonded/queries.hpp"

namespace roil {
namespace {

/// An atom's name without the digits that old PDB files put first, as in "1HB".
std::string_view without_leading_digits(std::string_view name) {
  return name.substr(std::min(name.find_first_not_of("0123456789"), name.size()));
}

bool has_mass_of(double mass, double exact, double tolerance) {
  return std::abs(mass - exact) < tolerance;
}

/// Tells hydrogens from the light beads of coarse-grained models and from Drude particles. A
/// hydrogen has a short bond to a real atom, from which it may have taken mass.
class HydrogenDetector {
 public:
  explicit HydrogenDetector(const Topology& topology)
      : atoms_(topology.atoms), bonded_(topology), has_long_bond_(atoms_.size()) {
    // The longest bond to hydrogen, that of tin, has 0.17 nm.
    constexpr double longest = 0.18;
    const auto mark = [&](AtomPair pair, double length) {
      if (length < longest) return;
      for (int end = 0; end < 2; ++end) {
        const auto partners = bonded_[pair[end]];
        if (partners.size() == 1 && partners[0] == pair[1 - end]) has_long_bond_[pair[end]] = true;
      }
    };
    for (const HarmonicBond& bond : harmonic_bonds(topology.bonded)) mark(bond.atoms, bond.length);
    for (const FixedDistance& fixed : topology.fixed_distances) mark(fixed.atoms, fixed.length);
    for (const LengthLimit& bond : length_limits(topology.bonded)) mark(bond.atoms, longest);
  }

  bool is_hydrogen(int atom) const {
    if (!may_be_hydrogen(atom)) return false;
    const auto partners = bonded_[atom];
    const auto is_terminal_protium = [&](int other) {
      return has_mass_of(atoms_[other].mass, protium, 0.005) && bonded_[other].size() < 2;
    };
    // A lone hydrogen, or the molecule H2.
    if (is_terminal_protium(atom) &&
        std::all_of(partners.begin(), partners.end(), is_terminal_protium))
      return true;
    return std::any_of(partners.begin(), partners.end(),
                       [&](int other) { return can_bind_hydrogen(other, atom); });
  }

 private:
  static constexpr double protium = 1.008, deuterium = 2.014, heaviest = 6;

  bool has_hydrogen_name(int atom) const {
    const std::string_view name = without_leading_digits(atoms_[atom].name);
    return name.starts_with('H') || name.starts_with('h');
  }

  bool has_isotope_mass(int atom) const {
    return has_mass_of(atoms_[atom].mass, protium, 0.015) ||
           has_mass_of(atoms_[atom].mass, deuterium, 0.015);
  }

  /// Repartitioning can leave a carbon lighter than its hydrogens, so the mass alone doesn't tell.
  bool may_be_hydrogen(int atom) const {
    const Atom& candidate = atoms_[atom];
    if (candidate.element != element::none) return candidate.element == element::hydrogen;
    if (candidate.mass < 0.9 || candidate.mass > heaviest || has_long_bond_[atom]) return false;
    if (has_hydrogen_name(atom) || has_mass_of(candidate.mass, protium, 0.005)) return true;
    const auto partners = bonded_[atom];
    const auto bonds = std::count_if(partners.begin(), partners.end(),
                                     [&](int other) { return atoms_[other].mass > 0; });
    return bonds == 1 && (without_leading_digits(candidate.name).empty() || has_isotope_mass(atom));
  }

  /// Whether `heavy` is a real atom and not a bead, judged by its mass before any repartitioning.
  bool can_bind_hydrogen(int heavy, int hydrogen) const {
    if (atoms_[heavy].element != element::none) return atoms_[heavy].element != element::hydrogen;
    double original = atoms_[heavy].mass;
    for (const int other : bonded_[heavy]) {
      if (may_be_hydrogen(other)) original += atoms_[other].mass - protium;
    }
    if (original <= heaviest) return false;
    const double mass = atoms_[hydrogen].mass;
    if (has_hydrogen_name(hydrogen) || has_mass_of(mass, protium, 0.005) ||
        has_mass_of(mass, deuterium, 0.005)) {
      return true;
    }
    // A light atom with a round mass could be a bead, so its partner must have the mass of an
    // element that binds hydrogen.
    constexpr std::array binders{"B", "C", "N", "O", "F", "Si", "P", "S", "Cl", "Se"};
    return std::ranges::any_of(binders, [&](const char* symbol) {
      const double exact = element_mass(element_from_symbol(symbol));
      return has_mass_of(original, exact, 0.1) || has_mass_of(atoms_[heavy].mass, exact, 0.1);
    });
  }

  const std::vector<Atom>& atoms_;
  Adjacency bonded_;
  std::vector<bool> has_long_bond_;
};

/// The name decides if the mass agrees with it: "CA" is calcium at 40 amu, and carbon at 12.
/// Otherwise the closest mass decides.
int guess_heavy_element(std::string_view name, double mass) {
  constexpr double rounding = 0.5, united_hydrogens = 4.1;
  const auto error = [&](int number) { return std::abs(element_mass(number) - mass); };

  const int two_letters = element_from_symbol(name.substr(0, 2));
  if (two_letters > element::hydrogen && error(two_letters) < rounding) return two_letters;
  const int one_letter = element_from_symbol(name.substr(0, 1));
  if (one_letter > element::hydrogen && error(one_letter) < united_hydrogens) return one_letter;

  int closest = element::hydrogen + 1;
  for (int number = closest; number <= element::last; ++number) {
    if (error(number) < error(closest)) closest = number;
  }
  return error(closest) < rounding ? closest : element::none;
}

}  // namespace

void guess_elements(Topology& topology) {
  std::vector<Atom>& atoms = topology.atoms;
  const Adjacency bonded(topology);
  const HydrogenDetector detector(topology);
  std::vector<int> hydrogens;
  for (int i = 0; i < std::ssize(atoms); ++i) {
    if (atoms[i].element == element::none && detector.is_hydrogen(i)) hydrogens.push_back(i);
  }
  for (const int i : hydrogens) atoms[i].element = element::hydrogen;
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    if (atoms[i].element != element::none || atoms[i].mass == 0) continue;
    double original_mass = atoms[i].mass;
    for (const int j : bonded[i]) {
      if (atoms[j].element != element::hydrogen) continue;
      original_mass += atoms[j].mass - element_mass(element::hydrogen);
    }
    atoms[i].element = guess_heavy_element(without_leading_digits(atoms[i].name), original_mass);
  }
}

}  // namespace roil
