#pragma once

// The ten lowest moments of the populations f, and the conversions between the two.
//
// Populations and moments are deviations from a fluid at rest. The equilibrium is the
// incompressible one (He and Luo, J. Stat. Phys. 88, 927): the density is three times the pressure,
// and the momentum equals the velocity.

#include "roil/device/loops/unrolled.hpp"
#include "roil/flow/lbm/lattice/simd.hpp"
#include "roil/flow/lbm/lattice/stencil.hpp"

namespace roil::lbm {

/// The indices of the density Σ f, the momentum Σ f c, and the momentum flux Σ f (c c - I/3).
namespace moment {
enum : int { density, x, y, z, xx, yy, zz, xy, xz, yz, count };

/// The two axes of component k of the momentum flux.
constexpr int first_axis(int k) { return k < xy ? k - xx : k == yz ? 1 : 0; }
constexpr int second_axis(int k) { return k < xy ? k - xx : k == xy ? 1 : 2; }
/// Whether a flow of so many dimensions has moment k.
constexpr bool exists(int k, int dimensions) {
  return dimensions == 3 || (k != z && k != zz && k < xz);
}
}  // namespace moment

/// Σ f, Σ f c and Σ f c² over the three values of c along one axis. Summing along x, then y, then z
/// takes half as many additions as summing each moment by itself.
template <class T>
struct AxisSums {
  T zeroth, first, second;

  ROIL_INLINE static AxisSums of(T minus, T rest, T plus) {
    const T moving = plus + minus;
    return {moving + rest, plus - minus, moving};
  }

  /// The sums over the velocities (*, Cy, Cz). `population` takes a neighbour's index, as a
  /// compile-time constant.
  template <int Size, int Cy, int Cz, class Population>
  ROIL_INLINE static AxisSums along_x(Population population) {
    constexpr int rest = neighbor_index({0, Cy, Cz});
    if constexpr (Stencil{Size}.has({1, Cy, Cz})) {
      return of(population(Constant<rest - 1>{}), population(Constant<rest>{}),
                population(Constant<rest + 1>{}));
    } else {
      return {population(Constant<rest>{}), negative_zero<T>(), negative_zero<T>()};
    }
  }
};

/// The moments of the populations that share one value of c_z.
template <class T>
struct PlaneMoments {
  T density, x, y, xx, yy, xy;

  ROIL_INLINE static PlaneMoments of(const AxisSums<T> (&lines)[3]) {
    const auto zeroth = AxisSums<T>::of(lines[0].zeroth, lines[1].zeroth, lines[2].zeroth);
    const auto first = AxisSums<T>::of(lines[0].first, lines[1].first, lines[2].first);
    return {zeroth.zeroth, first.zeroth,
            zeroth.first,  lines[0].second + lines[1].second + lines[2].second,
            zeroth.second, first.first};
  }
};

template <class T>
struct Moments {
  using Real = RealOf<T>;

  T values[moment::count];

  ROIL_INLINE T& operator[](int k) { return values[k]; }
  ROIL_INLINE const T& operator[](int k) const { return values[k]; }

  /// The moments of a two-dimensional flow.
  ROIL_INLINE static Moments of(const PlaneMoments<T>& plane) {
    const T none = negative_zero<T>(), isotropic = plane.density * (Real(1) / 3);
    return {{plane.density, plane.x, plane.y, none, plane.xx - isotropic, plane.yy - isotropic,
             none, plane.xy, none, none}};
  }

  /// Joins the planes with c_z = -1, 0 and 1.
  template <int Size>
  ROIL_INLINE static Moments of(const PlaneMoments<T>& down, const PlaneMoments<T>& level,
                                const PlaneMoments<T>& up) {
    const auto zeroth = AxisSums<T>::of(down.density, level.density, up.density);
    const auto x = AxisSums<T>::of(down.x, level.x, up.x),
               y = AxisSums<T>::of(down.y, level.y, up.y);
    const T isotropic = zeroth.zeroth * (Real(1) / 3);
    return {{zeroth.zeroth, x.zeroth, y.zeroth, zeroth.first,
             down.xx + level.xx + up.xx - isotropic, down.yy + level.yy + up.yy - isotropic,
             zeroth.second - isotropic, Size == 27 ? down.xy + level.xy + up.xy : level.xy, x.first,
             y.first}};
  }

  template <int Size>
  ROIL_INLINE static Moments of(const T (&populations)[Size]) {
    const auto layer = [&](auto c_z) ROIL_INLINED {
      AxisSums<T> lines[3];
      unrolled<3>([&](auto side) ROIL_INLINED {
        lines[side] =
            AxisSums<T>::template along_x<Size, decltype(side)::value - 1, decltype(c_z)::value>(
                [&](auto neighbor) ROIL_INLINED {
                  constexpr int direction =
                      Stencil{Size}.direction(neighbor_offset(decltype(neighbor)::value));
                  return populations[direction];
                });
      });
      return PlaneMoments<T>::of(lines);
    };
    if constexpr (Size == 9) {
      return of(layer(Constant<0>{}));
    } else {
      return of<Size>(layer(Constant<-1>{}), layer(Constant<0>{}), layer(Constant<1>{}));
    }
  }

  /// The regularised population with velocity c, times `factor`:
  ///
  ///   f = w (ρ + 3 c·j + 9/2 (c c - I/3) : Π)
  ///
  /// The terms in c_x are added last, so that for constant c the compiler shares all others between
  /// the three populations of a row.
  template <int Size>
  ROIL_INLINE T population(Vec3<int> c, Real factor = 1) const {
    constexpr int dimensions = Stencil{Size}.dimensions();
    T sum = values[moment::density];
    unrolled<dimensions>([&](auto axis)
                             ROIL_INLINED { sum -= Real(1.5) * values[moment::xx + axis]; });
    const auto add = [&](int axis, int sign, T odd) ROIL_INLINED {
      if (sign != 0) sum = sum + Real(4.5) * values[moment::xx + axis] + Real(3 * sign) * odd;
    };
    const auto with_shear = [&](T odd, int sign, int flux) ROIL_INLINED {
      return sign != 0 ? odd + Real(3 * sign) * values[flux] : odd;
    };
    const int z = dimensions == 3 ? c.z : 0;
    add(1, c.y, values[moment::y]);
    add(2, z, with_shear(values[moment::z], c.y, moment::yz));
    add(0, c.x, with_shear(with_shear(values[moment::x], c.y, moment::xy), z, moment::xz));
    return Stencil{Size}.weight<Real>(c) * factor * sum;
  }
};

}  // namespace roil::lbm
