#include "roil/io/formats/lammps/bonded_styles.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roil/io/formats/common/units.hpp"
#include "roil/io/text/records.hpp"
#include "roil/model/molecules/adjacency.hpp"

namespace roil::lammps {
namespace {

using Coefficients = std::span<const double>;

/// The phase is in degrees.
void add_cosine(const TermLine& t, double k, double periodicity, double phase) {
  if (k != 0) t.add(PeriodicTorsion{t.atoms<4>(), k, periodicity, phase * degree});
}

/// K (1 + d cos(n phi)), from the coefficients K, d and n.
void add_signed_cosine(const TermLine& t) {
  add_cosine(t, t.energy(0), t.coefficients[2], t.coefficients[1] < 0 ? 180 : 0);
}

/// LAMMPS computes the pair potential of all bonded atoms, and subtracts it again while a quartic
/// bond is intact. That is an exclusion, unless the pair potential is more than a short-range pair
/// sum.
void require_quartic_setup(const TermLine& t) {
  if (t.options.special_bonds.lennard_jones != std::array<double, 3>{1, 1, 1}) {
    t.location.fail(
        "as in LAMMPS, the bond style 'quartic' needs 'special_bonds: {lj: [1, 1, 1]}' in "
        "'forces'");
  }
  const auto is_charged = [](const Atom& atom) { return atom.charge != 0; };
  if (t.options.has_manybody || std::ranges::any_of(t.topology.atoms, is_charged)) {
    t.location.fail(
        "Roil computes the bond style 'quartic' only without charges and many-body potentials");
  }
}

/// The repulsive core has an epsilon and a sigma of 1 in the file's units.
void add_breakable_bond(const TermLine& t) {
  if (t.topology.bonded.of<BreakableQuarticBond>().empty()) require_quartic_setup(t);
  t.add(BreakableQuarticBond{t.atoms<2>(), t.energy(0, 4), t.length(1), t.length(2), t.length(3),
                             t.energy(4), t.scales.energy, t.scales.length});
  t.topology.exclusions.push_back(t.atoms<2>());
}

void add_harmonic_angle(const TermLine& t) {
  t.add(HarmonicAngle{t.atoms<3>(), 2 * t.energy(0), t.angle(1)});
}

void add_charmm_angle(const TermLine& t) {
  add_harmonic_angle(t);
  if (t.coefficients[2] == 0) return;
  t.add(UreyBradley{{t.atom_indices[0], t.atom_indices[2]}, 2 * t.energy(2, 2), t.length(3)});
}

void add_charmm_dihedral(const TermLine& t) {
  add_cosine(t, t.energy(0), t.coefficients[1], t.coefficients[2]);
  if (const double weight = t.coefficients[3]; weight > 0) {
    t.weighted_pairs.push_back({ordered(t.atom_indices[0], t.atom_indices[3]), weight});
  }
}

void add_opls_dihedral(const TermLine& t) {
  for (int n = 1; n <= 4; ++n) add_cosine(t, t.energy(n - 1) / 2, n, n % 2 == 0 ? 180 : 0);
}

void add_fourier_dihedral(const TermLine& t) {
  for (std::size_t k = 1; k < t.coefficients.size(); k += 3) {
    add_cosine(t, t.energy(k), t.coefficients[k + 1], t.coefficients[k + 2]);
  }
}

/// The sum of A_n cos^n(phi), where A_0 is the coefficient at `first`.
template <std::size_t first>
void add_cosine_powers(const TermLine& t) {
  RyckaertBellemansTorsion torsion{t.atoms<4>()};
  for (std::size_t n = 0; first + n < t.coefficients.size(); ++n) {
    torsion.coefficients[n] = t.energy(first + n) * (n % 2 == 0 ? 1 : -1);
  }
  t.add(torsion);
}

/// LAMMPS takes only whole periodicities.
void check_periodicity(std::string_view style, double n, const TextLocation& location) {
  if (n >= 0 && n == std::rint(n)) return;
  location.fail(fmt::format("a periodicity of the style '{}' can't be {}", style, n));
}

void check_signed_cosine(std::string_view style, Coefficients c, const TextLocation& location) {
  check_periodicity(style, c[2], location);
  if (c[0] != 0 && std::abs(c[1]) != 1) {
    location.fail(fmt::format("the sign d of the style '{}' is 1 or -1, not {}", style, c[1]));
  }
}

void check_charmm_dihedral(std::string_view style, Coefficients c, const TextLocation& location) {
  check_periodicity(style, c[1], location);
  if (c[3] < 0 || c[3] > 1) location.fail("a dihedral's 1-4 weight must lie between 0 and 1");
}

void check_fourier_dihedral(std::string_view style, Coefficients c, const TextLocation& location) {
  if (c[0] != std::rint(c[0])) location.fail("the style 'fourier' starts with its number of terms");
  for (std::size_t k = 2; k < c.size(); k += 3) check_periodicity(style, c[k], location);
}

void check_nharmonic(std::string_view /*style*/, Coefficients c, const TextLocation& location) {
  if (c.size() > 7) location.fail("Roil computes 'nharmonic' up to 6 terms");
}

// LAMMPS's harmonic terms have no factor of one half, hence the factors of two.
constexpr BondedStyle style_table[] = {
    {bond_kind, "harmonic", 2,
     [](const TermLine& t) {
       t.add(HarmonicBond{t.atoms<2>(), 2 * t.energy(0, 2), t.length(1)});
     }},
    {bond_kind, "fene", 4,
     [](const TermLine& t) {
       t.add(FeneBond{t.atoms<2>(), t.energy(0, 2), t.length(1), t.energy(2), t.length(3)});
     }},
    {bond_kind, "class2", 4,
     [](const TermLine& t) {
       t.add(
           QuarticBond{t.atoms<2>(), t.length(0), t.energy(1, 2), t.energy(2, 3), t.energy(3, 4)});
     }},
    {bond_kind, "quartic", 5, add_breakable_bond},
    {angle_kind, "harmonic", 2, add_harmonic_angle},
    {angle_kind, "charmm", 4, add_charmm_angle},
    {angle_kind, "cosine", 1,
     [](const TermLine& t) {
       t.add(CosineAngle{t.atoms<3>(), t.energy(0)});
     }},
    {dihedral_kind, "charmm", 4, add_charmm_dihedral, check_charmm_dihedral},
    {dihedral_kind, "charmmfsw", 4, add_charmm_dihedral, check_charmm_dihedral},
    {dihedral_kind, "harmonic", 3, add_signed_cosine, check_signed_cosine},
    {dihedral_kind, "opls", 4, add_opls_dihedral},
    {dihedral_kind, "fourier", 1, add_fourier_dihedral, check_fourier_dihedral, 3},
    {dihedral_kind, "multi/harmonic", 5, add_cosine_powers<0>},
    {dihedral_kind, "nharmonic", 1, add_cosine_powers<1>, check_nharmonic, 1},
    {improper_kind, "harmonic", 2,
     [](const TermLine& t) {
       t.add(HarmonicImproper{t.atoms<4>(), 2 * t.energy(0), t.angle(1), /*is_unsigned=*/true});
     }},
    {improper_kind, "cvff", 3, add_signed_cosine, check_signed_cosine}};

}  // namespace

std::span<const BondedStyle> bonded_styles() { return style_table; }

}  // namespace roil::lammps
