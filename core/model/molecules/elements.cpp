#include "roil/model/molecules/elements.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/spelling.hpp"

namespace roil {
namespace {

struct Element {
  std::string_view symbol;
  double mass;
};

constexpr std::array<Element, element::last + 1> elements = {
    {{"X", 0},       {"H", 1.008},   {"He", 4.003},  {"Li", 6.941},  {"Be", 9.012},  {"B", 10.811},
     {"C", 12.011},  {"N", 14.007},  {"O", 15.999},  {"F", 18.998},  {"Ne", 20.18},  {"Na", 22.99},
     {"Mg", 24.3},   {"Al", 26.98},  {"Si", 28.09},  {"P", 30.97},   {"S", 32.06},   {"Cl", 35.45},
     {"Ar", 39.95},  {"K", 39.1},    {"Ca", 40.08},  {"Sc", 44.96},  {"Ti", 47.87},  {"V", 50.94},
     {"Cr", 52},     {"Mn", 54.94},  {"Fe", 55.84},  {"Co", 58.93},  {"Ni", 58.69},  {"Cu", 63.55},
     {"Zn", 65.41},  {"Ga", 69.72},  {"Ge", 72.64},  {"As", 74.92},  {"Se", 78.96},  {"Br", 79.9},
     {"Kr", 83.8},   {"Rb", 85.47},  {"Sr", 87.62},  {"Y", 88.91},   {"Zr", 91.22},  {"Nb", 92.91},
     {"Mo", 95.94},  {"Tc", 98},     {"Ru", 101.07}, {"Rh", 102.91}, {"Pd", 106.42}, {"Ag", 107.87},
     {"Cd", 112.41}, {"In", 114.82}, {"Sn", 118.71}, {"Sb", 121.76}, {"Te", 127.6},  {"I", 126.9},
     {"Xe", 131.29}, {"Cs", 132.91}, {"Ba", 137.33}, {"La", 138.91}, {"Ce", 140.12}, {"Pr", 140.91},
     {"Nd", 144.24}, {"Pm", 145},    {"Sm", 150.36}, {"Eu", 151.96}, {"Gd", 157.25}, {"Tb", 158.93},
     {"Dy", 162.5},  {"Ho", 164.93}, {"Er", 167.26}, {"Tm", 168.93}, {"Yb", 173.04}, {"Lu", 174.97},
     {"Hf", 178.49}, {"Ta", 180.95}, {"W", 183.84},  {"Re", 186.21}, {"Os", 190.23}, {"Ir", 192.22},
     {"Pt", 195.08}, {"Au", 196.97}, {"Hg", 200.59}, {"Tl", 204.38}, {"Pb", 207.2},  {"Bi", 208.98},
     {"Po", 209},    {"At", 210},    {"Rn", 222},    {"Fr", 223},    {"Ra", 226},    {"Ac", 227},
     {"Th", 232.04}, {"Pa", 231.04}, {"U", 238.03},  {"Np", 237},    {"Pu", 244},    {"Am", 243},
     {"Cm", 247},    {"Bk", 247},    {"Cf", 251},    {"Es", 252},    {"Fm", 257},    {"Md", 258},
     {"No", 259},    {"Lr", 262}}};

/// An atom's name without the digits that old PDB files put first, as in "1HB".
std::string_view stem(std::string_view name) {
  return name.substr(std::min(name.find_first_not_of("0123456789"), name.size()));
}

bool has_mass_of(double mass, double exact, double tolerance) {
  return std::abs(mass - exact) < tolerance;
}

/// Tells hydrogens from the light beads of coarse-grained models and from Drude particles. A
/// hydrogen has a short bond to a real atom, from which it may have taken mass.
class HydrogenJudge {
 public:
  explicit HydrogenJudge(const Topology& topology)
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
    for (const Bond& bond : topology.bonds) mark(bond.atoms, bond.length);
    for (const FixedDistance& fixed : topology.fixed_distances) mark(fixed.atoms, fixed.length);
    for (const FeneBond& bond : topology.fene_bonds) mark(bond.atoms, longest);
  }

