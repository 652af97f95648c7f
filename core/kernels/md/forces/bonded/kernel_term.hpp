#pragma once

// A bonded term as the kernels hold it, and the way from its potential to forces on its atoms.

#include <algorithm>
#include <cmath>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "roil/md/forces/bonded/bonded_context.hpp"
#include "roil/md/forces/bonded/dihedral.hpp"
#include "roil/md/state/terms.hpp"
#include "roil/model/molecules/bonded/term.hpp"

namespace roil::md {

/// The index of the energy term with that name, or `term::count` if there is none.
constexpr int energy_term_index(std::string_view name) {
  int index = 0;
  while (index < term::count && term::names[index] != name) ++index;
  return index;
}

template <class Real, class Term>
using PotentialOf = decltype(std::declval<Term>().template potential<Real>());

/// A term of the model in the precision `Real`.
///
/// `evaluate` takes the positions `r` of the atoms relative to the first one. It adds to `energy`,
/// and sets the forces `f` on all atoms but the first, whose force is minus their sum. The other
/// kinds of kernel term in this folder follow the same rules.
template <class Real, class Term, class Potential = PotentialOf<Real, Term>>
struct KernelTerm {
  using Source = Term;
  static constexpr int arity = std::tuple_size_v<decltype(Term::atoms)>;
  static constexpr int energy_index = energy_term_index(Term::energy_term);
  static_assert(energy_index < term::count, "`energy_term` must be one of md::term::names");

  int atoms[arity];
  Potential potential;

  static KernelTerm from(const Term& source, const Potential& potential) {
    KernelTerm result{{}, potential};
    std::ranges::copy(source.atoms, result.atoms);
    return result;
  }
  static KernelTerm from(const Term& source) {
    return from(source, source.template potential<Real>());
  }

  ROIL_INLINE void evaluate(const Vec3<Real>* r, Vec3<Real>* f, double* energy,
                            const BondedContext<Real>& context) const {
    if constexpr (Term::coordinate == InternalCoordinate::distance) {
      const Real distance = norm(r[1]), slope = slope_at(distance, energy, context);
      f[1] = r[1] * (distance > 0 ? -slope / distance : 0);
    } else if constexpr (Term::coordinate == InternalCoordinate::squared_distance) {
      f[1] = r[1] * -slope_at(norm_squared(r[1]), energy, context);
    } else if constexpr (Term::coordinate == InternalCoordinate::dihedral) {
      const Dihedral<Real> dihedral(r);
      dihedral.add_forces(-slope_at(dihedral.angle(), energy, context), f);
    } else {
      evaluate_angle(r, f, energy, context);
    }
  }

 private:
  /// Adds the potential's energy at `x`, and returns its slope there.
  template <class Coordinate>
  ROIL_INLINE Real slope_at(Coordinate x, double* energy,
                            const BondedContext<Real>& context) const {
    EnergyAndSlope<Real> found;
    if constexpr (std::is_invocable_v<Potential, Coordinate>) {
      found = potential(x);
    } else {
      found = potential(x, context);
    }
    energy[energy_index] += found.energy;
    return found.slope;
  }

  /// The torque is -dE/dtheta, and the area is |u x v| = |u| |v| sin(theta).
  ROIL_INLINE void evaluate_angle(const Vec3<Real>* r, Vec3<Real>* f, double* energy,
                                  const BondedContext<Real>& context) const {
    const Vec3<Real> u = -r[1], v = r[2] - r[1], normal = cross(u, v);
    Real torque_over_area = 0;
    if constexpr (Term::coordinate == InternalCoordinate::cosine) {
      const Real inverse_lengths = inverse_sqrt(norm_squared(u) * norm_squared(v));
      const AngleCosine<Real> theta{dot(u, v), norm_squared(normal), inverse_lengths};
      torque_over_area = slope_at(theta, energy, context) * inverse_lengths;
    } else {
      const Real area = norm(normal);
      // Unlike the arc cosine, the arc tangent keeps its precision near a straight angle.
      const Real slope = slope_at(std::atan2(area, dot(u, v)), energy, context);
      if (area == 0) return;
      torque_over_area = -slope * reciprocal(area);
    }
    f[2] = cross(normal, v) * (torque_over_area * reciprocal(norm_squared(v)));
    f[1] = cross(normal, u) * (torque_over_area * reciprocal(norm_squared(u))) - f[2];
  }
};

}  // namespace roil::md
