#pragma once

// Explicit Runge-Kutta steps, in which diffusion is integrated exactly by an integrating factor
// (Rogallo, NASA TM 81315).

#include "roil/flow/spectral/linear_terms.hpp"
#include "roil/flow/spectral/step_error.hpp"
#include "roil/flow/spectral/transforms/operands.hpp"

namespace roil::spectral {

/// exp(-rate time), kept as its difference from 1 so that a slow decay keeps its digits.
template <class Real>
struct IntegratingFactor {
  Real change;

  ROIL_INLINE IntegratingFactor(Real rate, Real time)
      : change(time == 0 ? 0 : std::expm1(-rate * time)) {}
  ROIL_INLINE Complex<Real> operator()(Complex<Real> mode) const { return mode + mode * change; }
};

/// One stage of a scheme in which each stage depends only on the one before it. Times count from
/// the step's start, and the weight includes the step's length.
struct Stage {
  double time, weight, next_time;
  bool is_first, is_last;
  /// The number of stages in the scheme.
  int count;
};

/// Heun's scheme of third order, or the classical one of fourth order. In both, no stage goes back
/// in time, which would turn the integrating factor's decay into growth.
inline Stage stage_of(int stages, int index, double step) {
  constexpr double times[2][5] = {{0, 1.0 / 3, 2.0 / 3, 1}, {0, 0.5, 0.5, 1, 1}};
  constexpr double weights[2][4] = {{0.25, 0, 0.75}, {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}};
  return {times[stages - 3][index] * step,
          weights[stages - 3][index] * step,
          times[stages - 3][index + 1] * step,
          index == 0,
          index + 1 == stages,
          stages};
}

/// Adds a stage's right-hand side to `sum`, and prepares the next stage's input. `Count` is 3 for
/// the velocity, and 1 for a scalar.
template <class Real, int Count>
struct UpdateStage {
  Forcing<Real> forcing;
  Diffusion<Real> diffusion;
  int first_field;
  Real step;
  Stage stage;
  /// `input` is `state` in the first stage, and `next` in the others. The last stage leaves its
  /// result in `sum`, so that the step can still be refused.
  ModeFields<Real> input, state, sum, next;
  TransformedModes<Real> products;

  ROIL_HD void operator()(int index) const { update(index, nullptr); }
  /// For the last stage, if its error is wanted.
  ROIL_HD void operator()(int index, StepError& error) const { update(index, &error); }

  ROIL_INLINE void update(int index, StepError* error) const {
    const Vec3<int> n = forcing.local.numbers(index);
    const Vec3<Real> wave = forcing.local.modes.template wavevector<Real>(n);
    // All loads come before the first store, so that they are in flight together.
    Complex<Real> rhs[Count]{}, partial[Count]{}, start[Count]{}, last_input[Count]{}, total[Count];
    for (int k = 0; k < Count; ++k) {
      if (k <= forcing.local.axis()) rhs[k] = products(k, n);
      if (!stage.is_last || error) start[k] = state(first_field + k, index);
      if (!stage.is_first) partial[k] = sum(first_field + k, index);
      if (error) last_input[k] = input(first_field + k, index);
    }
    double rhs_squared = 0;
    for (int k = 0; k < Count; ++k) {
      const Complex<Real> force = forcing.on(first_field + k, index, n, input);
      if (error) rhs_squared += inner_product(rhs[k], rhs[k]) + inner_product(force, force);
      rhs[k] = rhs[k] + force;
    }
    if constexpr (Count == 3) project(wave, rhs);

    const Real rate = diffusion.rate(wave), now = stage.time, later = stage.next_time;
    const IntegratingFactor<Real> to_end(rate, step - now);
    for (int k = 0; k < Count; ++k)
      total[k] =
          (stage.is_first ? to_end(start[k]) : partial[k]) + to_end(rhs[k]) * Real(stage.weight);
    if (stage.is_last) {
      // The forced band would amplify the divergence that rounding leaves.
      if constexpr (Count == 3) project(wave, total);
      for (int k = 0; k < Count; ++k) sum(first_field + k, index) = total[k];
      if (!error) return;
      const IntegratingFactor<Real> over_step(rate, step);
      double result = 0, changed = 0, difference = 0;
      for (int k = 0; k < Count; ++k) {
        // The embedded result is RK4's last input, or for RK3 its first two stages with the weights
        // -1/2 and 3/2.
        const Complex<Real> decayed = over_step(start[k]), change = total[k] - decayed;
        Complex<Real> embedded_change = to_end(last_input[k]) - decayed;
        if (stage.count == 3)
          embedded_change = embedded_change * Real(2.25) - (partial[k] - decayed) * Real(2);
        result += inner_product(total[k], total[k]);
        changed += inner_product(change, change);
        difference += inner_product(change - embedded_change, change - embedded_change);
      }
      error->add<Real>(stage.count, forcing.local.modes.multiplicity(n), result, rhs_squared,
                       changed, difference);
      return;
    }
    const IntegratingFactor<Real> from_start(rate, later), from_now(rate, later - now);
    for (int k = 0; k < Count; ++k) {
      sum(first_field + k, index) = total[k];
      next(first_field + k, index) = from_start(start[k]) + from_now(rhs[k]) * later;
    }
  }
};

template <class Real>
struct ProjectModes {
  LocalModes local;
  ModeFields<Real> state;

  ROIL_HD void operator()(int index) const {
    Complex<Real> u[3] = {state(0, index), state(1, index), state(2, index)};
    project(local.modes.wavevector<Real>(local.numbers(index)), u);
    for (int axis = 0; axis < 3; ++axis) state(axis, index) = u[axis];
  }
};

}  // namespace roil::spectral
