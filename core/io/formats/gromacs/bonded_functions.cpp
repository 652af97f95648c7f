#include "roil/io/formats/gromacs/bonded_functions.hpp"

#include <cmath>
#include <string>
#include <tuple>

#include <fmt/core.h>

#include "roil/io/formats/common/units.hpp"

namespace roil::gromacs {
namespace {

void add_harmonic_bond(const TermLine& t) {
  t.bonded.add(HarmonicBond{t.atoms<2>(), t.parameters[1], t.parameters[0]});
}

void add_gromos_bond(const TermLine& t) {
  t.bonded.add(GromosBond{t.atoms<2>(), t.parameters[1], t.parameters[0]});
}

void add_morse_bond(const TermLine& t) {
  t.bonded.add(MorseBond{t.atoms<2>(), t.parameters[0], t.parameters[1], t.parameters[2]});
}

/// E = k d^2 (1 + k_cub d), with no factor of one half.
void add_cubic_bond(const TermLine& t) {
  const std::span<const double> p = t.parameters;
  t.bonded.add(QuarticBond{t.atoms<2>(), p[0], p[1], p[1] * p[2], 0});
}

/// GROMACS's FENE bond has no repulsive core.
void add_fene_bond(const TermLine& t) {
  t.bonded.add(FeneBond{t.atoms<2>(), t.parameters[1], t.parameters[0], 0, 0});
}

void add_flat_bottomed_bond(const TermLine& t) {
  const std::span<const double> p = t.parameters;
  if (p[0] > p[1] || p[1] > p[2]) t.location.fail("a restraint's three distances must ascend");
  t.bonded.add(FlatBottomedBond{t.atoms<2>(), p[3], p[0], p[1], p[2]});
}

/// The angle, the half width of the flat bottom and the force constant.
void add_dihedral_restraint(const TermLine& t) {
  const std::span<const double> p = t.parameters;
  if (p[1] < 0) t.location.fail("the width of a dihedral restraint can't be negative");
  t.bonded.add(DihedralRestraint{t.atoms<4>(), p[2], p[0] * degree, p[1] * degree});
}

/// A term whose parameters are an angle and then a force constant.
template <class Term>
void add_angular(const TermLine& t) {
  constexpr std::size_t size = std::tuple_size_v<decltype(Term::atoms)>;
  t.bonded.add(Term{t.atoms<size>(), t.parameters[1], t.parameters[0] * degree});
}

void add_urey_bradley(const TermLine& t) {
  add_angular<HarmonicAngle>(t);
  const std::span<const double> p = t.parameters;
  if (p[3] != 0 || t.keeps_idle_terms)
    t.bonded.add(UreyBradley{{t.atom_indices[0], t.atom_indices[2]}, p[3], p[2]});
}

void add_periodic_dihedral(const TermLine& t) {
  const double phase = t.parameters[0] * degree, k = t.parameters[1], n = t.parameters[2];
  if (k == 0 && !t.keeps_idle_terms) return;
  if (n != std::rint(n)) t.location.fail("a dihedral's multiplicity must be a whole number");
  t.bonded.add(PeriodicTorsion{t.atoms<4>(), k, std::abs(n), phase * (n < 0 ? -1 : 1)});
}

void add_ryckaert_bellemans(const TermLine& t) {
  const std::span<const double> p = t.parameters;
  t.bonded.add(RyckaertBellemansTorsion{t.atoms<4>(), {p[0], p[1], p[2], p[3], p[4], p[5]}});
}

/// OPLS's four Fourier coefficients, expanded in powers of cos(phi - pi).
void add_fourier_dihedral(const TermLine& t) {
  const std::span<const double> p = t.parameters;
  t.bonded.add(RyckaertBellemansTorsion{
      t.atoms<4>(),
      {p[1] + (p[0] + p[2]) / 2, (3 * p[2] - p[0]) / 2, 4 * p[3] - p[1], -2 * p[2], -4 * p[3], 0}});
}

/// A common factor, and then the five coefficients.
void add_bending_torsion(const TermLine& t) {
  BendingTorsion term{t.atoms<4>()};
  for (std::size_t n = 0; n < term.c.size(); ++n) term.c[n] = t.parameters[0] * t.parameters[n + 1];
  t.bonded.add(term);
}

constexpr BondedFunction function_table[] = {
    {"bonds", 1, 2, add_harmonic_bond, true},
    {"bonds", 2, 2, add_gromos_bond, true},
    {"bonds", 3, 3, add_morse_bond, true},
    {"bonds", 4, 3, add_cubic_bond, true},
    {"bonds", 5, 0, nullptr, true},
    {"bonds", 6, 2, add_harmonic_bond},
    {"bonds", 7, 2, add_fene_bond, true},
    {"bonds", 10, 4, add_flat_bottomed_bond},
    {"angles", 1, 2, add_angular<HarmonicAngle>},
    {"angles", 2, 2, add_angular<CosineHarmonicAngle>},
    {"angles", 5, 4, add_urey_bradley},
    {"angles", 10, 2, add_angular<RestrictedBendingAngle>},
    {"dihedrals", 1, 3, add_periodic_dihedral},
    {"dihedrals", 2, 2, add_angular<HarmonicImproper>},
    {"dihedrals", 3, 6, add_ryckaert_bellemans},
    {"dihedrals", 4, 3, add_periodic_dihedral},
    {"dihedrals", 5, 4, add_fourier_dihedral},
    {"dihedrals", 9, 3, add_periodic_dihedral},
    {"dihedrals", 11, 6, add_bending_torsion},
    {"dihedral_restraints", 1, 3, add_dihedral_restraint},
};

struct UnsupportedFunction {
  std::string_view directive;
  int number;
  std::string_view name;
};

constexpr UnsupportedFunction unsupported_functions[] = {
    {"bonds", 8, "tabulated"},        {"bonds", 9, "tabulated"},
    {"angles", 3, "bond-bond cross"}, {"angles", 4, "bond-angle cross"},
    {"angles", 6, "quartic"},         {"angles", 8, "tabulated"},
    {"angles", 9, "linear"},          {"dihedrals", 8, "tabulated"},
    {"dihedrals", 10, "restricted"},  {"position_restraints", 2, "flat-bottomed"},
};

}  // namespace

const BondedFunction& find_bonded_function(const TextLocation& location, std::string_view directive,
                                           int number) {
  for (const BondedFunction& function : function_table) {
    if (function.number == number && function.directive == directive) return function;
  }
  refuse_function(location, directive, number);
}

void refuse_function(const TextLocation& location, std::string_view directive, int number) {
  std::string name;
  for (const UnsupportedFunction& function : unsupported_functions) {
    if (function.directive == directive && function.number == number) {
      name = fmt::format(" ({})", function.name);
    }
  }
  location.fail(fmt::format("Roil can't compute [ {} ] of function {}{}", directive, number, name));
}

}  // namespace roil::gromacs
