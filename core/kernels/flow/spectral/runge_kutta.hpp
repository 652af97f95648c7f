#pragma once

// What is done to each mode by itself: forces, decay, and the updates of a Runge-Kutta stage.

#include "roil/flow/spectral/operands.hpp"
#include "roil/flow/spectral/step_error.hpp"

namespace roil::spectral {

template <class Real>
struct Diffusion {
  Real plain, hyper;
  int order;

  ROIL_INLINE Real rate(Vec3<Real> wave) const {
    Real power = hyper;
    for (int k = 0; k < order; ++k) power *= norm_squared(wave);
    return plain * norm_squared(wave) + power;
  }
};

/// A factor of decay, kept as its distance from one so that a slow decay keeps its digits.
template <class Real>
struct Decay {
  Real change;

  ROIL_INLINE Decay(Real rate, Real time) : change(time == 0 ? 0 : std::expm1(-rate * time)) {}
  ROIL_INLINE Complex<Real> operator()(Complex<Real> mode) const { return mode + mode * change; }
};

/// All that drives the fields, but for their products and the pressure.
template <class Real>
struct Forces {
  HeldModes held;
  /// What the deck prescribes for each field. Null where it prescribes nothing.
  Fields<Real> given;
  Vec3<Real> acceleration, buoyancy;
  bool is_buoyant;
  Real power, lowest_squared, highest_squared;
  /// Twice the energy in the band.
  const double* band_squares;

  ROIL_INLINE bool is_in_band(Vec3<int> n) const {
    const Real squared = norm_squared(held.modes.wave<Real>(n));
    return squared > 0 && squared >= lowest_squared && squared <= highest_squared;
  }

  ROIL_INLINE Complex<Real> on(int field, int index, Vec3<int> n, Fields<Real> state) const {
    Complex<Real> sum = given.data ? given(field, index) : Complex<Real>{};
    if (field >= 3) return sum;
    if (n.x == 0 && n.y == 0 && n.z == 0) sum.real += acceleration[field];
    if (is_buoyant) sum = sum + state(3, index) * buoyancy[field];
    if (power > 0 && is_in_band(n)) sum = sum + state(field, index) * Real(power / *band_squares);
    return sum;
  }
};

template <class Real>
struct SumBand {
  Forces<Real> forces;
  Fields<Real> state;
  int first;

  ROIL_HD void operator()(int index, double& sum) const {
    index += first;
    const Vec3<int> n = forces.held.numbers(index);
    if (!forces.is_in_band(n)) return;
    for (int axis = 0; axis < 3; ++axis)
      sum += forces.held.modes.weight(n) * overlap(state(axis, index), state(axis, index));
  }
};

/// A stage of a scheme in which each takes only the one before it. Times are from the step's start.
struct Stage {
  double time, weight, next_time;
  bool is_first, is_last;
  /// Of the scheme's stages.
  int count;
};

/// Ends a stage for the velocity, if `Count` is 3, or for one scalar. Diffusion is integrated
/// exactly, by its factor of decay (Rogallo, NASA TM 81315).
template <class Real, int Count>
struct Update {
  Forces<Real> forces;
  Diffusion<Real> diffusion;
  int first_field;
  Real step;
  Stage stage;
  /// `input` is `state` in the first stage, and `next` in the others. The last stage leaves its
  /// result in `sum`, so that the step can still be refused.
  Fields<Real> input, state, sum, next;
  Transformed<Real> products;

  ROIL_HD void operator()(int index) const { update(index, nullptr); }
  /// For the last stage.
  ROIL_HD void operator()(int index, StepError& error) const { update(index, &error); }

