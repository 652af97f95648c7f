#pragma once

#include "roil/flow/lbm/collisions/collision.hpp"
#include "roil/flow/lbm/collisions/stress.hpp"

namespace roil::lbm {

/// The cumulant collision, with every relaxation rate but the shear rate set to 1. No cumulant
/// above the second order survives. The populations after it therefore have the moments of a
/// Gaussian, and the ten lowest moments determine them all.
template <class Real>
struct CumulantCollision {
  static constexpr Collision info{.name = "cumulant",
                                  .description = "the cumulant collision",
                                  .citation = "M. Geier et al., Comput. Math. Appl. 70, 507 (2015)",
                                  .velocities_in_3d = 27,
                                  .stores_moments = true,
                                  .damps_unresolved = true};

  static CumulantCollision create(const CollisionSetup& /*setup*/) { return {}; }

  template <int Dimensions, class T>
  ROIL_INLINE static void collide(Moments<T>& m, const CellParameters<T>& cell) {
    relax_momentum_flux<Dimensions>(m, cell);
  }

  /// The population with velocity c is w (ρ - 1) + E[L_x(X) L_y(Y) L_z(Z)]. Here (X, Y, Z) is the
  /// Gaussian, and L is the parabola that is 1 at c and 0 at the axis's other two velocities. With
  /// the covariances σ and derivatives by the mean velocity, that expectation is
  ///
  ///   exp(σ_xy ∂x ∂y + σ_xz ∂x ∂z + σ_yz ∂y ∂z) E[L_x] E[L_y] E[L_z].
  ///
  /// The series ends at the second derivatives. It is summed over y, then x, then z.
  template <int Size, class T>
  ROIL_INLINE static auto populations(const Moments<T>& stored, int c_y, Real unit) {
    const auto m = [&](int k) ROIL_INLINED { return stored[k] * unit; };
    const T u_x = m(moment::x), u_y = m(moment::y), u_z = m(moment::z);
    // Half of E[X²] - 1/3, and likewise for Y and Z.
    const T h_x = stored[moment::xx] * (unit / 2), h_y = stored[moment::yy] * (unit / 2),
            h_z = stored[moment::zz] * (unit / 2);
    const T xy = m(moment::xy) - u_x * u_y, xz = m(moment::xz) - u_x * u_z,
            yz = m(moment::yz) - u_y * u_z;
    // An expectation exceeds the matching sum of populations by this much of their weights.
    const T density = m(moment::density), rest = 1 - density;

    // E[L_y] and its derivatives. k_ij is the coefficient of ∂x^i ∂z^j that they lead to.
    const T after_y = parabola(c_y, h_y + density * (Real(1) / 6), u_y, density);
    const T k00 = after_y + weight(c_y) * rest;
    const T slope = c_y == 0 ? u_y * Real(-2) : u_y + Real(c_y) / 2;
    const Real curvature = c_y == 0 ? -2 : 1;
    const T k10 = slope * xy, k20 = xy * (curvature / 2) * xy;
    const T k01 = slope * yz, k02 = yz * (curvature / 2) * yz;
    const T mixed = xy * curvature * yz, k11 = mixed + xz * k00;
    const T k21 = xz * k10, k12 = xz * k01, k22 = xz * Real(0.5) * (mixed + k11);

    return [=](int c_x) ROIL_INLINED {
      const T after_x = apply_to_deviation(c_x, u_x, h_x, after_y, k00, k10, k20);
      const T k0 = after_x + weight(c_x) * weight(c_y) * rest;
      const T k1 = apply(c_x, u_x, h_x, k01, k11, k21), k2 = apply(c_x, u_x, h_x, k02, k12, k22);
      return [=](int c_z) ROIL_INLINED {
        return Size == 9 ? after_x : apply_to_deviation(c_z, u_z, h_z, after_x, k0, k1, k2);
      };
    };
  }

 private:
  ROIL_INLINE static Real weight(int c) { return c == 0 ? Real(2) / 3 : Real(1) / 6; }

  /// L is (X² + c X) / 2 or 1 - X². The arguments after c stand for X² / 2, X and 1.
  template <class T>
  ROIL_INLINE static T parabola(int c, T half_second, T first, T zeroth) {
    return c == 0 ? zeroth + half_second * Real(-2) : half_second + first * (Real(c) / 2);
  }

  /// (k0 + k1 ∂ + k2 ∂²) E[L], along an axis with the mean u and h = (E[X²] - 1/3) / 2.
  template <class T>
  ROIL_INLINE static T apply(int c, T u, T h, T k0, T k1, T k2) {
    return parabola(c, k2 + u * k1 + (h + Real(1) / 6) * k0, k1 + u * k0, k0);
  }

  /// The same, with `deviation` in place of k0 in the term that remains at rest. That keeps the
  /// digits of a slow flow.
  template <class T>
  ROIL_INLINE static T apply_to_deviation(int c, T u, T h, T deviation, T k0, T k1, T k2) {
    return parabola(c, k2 + u * k1 + h * k0 + deviation * (Real(1) / 6), k1 + u * k0, deviation);
  }
};

}  // namespace roil::lbm