  bool is_hydrogen(int atom) const {
    if (!may_be_hydrogen(atom)) return false;
    const auto partners = bonded_[atom];
    const auto is_plain = [&](int other) {
      return has_mass_of(atoms_[other].mass, plain, 0.005) && bonded_[other].size() < 2;
    };
    // A lone hydrogen, or the molecule H2.
    if (is_plain(atom) && std::all_of(partners.begin(), partners.end(), is_plain)) return true;
    return std::any_of(partners.begin(), partners.end(),
                       [&](int other) { return can_bear(other, atom); });
  }

 private:
  static constexpr double plain = 1.008, deuterium = 2.014, heaviest = 6;

  bool is_named_so(int atom) const {
    const std::string_view name = stem(atoms_[atom].name);
    return name.starts_with('H') || name.starts_with('h');
  }

  bool is_isotope(int atom) const {
    return has_mass_of(atoms_[atom].mass, plain, 0.015) ||
           has_mass_of(atoms_[atom].mass, deuterium, 0.015);
  }

  /// Repartitioning can leave a carbon lighter than its hydrogens, so the mass alone doesn't tell.
  bool may_be_hydrogen(int atom) const {
    const Atom& own = atoms_[atom];
    if (own.element != element::none) return own.element == element::hydrogen;
    if (own.mass < 0.9 || own.mass > heaviest || has_long_bond_[atom]) return false;
    if (is_named_so(atom) || has_mass_of(own.mass, plain, 0.005)) return true;
    const auto partners = bonded_[atom];
    const auto bonds = std::count_if(partners.begin(), partners.end(),
                                     [&](int other) { return atoms_[other].mass > 0; });
    return bonds == 1 && (stem(own.name).empty() || is_isotope(atom));
  }

  /// Whether `heavy` is a real atom, once it has back what its hydrogens may have taken.
  bool can_bear(int heavy, int hydrogen) const {
    if (atoms_[heavy].element != element::none) return atoms_[heavy].element != element::hydrogen;
    double original = atoms_[heavy].mass;
    for (const int other : bonded_[heavy]) {
      if (may_be_hydrogen(other)) original += atoms_[other].mass - plain;
    }
    if (original <= heaviest) return false;
    const double mass = atoms_[hydrogen].mass;
    if (is_named_so(hydrogen) || has_mass_of(mass, plain, 0.005) ||
        has_mass_of(mass, deuterium, 0.005)) {
      return true;
    }
    // A round mass may as well be a bead's, so its partner must be an element that bears hydrogen.
    constexpr std::array bearers{"B", "C", "N", "O", "F", "Si", "P", "S", "Cl", "Se"};
    return std::ranges::any_of(bearers, [&](const char* symbol) {
      const double exact = element_mass(element_from_symbol(symbol));
      return has_mass_of(original, exact, 0.1) || has_mass_of(atoms_[heavy].mass, exact, 0.1);
    });
  }

  const std::vector<Atom>& atoms_;
  Adjacency bonded_;
  std::vector<bool> has_long_bond_;
};

/// The name decides where the mass allows it: "CA" is calcium at 40 amu, and carbon at 12.
int heavy_element(std::string_view name, double mass) {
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

std::string_view element_symbol(int atomic_number) { return elements.at(atomic_number).symbol; }

double element_mass(int atomic_number) { return elements.at(atomic_number).mass; }

int element_from_symbol(std::string_view symbol) {
  const std::string wanted = lower_case(symbol);
  for (int number = 1; number <= element::last; ++number) {
    if (lower_case(elements[number].symbol) == wanted) return number;
  }
  return element::none;
}

void guess_elements(Topology& topology) {
  std::vector<Atom>& atoms = topology.atoms;
  const Adjacency bonded(topology);
  const HydrogenJudge judge(topology);
  std::vector<int> hydrogens;
  for (int i = 0; i < std::ssize(atoms); ++i) {
    if (atoms[i].element == element::none && judge.is_hydrogen(i)) hydrogens.push_back(i);
  }
  for (const int i : hydrogens) atoms[i].element = element::hydrogen;
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    if (atoms[i].element != element::none || atoms[i].mass == 0) continue;
    double original_mass = atoms[i].mass;
    for (const int j : bonded[i]) {
      if (atoms[j].element != element::hydrogen) continue;
      original_mass += atoms[j].mass - element_mass(element::hydrogen);
    }
    atoms[i].element = heavy_element(stem(atoms[i].name), original_mass);
  }
}

}  // namespace roil
