#pragma once

// The nonbonded interaction of one pair, as both traversals of cluster pairs evaluate it.

#include <type_traits>
#include <variant>

#include "roil/md/forces/pair/coulomb.hpp"
#include "roil/md/forces/pair/extra_terms.hpp"
#include "roil/md/forces/pair/lennard_jones.hpp"

namespace roil::md {

template <class Real>
struct Interaction {
  Real force_over_r, lj_energy, coulomb_energy;
};

/// All that acts between two atoms within the cutoff. The form with `SwitchedLennardJones` costs
/// more instructions, and allows for any modifier and for a soft core.
template <class Real, template <class> class Coulomb, template <class> class LjForm,
          template <class> class Extras = NoExtraTerms>
struct ShortRange {
  using Scalar = Real;
  static constexpr bool is_general = std::is_same_v<LjForm<Real>, SwitchedLennardJones<Real>>;
  static constexpr bool has_force_switch =
      std::is_same_v<LjForm<Real>, ForceSwitchedLennardJones<Real>>;
  static constexpr bool has_extras = !std::is_same_v<Extras<Real>, NoExtraTerms<Real>>;

  Real cutoff_squared;
  /// Inside this distance the force falls linearly to zero, so that a clash stays finite.
  Real core_squared;
  LjForm<Real> lennard_jones;
  Coulomb<Real> coulomb;
  Extras<Real> extras;

  /// Returns zeros for a pair that is excluded, and so not `counted`, or beyond the cutoff.
  template <bool WithLj>
  ROIL_INLINE Interaction<Real> evaluate(Real r_squared, bool counted, Real charge_product,
                                         LjCoefficients<Real> coefficients,
                                         [[maybe_unused]] ExtraCoefficients<Real> extra) const {
    // NaN counts as inside, so that it shows.
    const bool inside = counted & !(r_squared >= cutoff_squared);
    if (Coulomb<Real>::costly && !inside) return {};
    const auto r =
        Distance<Real>::from_squared(is_general ? greater(r_squared, core_squared) : r_squared);
    const PairResult<Real> unit = coulomb(r);
    Interaction<Real> sum{charge_product * unit.force_over_r, 0, charge_product * unit.energy};
    if constexpr (WithLj) {
      const PairResult<Real> lj = lennard_jones(r, coefficients);
      sum.force_over_r += lj.force_over_r;
      sum.lj_energy = lj.energy;
    }
    if constexpr (WithLj && has_extras) {
      const PairResult<Real> more = extras(r, extra);
      sum.force_over_r += more.force_over_r;
      sum.lj_energy += more.energy;
    }
    // Inside the soft core, this is the energy of the linear force. Outside, it is zero.
    if constexpr (is_general) sum.lj_energy += sum.force_over_r * (r.squared - r_squared) / 2;
    return {inside ? sum.force_over_r : 0, inside ? sum.lj_energy : 0,
            inside ? sum.coulomb_energy : 0};
  }
};

/// The forms that have a kernel of their own. The first serves any settings.
template <class Real>
using AnyShortRange = std::conditional_t<
    std::is_same_v<Real, float>,
    std::variant<ShortRange<float, ExactEwald, SwitchedLennardJones, ExtraTerms>,
                 ShortRange<float, FittedEwald, SwitchedLennardJones>,
                 ShortRange<float, FittedEwald, ForceSwitchedLennardJones>,
                 ShortRange<float, FittedEwald, ShiftedLennardJones>,
                 ShortRange<float, FittedEwald, ShiftedLennardJones, FittedExtraTerms>,
                 ShortRange<float, FieldCoulomb, SwitchedLennardJones>,
                 ShortRange<float, FieldCoulomb, ShiftedLennardJones>>,
    std::variant<ShortRange<double, ExactEwald, SwitchedLennardJones, ExtraTerms>>>;

}  // namespace roil::md
