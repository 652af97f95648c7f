#pragma once

// What all collisions share: the non-equilibrium stress, and the rate at which it relaxes.

#include "roil/flow/lbm/lattice/moments.hpp"

namespace roil::lbm {

/// What the collision in a cell depends on, besides the populations.
template <class T>
struct CellParameters {
  /// τ, without the subgrid model's part.
  T relaxation_time;
  /// Per unit mass.
  T force[3];
  /// 18 √2 C², for Smagorinsky's constant C.
  RealOf<T> smagorinsky_factor;
  /// 36 C, for the QR model's constant C. At most one of the two is not zero.
  RealOf<T> qr_factor;
};

template <class T>
ROIL_INLINE T flux_determinant(const Moments<T>& m) {
  const T &xx = m[moment::xx], &yy = m[moment::yy], &zz = m[moment::zz];
  const T &xy = m[moment::xy], &xz = m[moment::xz], &yz = m[moment::yz];
  return xx * (yy * zz - yz * yz) - xy * (xy * zz - yz * xz) + xz * (xy * yz - yy * xz);
}

/// Replaces the momentum flux with Π', the traceless part of its deviation from equilibrium, and
/// returns the shear relaxation rate ω. A subgrid model takes the strain rate from Π':
///
///   Smagorinsky:  1 / ω = (τ + sqrt(τ² + 18 √2 C² |Π'|)) / 2
///   QR:           1 / ω = (τ + sqrt(τ² + 36 C max(det Π', 0) / |Π'|²)) / 2
///
/// The second is Verstappen's viscosity C max(r, 0) / q, with r = -det S and q = S:S / 2.
template <int Dimensions, class T>
ROIL_INLINE T isolate_stress(Moments<T>& m, const CellParameters<T>& cell) {
  using Real = RealOf<T>;
  T trace = negative_zero<T>(), squares = negative_zero<T>();
  unrolled<6>([&](auto index) ROIL_INLINED {
    constexpr int k = moment::xx + decltype(index)::value;
    if constexpr (moment::exists(k, Dimensions)) {
      m[k] -= m[moment::x + moment::first_axis(k)] * m[moment::x + moment::second_axis(k)];
      if constexpr (k < moment::xy) trace += m[k];
    }
  });
  unrolled<Dimensions>(
      [&](auto axis) ROIL_INLINED { m[moment::xx + axis] -= trace * (Real(1) / Dimensions); });

  const T tau = cell.relaxation_time;
  const bool has_qr = Dimensions == 3 && cell.qr_factor != 0;
  if (cell.smagorinsky_factor == 0 && !has_qr) return 1 / tau;
  unrolled<6>([&](auto index) ROIL_INLINED {
    constexpr int k = moment::xx + decltype(index)::value;
    if constexpr (moment::exists(k, Dimensions))
      squares += Real(k < moment::xy ? 1 : 2) * m[k] * m[k];
  });
  if (has_qr) {
    const T determinant = flux_determinant(m);
    const T ratio = from_lanes<T>([&](int k) {
      return lane(determinant, k) > 0 ? lane(determinant, k) / lane(squares, k) : Real(0);
    });
    return 1 / (Real(0.5) * (tau + sqrt_lanes(tau * tau + cell.qr_factor * ratio)));
  }
  return 1 / (Real(0.5) *
              (tau + sqrt_lanes(tau * tau + cell.smagorinsky_factor * sqrt_lanes(squares))));
}

/// Adds the force to the momentum, and replaces the momentum flux with that after a collision,
/// u u + (1 - ω) Π'. Dropping the trace of Π' damps sound.
template <int Dimensions, class T>
ROIL_INLINE void relax_momentum_flux(Moments<T>& m, const CellParameters<T>& cell) {
  const T kept = 1 - isolate_stress<Dimensions>(m, cell);
  unrolled<6>([&](auto k) ROIL_INLINED { m[moment::xx + k] *= kept; });
  unrolled<Dimensions>([&](auto axis) ROIL_INLINED { m[moment::x + axis] += cell.force[axis]; });
  unrolled<6>([&](auto index) ROIL_INLINED {
    constexpr int k = moment::xx + decltype(index)::value;
    m[k] += m[moment::x + moment::first_axis(k)] * m[moment::x + moment::second_axis(k)];
  });
}

}  // namespace roil::lbm