  ROIL_INLINE void update(int index, StepError* error) const {
    const Vec3<int> n = forces.held.numbers(index);
    const Vec3<Real> wave = forces.held.modes.template wave<Real>(n);
    // All is read before anything is written, so that the reads wait together.
    Complex<Real> gain[Count]{}, before[Count]{}, start[Count]{}, given[Count]{}, total[Count];
    for (int k = 0; k < Count; ++k) {
      if (k <= forces.held.axis()) gain[k] = products(k, n);
      if (!stage.is_last || error) start[k] = state(first_field + k, index);
      if (!stage.is_first) before[k] = sum(first_field + k, index);
      if (error) given[k] = input(first_field + k, index);
    }
    double gain_squared = 0;
    for (int k = 0; k < Count; ++k) {
      const Complex<Real> force = forces.on(first_field + k, index, n, input);
      if (error) gain_squared += overlap(gain[k], gain[k]) + overlap(force, force);
      gain[k] = gain[k] + force;
    }
    if constexpr (Count == 3) project(wave, gain);

    const Real rate = diffusion.rate(wave), now = stage.time, then = stage.next_time;
    const Decay<Real> to_end(rate, step - now);
    for (int k = 0; k < Count; ++k)
      total[k] =
          (stage.is_first ? to_end(start[k]) : before[k]) + to_end(gain[k]) * Real(stage.weight);
    if (stage.is_last) {
      // The band's force would amplify the divergence that rounding leaves.
      if constexpr (Count == 3) project(wave, total);
      for (int k = 0; k < Count; ++k) sum(first_field + k, index) = total[k];
      if (!error) return;
      const Decay<Real> whole(rate, step);
      double result = 0, moved = 0, gap = 0;
      for (int k = 0; k < Count; ++k) {
        // The result of second order is RK4's last input, or RK3's with the weights -1/2 and 3/2.
        const Complex<Real> idle = whole(start[k]), own = total[k] - idle;
        Complex<Real> rough = to_end(given[k]) - idle;
        if (stage.count == 3) rough = rough * Real(2.25) - (before[k] - idle) * Real(2);
        result += overlap(total[k], total[k]);
        moved += overlap(own, own);
        gap += overlap(own - rough, own - rough);
      }
      error->add<Real>(stage.count, forces.held.modes.weight(n), result, gain_squared, moved, gap);
      return;
    }
    const Decay<Real> from_start(rate, then), from_now(rate, then - now);
    for (int k = 0; k < Count; ++k) {
      sum(first_field + k, index) = total[k];
      next(first_field + k, index) = from_start(start[k]) + from_now(gain[k]) * then;
    }
  }
};

template <class Real>
struct Project {
  HeldModes held;
  Fields<Real> state;

  ROIL_HD void operator()(int index) const {
    Complex<Real> u[3] = {state(0, index), state(1, index), state(2, index)};
    project(held.modes.wave<Real>(held.numbers(index)), u);
    for (int axis = 0; axis < 3; ++axis) state(axis, index) = u[axis];
  }
};

/// The gradient of its sum with the kinetic energy is what projection removes.
template <class Real>
struct FindPressure {
  Forces<Real> forces;
  Fields<Real> state;
  Transformed<Real> products, energy;
  Complex<Real>* pressure;

  ROIL_HD void operator()(int index) const {
    const Vec3<int> n = forces.held.numbers(index);
    const Vec3<Real> wave = forces.held.modes.template wave<Real>(n);
    Complex<Real> gain[3]{};
    for (int axis = 0; axis <= forces.held.axis(); ++axis)
      gain[axis] = products(axis, n) + forces.on(axis, index, n, state);
    const Real squared = norm_squared(wave);
    pressure[index] =
        squared == 0 ? Complex<Real>{} : derivative(along(wave, gain), -1 / squared) - energy(0, n);
  }
};

template <class Real>
struct AddToMeans {
  Fields<Real> state, means;
  const Complex<Real>* pressure;
  Real share;

  ROIL_HD void operator()(int index) const {
    for (int k = 0; k < 4; ++k) {
      const Complex<Real> now = k < 3 ? state(k, index) : pressure[index];
      means(k, index) = means(k, index) + (now - means(k, index)) * share;
    }
  }
};

/// Takes a state from the earlier one, or else puts it in its place.
template <class Real>
struct CompareModes {
  Fields<Real> state, earlier;
  int fields;
  bool subtracts;

  ROIL_HD void operator()(int index) const {
    for (int k = 0; k < fields; ++k)
      earlier(k, index) = subtracts ? earlier(k, index) - state(k, index) : state(k, index);
  }
};

/// Means over the box, for the sum over some fields of each one's square, of what diffusion and
/// the forces do to half of that, and of the square of its gradient.
struct Budget {
  double squares, loss, gain, gradient_squares, divergence_squared;
  /// Of the first field itself.
  double mean;
};

template <class Real>
struct SumBudget {
  Forces<Real> forces;
  Diffusion<Real> diffusion;
  Fields<Real> state;
  int first_field, count;

  ROIL_HD void operator()(int index, Budget& sums) const {
    const Vec3<int> n = forces.held.numbers(index);
    const Vec3<Real> wave = forces.held.modes.template wave<Real>(n);
    Complex<Real> own[3]{};
    double squares = 0;
    for (int k = 0; k < count; ++k) {
      own[k] = state(first_field + k, index);
      squares += forces.held.modes.weight(n) * overlap(own[k], own[k]);
      sums.gain += forces.held.modes.weight(n) *
                   overlap(own[k], forces.on(first_field + k, index, n, state));
    }
    if (n == Vec3<int>{}) sums.mean += own[0].real;
    sums.squares += squares;
    sums.loss += squares * diffusion.rate(wave);
    sums.gradient_squares += squares * norm_squared(wave);
    sums.divergence_squared +=
        forces.held.modes.weight(n) * overlap(along(wave, own), along(wave, own));
  }
};

}  // namespace roil::spectral
