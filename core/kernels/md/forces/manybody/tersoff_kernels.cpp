// Tersoff's bond-order potential (Phys. Rev. B 37, 6991).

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

  ROIL_INLINE Function fade(Real r) const {
    if (r <= cutoff - 2 * width) return {1, 0};
    const Real rate = std::numbers::pi_v<Real> / (2 * width), phase = rate * (r - cutoff + width);
    return {(1 - std::sin(phase)) / 2, -rate * std::cos(phase) / 2};
  }

  /// In this form, the large c and d of many elements cancel no digits.
  ROIL_INLINE Function angular(Real cosine) const {
    const Real u = cosine - cos_theta0, inverse = reciprocal(d_squared + u * u);
    const Real height = gamma * c_over_d_squared * inverse;
    return {gamma + height * u * u, 2 * height * u * d_squared * inverse};
  }

  /// Of how much longer the bond is than the third atom's arm.
  ROIL_INLINE Function rivalry(Real longer) const {
    const Real x = lambda3 * longer, factor = m == 3 ? x * x : 1;
    const Real value = std::exp(lesser<Real>(factor * x, 69));
    return {value, value * m * factor * lambda3};
  }

  /// (1 + (beta zeta)^n)^(-1 / 2n), by way of logarithms, which can't overflow.
  ROIL_INLINE Function order(Real zeta) const {
    if (!(beta * zeta > 0)) return {1, 0};
    const Real power = n * std::log(beta * zeta), small = std::exp(-std::abs(power));
    const Real value = std::exp(-(greater<Real>(power, 0) + std::log1p(small)) / (2 * n));
    return {value, -value * (power > 0 ? 1 : small) / (2 * zeta * (1 + small))};
  }

  template <class Entries>
  ROIL_INLINE static void evaluate(Neighborhood<Real>& around, Entries entry_for) {
    around.each(0, [&](int place, const Arm<Real>& bond) {
      const TersoffEntry& pair = entry_for(bond.type, bond.type);
      if (bond.length >= pair.cutoff) return;
      const auto each_rival = [&](auto visit) {
        around.each(0, [&](int other, const Arm<Real>& arm) {
          const TersoffEntry& triple = entry_for(bond.type, arm.type);
          if (other == place || arm.length >= triple.cutoff) return;
          const Real cosine = dot(bond.direction, arm.direction);
          visit(arm, cosine, triple.fade(arm.length), triple.angular(cosine),
                triple.rivalry(bond.length - arm.length));
        });
      };

      Real zeta = 0;
      each_rival([&](const Arm<Real>&, Real, Function f, Function g, Function e) {
        zeta += f.value * g.value * e.value;
      });
      // Each of a bond's two atoms takes half.
      const Function reach = pair.fade(bond.length), order = pair.order(zeta);
      const Real repulsion = pair.a / 2 * std::exp(-pair.lambda1 * bond.length);
      const Real attraction = pair.b / 2 * std::exp(-pair.lambda2 * bond.length);
      const Real energy = repulsion - order.value * attraction;
      around.sums.manybody += reach.value * energy;

      Vec3<Real> force =
          bond.direction *
          (reach.value * (pair.lambda1 * repulsion - pair.lambda2 * order.value * attraction) -
           reach.slope * energy);
      const Real per_zeta = reach.value * attraction * order.slope;
      each_rival([&](const Arm<Real>& arm, Real cosine, Function f, Function g, Function e) {
        const Real by_cosine = per_zeta * f.value * g.slope * e.value;
        const Real by_bond = per_zeta * f.value * g.value * e.slope;
        const Real by_arm = per_zeta * f.slope * g.value * e.value - by_bond;
        force += bond.direction * by_bond + bond.turn_towards(arm, cosine) * by_cosine;
        around.push(arm, arm.direction * by_arm + arm.turn_towards(bond, cosine) * by_cosine);
      });
      around.push(bond, force);
    });
  }
};

}  // namespace

template <class Real>
std::unique_ptr<ManybodyForce<Real>> make_manybody(Stream& stream, const Tersoff& model, int types,
                                                   int /*slots*/) {
  std::vector<TersoffEntry<Real>> entries;
  for (const Tersoff::Entry& e : model.entries) {
    entries.push_back({Real(e.r + e.width), Real(e.width), Real(e.gamma), Real(e.cos_theta0),
                       Real(e.c == 0 ? 0 : square(e.c / e.d)), Real(square(e.d)), Real(e.lambda3),
                       Real(e.m), Real(e.n), Real(e.beta), Real(e.lambda2), Real(e.b),
                       Real(e.lambda1), Real(e.a)});
  }
  return std::make_unique<ThreeBodyForce<Real, TersoffEntry<Real>>>(stream, entries, types);
}

template std::unique_ptr<ManybodyForce<float>> make_manybody(Stream&, const Tersoff&, int, int);
template std::unique_ptr<ManybodyForce<double>> make_manybody(Stream&, const Tersoff&, int, int);

}  // namespace roil::md
