#pragma once

#include "roil/flow/lbm/lattice/moments.hpp"

namespace roil::lbm {

/// Adds or subtracts `value`, or does nothing.
template <int Sign, class T>
ROIL_INLINE void add_signed(T& sum, T value) {
  if constexpr (Sign > 0) sum += value;
  if constexpr (Sign < 0) sum -= value;
}

/// What a collision depends on besides the populations.
template <class T>
struct Surroundings {
  T relaxation_time;
  T force[3];
  /// 18 sqrt(2) times the square of Smagorinsky's constant.
  RealOf<T> subgrid;
  /// Of the odd moments under TRT. At zero, they relax like the even ones.
  RealOf<T> odd_rate;
};

/// Replaces the flux with the traceless part of its distance from equilibrium, and gives the rate
/// at which that relaxes. The subgrid viscosity depends on the strain, which that part tells.
template <int Dimensions, class T>
ROIL_INLINE T isolate_stress(Moments<T>& m, const Surroundings<T>& around) {
  using Real = RealOf<T>;
  T trace = nothing<T>(), squares = nothing<T>();
  unrolled<6>([&](auto index) ROIL_INLINED {
    constexpr int k = moment::xx + decltype(index)::value;
    if constexpr (moment::exists(k, Dimensions)) {
      m[k] -= m[moment::x + moment::first_axis(k)] * m[moment::x + moment::second_axis(k)];
      if constexpr (k < moment::xy) trace += m[k];
    }
  });
  unrolled<Dimensions>(
      [&](auto axis) ROIL_INLINED { m[moment::xx + axis] -= trace * (Real(1) / Dimensions); });

  const T time = around.relaxation_time;
  if (around.subgrid == 0) return 1 / time;
  unrolled<6>([&](auto index) ROIL_INLINED {
    constexpr int k = moment::xx + decltype(index)::value;
    if constexpr (moment::exists(k, Dimensions))
      squares += Real(k < moment::xy ? 1 : 2) * m[k] * m[k];
  });
  return 1 / (Real(0.5) * (time + root(time * time + around.subgrid * root(squares))));
}

/// Relaxes the stress, drops its trace, which damps sound, and adds the force to the momentum. What
/// is left in place of the flux is taken about the new velocity.
template <int Dimensions, class T>
ROIL_INLINE void relax_about_velocity(Moments<T>& m, const Surroundings<T>& around) {
  const T kept = 1 - isolate_stress<Dimensions>(m, around);
  unrolled<6>([&](auto k) ROIL_INLINED { m[moment::xx + k] *= kept; });
  unrolled<Dimensions>([&](auto axis) ROIL_INLINED { m[moment::x + axis] += around.force[axis]; });
}

/// Keeps nothing but the ten moments (Latt and Chopard, Math. Comput. Simul. 72, 165).
template <int Dimensions, class T>
ROIL_INLINE void collide_regularized(Moments<T>& m, const Surroundings<T>& around) {
  relax_about_velocity<Dimensions>(m, around);
  unrolled<6>([&](auto index) ROIL_INLINED {
    constexpr int k = moment::xx + decltype(index)::value;
    m[k] += m[moment::x + moment::first_axis(k)] * m[moment::x + moment::second_axis(k)];
  });
}

/// Two relaxation times (Ginzburg et al., Commun. Comput. Phys. 3, 427), with the forcing of Guo et
/// al., Phys. Rev. E 65, 046308.
struct TwoTimes {
  template <int Size, class T>
  ROIL_INLINE static void collide(T (&f)[Size], Moments<T> m, const Surroundings<T>& around) {
    using Real = RealOf<T>;
    constexpr Lattice lattice{Size};
    constexpr int dimensions = lattice.dimensions();
    const T even_rate = isolate_stress<dimensions>(m, around);
    const T odd_rate = around.odd_rate == 0 ? even_rate : nothing<T>() + around.odd_rate;

    // With the step c, the even gain is level + (c . u)(c . bend), and the odd one is c . slope.
    T level = even_rate * m[moment::density], u[3]{}, bend[3]{}, slope[3]{};
    unrolled<dimensions>([&](auto a) ROIL_INLINED {
      const T force = around.force[a];
      u[a] = m[moment::x + a] + force / 2;
      bend[a] = Real(4.5) * (even_rate * u[a] + (2 - even_rate) * force);
      slope[a] = 3 * (odd_rate * u[a] + (1 - odd_rate / 2) * force);
      level -= u[a] * bend[a] * (Real(1) / 3);
    });
    unrolled<Size / 2 + 1>([&](auto index) ROIL_INLINED {
      constexpr int i = decltype(index)::value, j = Size - 1 - i;
      constexpr Real weight = Lattice{Size}.weight<Real>(Lattice{Size}.step(i));
      const auto along = [](const T* vector) ROIL_INLINED {
        T sum = nothing<T>();
        unrolled<3>([&](auto a) ROIL_INLINED {
          add_signed<Lattice{Size}.step(i)[decltype(a)::value]>(sum, vector[a]);
        });
        return sum;
      };
      if constexpr (i == j) {
        f[i] += weight * level - even_rate * f[i];
      } else {
        const T even = weight * (level + along(u) * along(bend)) - even_rate / 2 * (f[i] + f[j]);
        const T odd = weight * along(slope) - odd_rate / 2 * (f[i] - f[j]);
        f[i] += even + odd;
        f[j] += even - odd;
      }
    });
  }
};

/// The cumulant operator with all rates but the shear's at one (Geier et al., Comput. Math. Appl.
/// 70, 507). No cumulant above the second order survives, so the central moments are a Gaussian's.
struct Cumulant {
  template <int Size, class T>
  ROIL_INLINE static void collide(T (&f)[Size], Moments<T> m, const Surroundings<T>& around) {
    constexpr int dimensions = Lattice{Size}.dimensions();
    relax_about_velocity<dimensions>(m, around);
    set_central_moments(f, m);
    unrolled<dimensions>([&](auto axis) ROIL_INLINED {
      unrolled<Size>([&](auto i) ROIL_INLINED {
        expand<decltype(axis)::value, decltype(i)::value>(f, m[moment::x + axis]);
      });
    });
    unrolled<Size>([&](auto i) ROIL_INLINED {
      constexpr auto weight =
          Lattice{Size}.weight<RealOf<T>>(Lattice{Size}.step(decltype(i)::value));
      f[i] += weight * m[moment::density];
    });
  }

