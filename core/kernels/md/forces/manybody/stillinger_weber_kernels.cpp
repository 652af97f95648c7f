// Stillinger and Weber's potential (Phys. Rev. B 31, 5262).

#include "roil/md/forces/manybody/three_body.hpp"
#include "roil/md/state/cubic.hpp"

namespace roil::md {
namespace {

template <class Real>
struct alignas(16) SwEntry {
  using Function = ValueAndSlope<Real>;

  Real cutoff, sigma, gamma, stiffness, cos_theta0, depth, big_b, p, q;

  /// exp(range / (r - cutoff)), and the slope of its logarithm.
  ROIL_INLINE Function fade(Real range, Real r) const {
    const Real inverse = reciprocal(r - cutoff);
    return {std::exp(range * inverse), -range * inverse * inverse};
  }

  template <class Entries>
  ROIL_INLINE static void evaluate(Neighborhood<Real>& around, Entries entry_for) {
    around.each(0, [&](int place, const Arm<Real>& one) {
      const SwEntry& pair = entry_for(one.type, one.type);
      if (one.length >= pair.cutoff) return;

      // Each of a pair's two atoms takes half.
      const Function reach = pair.fade(pair.sigma, one.length);
      const Real logarithm = std::log(pair.sigma * one.inverse_length),
                 scale = pair.depth / 2 * reach.value;
      const Real repulsion = scale * pair.big_b * std::exp(pair.p * logarithm);
      const Real attraction = scale * std::exp(pair.q * logarithm);
      around.sums.manybody += repulsion - attraction;
      Vec3<Real> force =
          one.direction * ((pair.p * repulsion - pair.q * attraction) * one.inverse_length -
                           (repulsion - attraction) * reach.slope);

      const Function first = pair.fade(pair.gamma * pair.sigma, one.length);
      around.each(place + 1, [&](int, const Arm<Real>& other) {
        const SwEntry& side = entry_for(other.type, other.type);
        if (other.length >= side.cutoff) return;
        const SwEntry& triple = entry_for(one.type, other.type);
        const Function second = side.fade(side.gamma * side.sigma, other.length);
        const Real cosine = dot(one.direction, other.direction), off = cosine - triple.cos_theta0;
        const Real torque = 2 * triple.stiffness * first.value * second.value * off,
                   energy = torque * off / 2;
        around.sums.manybody += energy;
        force -= one.direction * (energy * first.slope) + one.turn_towards(other, cosine) * torque;
        around.push(other, other.direction * (-energy * second.slope) -
                               other.turn_towards(one, cosine) * torque);
      });
      around.push(one, force);
    });
  }
};

}  // namespace

template <class Real>
std::unique_ptr<ManybodyForce<Real>> make_manybody(Stream& stream, const StillingerWeber& model,
                                                   int types, int /*slots*/) {
  std::vector<SwEntry<Real>> entries;
  for (int index = 0; index < types * types * types; ++index) {
    // An angle's two entries are averaged, so that the order of the atoms can't matter.
    const int j = index / types % types, k = index % types;
    const auto &e = model.entries[index], &mirror = model.entries[index + (k - j) * (types - 1)];
    entries.push_back({Real(e.a * e.sigma), Real(e.sigma), Real(e.gamma),
                       Real((e.lambda * e.epsilon + mirror.lambda * mirror.epsilon) / 2),
                       Real((e.cos_theta0 + mirror.cos_theta0) / 2), Real(e.big_a * e.epsilon),
                       Real(e.big_b), Real(e.p), Real(e.q)});
  }
  return std::make_unique<ThreeBodyForce<Real, SwEntry<Real>>>(stream, entries, types);
}

template std::unique_ptr<ManybodyForce<float>> make_manybody(Stream&, const StillingerWeber&, int,
                                                             int);
template std::unique_ptr<ManybodyForce<double>> make_manybody(Stream&, const StillingerWeber&, int,
                                                              int);

}  // namespace roil::md
