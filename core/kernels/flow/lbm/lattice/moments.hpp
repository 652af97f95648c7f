#pragma once

// Populations and moments are deviations from a fluid at rest. The equilibrium is the
// incompressible one (He and Luo, J. Stat. Phys. 88, 927): density stands for pressure, and
// momentum is velocity.

#include "roil/flow/lbm/lattice/simd.hpp"
#include "roil/flow/lbm/lattice/stencil.hpp"

namespace roil::lbm {

/// Density, momentum, and the momentum flux less its isotropic part from the density.
namespace moment {
enum : int { density, x, y, z, xx, yy, zz, xy, xz, yz, count };

/// The axes of a component of the flux.
constexpr int first_axis(int k) { return k < xy ? k - xx : k == yz ? 1 : 0; }
constexpr int second_axis(int k) { return k < xy ? k - xx : k == xy ? 1 : 2; }
constexpr bool exists(int k, int dimensions) {
  return dimensions == 3 || (k != z && k != zz && k < xz);
}
}  // namespace moment

/// The sums of three values along an axis: plain, times the step, and times its square. Moments are
/// summed along x, then y, then z, which takes half as many additions as one by one.
template <class T>
struct Line {
  T plain, first, second;

  ROIL_INLINE static Line of(T back, T still, T forth) {
    const T moving = forth + back;
    return {moving + still, forth - back, moving};
  }

  /// Of the populations along x with these other steps. `population` gets a step's number, as a
  /// constant.
  template <int Size, int StepY, int StepZ, class Population>
  ROIL_INLINE static Line along_x(Population population) {
    constexpr int still = number_of({0, StepY, StepZ});
    if constexpr (Lattice{Size}.has({1, StepY, StepZ})) {
      return of(population(Constant<still - 1>{}), population(Constant<still>{}),
                population(Constant<still + 1>{}));
    } else {
      return {population(Constant<still>{}), nothing<T>(), nothing<T>()};
    }
  }
};

/// The moments of the populations that have one step along z.
template <class T>
struct Layer {
  T density, x, y, xx, yy, xy;

  ROIL_INLINE static Layer of(const Line<T> (&lines)[3]) {
    const auto plain = Line<T>::of(lines[0].plain, lines[1].plain, lines[2].plain);
    const auto first = Line<T>::of(lines[0].first, lines[1].first, lines[2].first);
    return {plain.plain,  first.plain,
            plain.first,  lines[0].second + lines[1].second + lines[2].second,
            plain.second, first.first};
  }
};

template <class T>
struct Moments {
  using Real = RealOf<T>;

  T values[moment::count];

  ROIL_INLINE T& operator[](int k) { return values[k]; }
  ROIL_INLINE const T& operator[](int k) const { return values[k]; }

  ROIL_INLINE static Moments of(const Layer<T>& flat) {
    const T none = nothing<T>(), isotropic = flat.density * (Real(1) / 3);
    return {{flat.density, flat.x, flat.y, none, flat.xx - isotropic, flat.yy - isotropic, none,
             flat.xy, none, none}};
  }

  template <int Size>
  ROIL_INLINE static Moments of(const Layer<T>& down, const Layer<T>& level, const Layer<T>& up) {
    const auto plain = Line<T>::of(down.density, level.density, up.density);
    const auto x = Line<T>::of(down.x, level.x, up.x), y = Line<T>::of(down.y, level.y, up.y);
    const T isotropic = plain.plain * (Real(1) / 3);
    return {{plain.plain, x.plain, y.plain, plain.first, down.xx + level.xx + up.xx - isotropic,
             down.yy + level.yy + up.yy - isotropic, plain.second - isotropic,
             Size == 27 ? down.xy + level.xy + up.xy : level.xy, x.first, y.first}};
  }

  template <int Size>
  ROIL_INLINE static Moments of(const T (&populations)[Size]) {
    const auto layer = [&](auto step_z) ROIL_INLINED {
      Line<T> lines[3];
      unrolled<3>([&](auto side) ROIL_INLINED {
        lines[side] =
            Line<T>::template along_x<Size, decltype(side)::value - 1, decltype(step_z)::value>(
                [&](auto number) ROIL_INLINED {
                  constexpr int direction =
                      Lattice{Size}.direction(step_of(decltype(number)::value));
                  return populations[direction];
                });
      });
      return Layer<T>::of(lines);
    };
    if constexpr (Size == 9) {
      return of(layer(Constant<0>{}));
    } else {
      return of<Size>(layer(Constant<-1>{}), layer(Constant<0>{}), layer(Constant<1>{}));
    }
  }

  /// The population that has these moments and no higher ones, times `factor`. The axes are taken
  /// in an order in which a row's populations share most of their terms, if their steps are
  /// constant.
  template <int Size>
  ROIL_INLINE T population(Vec3<int> step, Real factor = 1) const {
    constexpr int dimensions = Lattice{Size}.dimensions();
    T sum = values[moment::density];
    unrolled<dimensions>([&](auto axis)
                             ROIL_INLINED { sum -= Real(1.5) * values[moment::xx + axis]; });
    const auto add = [&](int axis, int sign, T odd) ROIL_INLINED {
      if (sign != 0) sum = sum + Real(4.5) * values[moment::xx + axis] + Real(3 * sign) * odd;
    };
    const auto tilted = [&](T odd, int sign, int flux) ROIL_INLINED {
      return sign != 0 ? odd + Real(3 * sign) * values[flux] : odd;
    };
    const int z = dimensions == 3 ? step.z : 0;
    add(1, step.y, values[moment::y]);
    add(2, z, tilted(values[moment::z], step.y, moment::yz));
    add(0, step.x, tilted(tilted(values[moment::x], step.y, moment::xy), z, moment::xz));
    return Lattice{Size}.weight<Real>(step) * factor * sum;
  }
};

}  // namespace roil::lbm