 private:
  /// That of the orders a, b and c in x, y and z goes to a + 3 b + 9 c, less its value at rest.
  template <int Size, class T>
  ROIL_INLINE static void set_central_moments(T (&k)[Size], const Moments<T>& m) {
    constexpr auto third = RealOf<T>(1) / 3;
    const auto at = [](int a, int b, int c) { return a + 3 * b + 9 * c; };
    const auto both = [](T a, T b, T mixed)
                          ROIL_INLINED { return (a + b) * third + a * b + 2 * mixed * mixed; };
    const T xx = m[moment::xx], yy = m[moment::yy], xy = m[moment::xy];
    unrolled<Size>([&](auto i) ROIL_INLINED { k[i] = nothing<T>(); });
    k[at(2, 0, 0)] = xx, k[at(0, 2, 0)] = yy, k[at(1, 1, 0)] = xy;
    k[at(2, 2, 0)] = both(xx, yy, xy);
    if constexpr (Size == 27) {
      const T zz = m[moment::zz], xz = m[moment::xz], yz = m[moment::yz];
      k[at(0, 0, 2)] = zz, k[at(1, 0, 1)] = xz, k[at(0, 1, 1)] = yz;
      k[at(2, 0, 2)] = both(xx, zz, xz);
      k[at(0, 2, 2)] = both(yy, zz, yz);
      k[at(2, 1, 1)] = (third + xx) * yz + 2 * xy * xz;
      k[at(1, 2, 1)] = (third + yy) * xz + 2 * xy * yz;
      k[at(1, 1, 2)] = (third + zz) * xy + 2 * xz * yz;
      k[at(2, 2, 2)] = k[at(2, 2, 0)] * (third + zz) + zz * (third * third) +
                       2 * ((third + xx) * yz * yz + (third + yy) * xz * xz) + 8 * xy * xz * yz;
    }
  }

  /// The zeroth moment at rest of a line along `axis`. The axes before it hold populations by now.
  static constexpr double at_rest(int axis, int first, int size) {
    double product = 1;
    for (int other = 0, stride = 1; stride < size; ++other, stride *= 3) {
      const int place = first / stride % 3;
      if (other < axis) product *= place == 1 ? 2.0 / 3 : 1.0 / 6;
      if (other > axis) product *= place == 0 ? 1 : place == 1 ? 0 : 1.0 / 3;
    }
    return product;
  }

  /// Turns three central moments along an axis into populations, if a line starts at `First`.
  template <int Axis, int First, int Size, class T>
  ROIL_INLINE static void expand(T (&f)[Size], T u) {
    constexpr int stride = Axis == 0 ? 1 : Axis == 1 ? 3 : 9;
    if constexpr (First / stride % 3 == 0) {
      constexpr auto rest = RealOf<T>(at_rest(Axis, First, Size));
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
