#pragma once

#include <algorithm>
#include <numbers>

#include "roil/flow/lbm/collisions/collision.hpp"
#include "roil/flow/lbm/collisions/stress.hpp"

namespace roil::lbm {

/// Two relaxation times: the even part of each pair of opposite populations relaxes at the shear
/// rate ω⁺, and the odd part at ω⁻. The force enters as in Guo et al., Phys. Rev. E 65, 046308.
template <class Real>
struct TrtCollision {
  static constexpr Collision info{
      .name = "trt",
      .description = "two relaxation times",
      .citation =
          "I. Ginzburg, F. Verhaeghe and D. d'Humières, Commun. Comput. Phys. 3, 427 (2008)",
      .max_relaxation_time = 3};

  /// ω⁻. Zero stands for ω⁺, which varies from cell to cell under a subgrid model.
  Real fixed_odd_rate;

  /// The magic parameter Λ = (τ⁺ - 1/2)(τ⁻ - 1/2) is 3/16, which puts a straight bounce-back wall
  /// exactly halfway. That is unstable at low viscosity, so below τ⁺ = 0.542, τ⁻ falls towards τ⁺.
  ///
  /// With both times near 1/2 the higher moments are undamped, and grow at open faces. Where a
  /// short time step is the cause, τ⁻ therefore keeps the value that it would have at Mach 0.1, up
  /// to 1.
  static TrtCollision create(const CollisionSetup& setup) {
    const double excess = setup.relaxation_time - 0.5;
    const double mach = setup.reference_speed * std::numbers::sqrt3;
    const double usual = mach > 0 && mach < 0.1 ? excess * 0.1 / mach : excess;
    const double falling =
        std::max({excess, 2500 * excess * excess, std::min(2500 * usual * usual, 0.5)});
    return {Real(1 / (0.5 + std::min(3.0 / 16 / excess, falling)))};
  }

  template <int Size, class T>
  ROIL_INLINE void collide(T (&f)[Size], Moments<T> m, const CellParameters<T>& cell) const {
    constexpr int dimensions = Stencil{Size}.dimensions();
    const T even_rate = isolate_stress<dimensions>(m, cell);
    const T odd_rate = fixed_odd_rate == 0 ? even_rate : negative_zero<T>() + fixed_odd_rate;

    // Equilibrium and force together add w (constant + (c·u)(c·quadratic)) to the even part of a
    // population, and w c·linear to its odd part.
    T constant = even_rate * m[moment::density], u[3]{}, quadratic[3]{}, linear[3]{};
    unrolled<dimensions>([&](auto a) ROIL_INLINED {
      const T force = cell.force[a];
      u[a] = m[moment::x + a] + force / 2;
      quadratic[a] = Real(4.5) * (even_rate * u[a] + (2 - even_rate) * force);
      linear[a] = 3 * (odd_rate * u[a] + (1 - odd_rate / 2) * force);
      constant -= u[a] * quadratic[a] * (Real(1) / 3);
    });
    unrolled<Size / 2 + 1>([&](auto index) ROIL_INLINED {
      constexpr int i = decltype(index)::value, j = Size - 1 - i;
      constexpr Real weight = Stencil{Size}.weight<Real>(Stencil{Size}.velocity(i));
      const auto dot_c = [](const T* vector) ROIL_INLINED {
        T sum = negative_zero<T>();
        unrolled<3>([&](auto a) ROIL_INLINED {
          add_signed<Stencil{Size}.velocity(i)[decltype(a)::value]>(sum, vector[a]);
        });
        return sum;
      };
      if constexpr (i == j) {
        f[i] += weight * constant - even_rate * f[i];
      } else {
        const T even =
            weight * (constant + dot_c(u) * dot_c(quadratic)) - even_rate / 2 * (f[i] + f[j]);
        const T odd = weight * dot_c(linear) - odd_rate / 2 * (f[i] - f[j]);
        f[i] += even + odd;
        f[j] += even - odd;
      }
    });
  }

 private:
  /// sum += Sign * value, with no multiplication.
  template <int Sign, class T>
  ROIL_INLINE static void add_signed(T& sum, T value) {
    if constexpr (Sign > 0) sum += value;
    if constexpr (Sign < 0) sum -= value;
  }
};

}  // namespace roil::lbm
