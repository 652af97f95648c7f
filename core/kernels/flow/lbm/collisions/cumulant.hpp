#pragma once

#include "roil/flow/lbm/collisions/collision.hpp"
#include "roil/flow/lbm/collisions/stress.hpp"

namespace roil::lbm {

/// The cumulant collision, with every relaxation rate but the shear rate set to 1. No cumulant
/// above the second order survives, so the central moments after it are those of a Gaussian.
template <class Real>
struct CumulantCollision {
  static constexpr Collision info{.name = "cumulant",
                                  .description = "the cumulant collision",
                                  .citation = "M. Geier et al., Comput. Math. Appl. 70, 507 (2015)",
                                  .velocities_in_3d = 27,
                                  .damps_unresolved = true};

  static CumulantCollision create(const CollisionSetup& /*setup*/) { return {}; }

  template <int Size, class T>
  ROIL_INLINE static void collide(T (&f)[Size], Moments<T> m, const CellParameters<T>& cell) {
    constexpr int dimensions = Stencil{Size}.dimensions();
    relax_central_moments<dimensions>(m, cell);
    set_central_moments(f, m);
    unrolled<dimensions>([&](auto axis) ROIL_INLINED {
      unrolled<Size>([&](auto i) ROIL_INLINED {
        invert_moments<decltype(axis)::value, decltype(i)::value>(f, m[moment::x + axis]);
      });
    });
    unrolled<Size>([&](auto i) ROIL_INLINED {
      constexpr Real weight =
          Stencil{Size}.weight<Real>(Stencil{Size}.velocity(decltype(i)::value));
      f[i] += weight * m[moment::density];
    });
  }

 private:
  /// Stores the central moment of orders a, b and c in x, y and z, less its value at rest, in k[a +
  /// 3 b + 9 c]. The higher orders follow from the second by Isserlis' theorem.
  template <int Size, class T>
  ROIL_INLINE static void set_central_moments(T (&k)[Size], const Moments<T>& m) {
    constexpr auto third = Real(1) / 3;
    const auto at = [](int a, int b, int c) { return a + 3 * b + 9 * c; };
    const auto fourth_order = [](T a, T b, T mixed) ROIL_INLINED {
      return (a + b) * third + a * b + 2 * mixed * mixed;
    };
    const T xx = m[moment::xx], yy = m[moment::yy], xy = m[moment::xy];
    unrolled<Size>([&](auto i) ROIL_INLINED { k[i] = negative_zero<T>(); });
    k[at(2, 0, 0)] = xx, k[at(0, 2, 0)] = yy, k[at(1, 1, 0)] = xy;
    k[at(2, 2, 0)] = fourth_order(xx, yy, xy);
    if constexpr (Size == 27) {
      const T zz = m[moment::zz], xz = m[moment::xz], yz = m[moment::yz];
      k[at(0, 0, 2)] = zz, k[at(1, 0, 1)] = xz, k[at(0, 1, 1)] = yz;
      k[at(2, 0, 2)] = fourth_order(xx, zz, xz);
      k[at(0, 2, 2)] = fourth_order(yy, zz, yz);
      k[at(2, 1, 1)] = (third + xx) * yz + 2 * xy * xz;
      k[at(1, 2, 1)] = (third + yy) * xz + 2 * xy * yz;
      k[at(1, 1, 2)] = (third + zz) * xy + 2 * xz * yz;
      k[at(2, 2, 2)] = k[at(2, 2, 0)] * (third + zz) + zz * (third * third) +
                       2 * ((third + xx) * yz * yz + (third + yy) * xz * xz) + 8 * xy * xz * yz;
    }
  }

  /// The value at rest of entry `first`, which is of order zero along `axis`. Along the earlier
  /// axes, the entries are populations already.
  static constexpr double rest_moment(int axis, int first, int size) {
    double product = 1;
    for (int other = 0, stride = 1; stride < size; ++other, stride *= 3) {
      const int order = first / stride % 3;
      if (other < axis) product *= order == 1 ? 2.0 / 3 : 1.0 / 6;
      if (other > axis) product *= order == 0 ? 1 : order == 1 ? 0 : 1.0 / 3;
    }
    return product;
  }

  /// Turns the three central moments along `Axis` that start at `First` into populations. It does
  /// nothing unless entry `First` is of order zero along that axis.
  template <int Axis, int First, int Size, class T>
  ROIL_INLINE static void invert_moments(T (&f)[Size], T u) {
    constexpr int stride = Axis == 0 ? 1 : Axis == 1 ? 3 : 9;
    if constexpr (First / stride % 3 == 0) {
      constexpr auto rest = Real(rest_moment(Axis, First, Size));
      T &zeroth = f[First], &first = f[First + stride], &second = f[First + 2 * stride];
      const T raw_first = first + u * (zeroth + rest);
      const T raw_second = second + u * (first + raw_first);
      first = zeroth - raw_second;
      zeroth = (raw_second - raw_first) / 2;
      second = (raw_second + raw_first) / 2;
    }
  }
};

}  // namespace roil::lbm
