// Tersoff's bond-order potential (Phys. Rev. B 37, 6991), in the notation of LAMMPS's manual:
//   E = 1/2 sum_i sum_j f_C(r_ij) (A exp(-lambda1 r_ij) - b_ij B exp(-lambda2 r_ij)),
//   b_ij = (1 + (beta zeta_ij)^n)^(-1 / 2n),
//   zeta_ij = sum_k f_C(r_ik) g(theta_ijk) exp((lambda3 (r_ij - r_ik))^m).

#include <numbers>

#include "roil/md/forces/manybody/three_body.hpp"
#include "roil/md/state/cubic.hpp"

namespace roil::md {
namespace {

template <class Real>
struct alignas(16) TersoffEntry {
  using Function = ValueAndSlope<Real>;

  Real cutoff, width, gamma, cos_theta0;
  Real c_over_d_squared, d_squared, lambda3, m;
  Real n, beta, lambda2, b, lambda1, a;

  /// f_C: one up to R - D, and then half a period of a sine down to zero at R + D.
  ROIL_INLINE Function cutoff_function(Real r) const {
    if (r <= cutoff - 2 * width) return {1, 0};
    const Real rate = std::numbers::pi_v<Real> / (2 * width), phase = rate * (r - cutoff + width);
    return {(1 - std::sin(phase)) / 2, -rate * std::cos(phase) / 2};
  }

  /// g = gamma (1 + c^2 / d^2 - c^2 / (d^2 + u^2)), with u = cos theta - cos theta0. It is
  /// rearranged so that the large c and d of many elements cancel no digits.
  ROIL_INLINE Function angle_term(Real cosine) const {
    const Real u = cosine - cos_theta0, inverse = reciprocal(d_squared + u * u);
    const Real height = gamma * c_over_d_squared * inverse;
    return {gamma + height * u * u, 2 * height * u * d_squared * inverse};
  }

  /// exp((lambda3 (r_ij - r_ik))^m), for m of 1 or 3. The exponent is capped to fit a float.
  ROIL_INLINE Function length_term(Real length_difference) const {
    const Real x = lambda3 * length_difference, factor = m == 3 ? x * x : 1;
    const Real value = std::exp(lesser<Real>(factor * x, 69));
    return {value, value * m * factor * lambda3};
  }

  /// b_ij, by way of logarithms, which can't overflow.
  ROIL_INLINE Function bond_order(Real zeta) const {
    if (!(beta * zeta > 0)) return {1, 0};
    const Real power = n * std::log(beta * zeta), small = std::exp(-std::abs(power));
    const Real value = std::exp(-(greater<Real>(power, 0) + std::log1p(small)) / (2 * n));
    return {value, -value * (power > 0 ? 1 : small) / (2 * zeta * (1 + small))};
  }

  template <class Entries>
  ROIL_INLINE static void evaluate(Neighborhood<Real>& neighbors, Entries entry_for) {
    neighbors.for_each_bond(0, [&](int index, const BondVector<Real>& ij) {
      const TersoffEntry& pair = entry_for(ij.type, ij.type);
      if (ij.length >= pair.cutoff) return;
      const auto for_each_third_atom = [&](auto visit) {
        neighbors.for_each_bond(0, [&](int other, const BondVector<Real>& ik) {
          const TersoffEntry& triple = entry_for(ij.type, ik.type);
          if (other == index || ik.length >= triple.cutoff) return;
          const Real cosine = dot(ij.direction, ik.direction);
          visit(ik, cosine, triple.cutoff_function(ik.length), triple.angle_term(cosine),
                triple.length_term(ij.length - ik.length));
        });
      };

      Real zeta = 0;
      for_each_third_atom([&](const BondVector<Real>&, Real, Function f, Function g, Function e) {
        zeta += f.value * g.value * e.value;
      });
      // Each of a bond's two atoms takes half.
      const Function pair_cutoff = pair.cutoff_function(ij.length), order = pair.bond_order(zeta);
      const Real repulsion = pair.a / 2 * std::exp(-pair.lambda1 * ij.length);
      const Real attraction = pair.b / 2 * std::exp(-pair.lambda2 * ij.length);
      const Real energy = repulsion - order.value * attraction;
      neighbors.sums.manybody += pair_cutoff.value * energy;

      Vec3<Real> force =
          ij.direction * (pair_cutoff.value *
                              (pair.lambda1 * repulsion - pair.lambda2 * order.value * attraction) -
                          pair_cutoff.slope * energy);
      const Real per_zeta = pair_cutoff.value * attraction * order.slope;
      for_each_third_atom([&](const BondVector<Real>& ik, Real cosine, Function f, Function g,
                              Function e) {
        const Real by_cosine = per_zeta * f.value * g.slope * e.value;
        const Real by_ij = per_zeta * f.value * g.value * e.slope;
        const Real by_ik = per_zeta * f.slope * g.value * e.value - by_ij;
        force += ij.direction * by_ij + ij.cosine_gradient(ik, cosine) * by_cosine;
        neighbors.add_force(ik, ik.direction * by_ik + ik.cosine_gradient(ij, cosine) * by_cosine);
      });
      neighbors.add_force(ij, force);
    });
  }
};

}  // namespace

template <class Real>
std::unique_ptr<Force> make_manybody(const Tersoff& model, const ManybodySetup<Real>& setup) {
  std::vector<TersoffEntry<Real>> entries;
  for (const Tersoff::Entry& e : model.entries) {
    entries.push_back({Real(e.r + e.width), Real(e.width), Real(e.gamma), Real(e.cos_theta0),
                       Real(e.c == 0 ? 0 : square(e.c / e.d)), Real(square(e.d)), Real(e.lambda3),
                       Real(e.m), Real(e.n), Real(e.beta), Real(e.lambda2), Real(e.b),
                       Real(e.lambda1), Real(e.a)});
  }
  return std::make_unique<ThreeBodyForce<Real, TersoffEntry<Real>>>(entries, setup);
}

template std::unique_ptr<Force> make_manybody(const Tersoff&, const ManybodySetup<float>&);
template std::unique_ptr<Force> make_manybody(const Tersoff&, const ManybodySetup<double>&);

}  // namespace roil::md
