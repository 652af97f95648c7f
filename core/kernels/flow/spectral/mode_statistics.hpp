#pragma once

// The kernels behind the outputs that work on each mode by itself: pressure, time averages, changes
// and budgets.

#include "roil/flow/spectral/linear_terms.hpp"
#include "roil/flow/spectral/transforms/operands.hpp"

namespace roil::spectral {

/// Projection removes ∇(p + u²/2) from the right-hand side N, so p = -i k·N / k² - u²/2.
template <class Real>
struct FindPressure {
  Forcing<Real> forcing;
  ModeFields<Real> state;
  TransformedModes<Real> products, energy;
  Complex<Real>* pressure;

  ROIL_HD void operator()(int index) const {
    const Vec3<int> n = forcing.local.numbers(index);
    const Vec3<Real> wave = forcing.local.modes.template wavevector<Real>(n);
    Complex<Real> rhs[3]{};
    for (int axis = 0; axis <= forcing.local.axis(); ++axis)
      rhs[axis] = products(axis, n) + forcing.on(axis, index, n, state);
    const Real squared = norm_squared(wave);
    pressure[index] = squared == 0
                          ? Complex<Real>{}
                          : derivative(dot_product(wave, rhs), -1 / squared) - energy(0, n);
  }
};

/// The means are those of the velocity's components, and then of the pressure.
template <class Real>
struct AddToMeans {
  ModeFields<Real> state, means;
  const Complex<Real>* pressure;
  Real share;

  ROIL_HD void operator()(int index) const {
    for (int k = 0; k < 4; ++k) {
      const Complex<Real> now = k < 3 ? state(k, index) : pressure[index];
      means(k, index) = means(k, index) + (now - means(k, index)) * share;
    }
  }
};

/// Subtracts the state from the earlier one, or else replaces the earlier one with it.
template <class Real>
struct CompareModes {
  ModeFields<Real> state, earlier;
  int fields;
  bool subtracts;

  ROIL_HD void operator()(int index) const {
    for (int k = 0; k < fields; ++k)
      earlier(k, index) = subtracts ? earlier(k, index) - state(k, index) : state(k, index);
  }
};

/// Means over the box, summed over the components a of the velocity or of one scalar.
struct Budget {
  /// a², what diffusion and forcing do to a²/2 per unit time, |∇a|², and (∇·a)².
  double squares, loss, gain, gradient_squares, divergence_squared;
  /// Of the first component.
  double mean;
};

template <class Real>
struct SumBudget {
  Forcing<Real> forcing;
  Diffusion<Real> diffusion;
  ModeFields<Real> state;
  int first_field, count;

  ROIL_HD void operator()(int index, Budget& sums) const {
    const Vec3<int> n = forcing.local.numbers(index);
    const Vec3<Real> wave = forcing.local.modes.template wavevector<Real>(n);
    Complex<Real> modes[3]{};
    double squares = 0;
    for (int k = 0; k < count; ++k) {
      modes[k] = state(first_field + k, index);
      squares += forcing.local.modes.multiplicity(n) * inner_product(modes[k], modes[k]);
      sums.gain += forcing.local.modes.multiplicity(n) *
                   inner_product(modes[k], forcing.on(first_field + k, index, n, state));
    }
    if (n == Vec3<int>{}) sums.mean += modes[0].real;
    sums.squares += squares;
    sums.loss += squares * diffusion.rate(wave);
    sums.gradient_squares += squares * norm_squared(wave);
    sums.divergence_squared += forcing.local.modes.multiplicity(n) *
                               inner_product(dot_product(wave, modes), dot_product(wave, modes));
  }
};

}  // namespace roil::spectral
