// Stillinger and Weber's potential (Phys. Rev. B 31, 5262). With the cutoff c = a sigma,
//   each pair adds   A epsilon (B (sigma / r)^p - (sigma / r)^q) exp(sigma / (r - c)),
//   each angle adds  lambda epsilon (cos theta - cos theta0)^2 g(r_ij) g(r_ik),
// where g(r) = exp(gamma sigma / (r - c)).

#include "roil/md/forces/manybody/three_body.hpp"
#include "roil/md/state/cubic.hpp"

namespace roil::md {
namespace {

template <class Real>
struct alignas(16) StillingerWeberEntry {
  using Function = ValueAndSlope<Real>;

  Real cutoff, sigma, gamma, lambda_epsilon, cos_theta0, a_epsilon, big_b, p, q;

  /// exp(range / (r - cutoff)), and the slope of its logarithm.
  ROIL_INLINE Function cutoff_function(Real range, Real r) const {
    const Real inverse = reciprocal(r - cutoff);
    return {std::exp(range * inverse), -range * inverse * inverse};
  }

  template <class Entries>
  ROIL_INLINE static void evaluate(Neighborhood<Real>& neighbors, Entries entry_for) {
    neighbors.for_each_bond(0, [&](int index, const BondVector<Real>& ij) {
      const StillingerWeberEntry& pair = entry_for(ij.type, ij.type);
      if (ij.length >= pair.cutoff) return;

      // Each of a pair's two atoms takes half.
      const Function pair_cutoff = pair.cutoff_function(pair.sigma, ij.length);
      const Real logarithm = std::log(pair.sigma * ij.inverse_length),
                 scale = pair.a_epsilon / 2 * pair_cutoff.value;
      const Real repulsion = scale * pair.big_b * std::exp(pair.p * logarithm);
      const Real attraction = scale * std::exp(pair.q * logarithm);
      neighbors.sums.manybody += repulsion - attraction;
      Vec3<Real> force =
          ij.direction * ((pair.p * repulsion - pair.q * attraction) * ij.inverse_length -
                          (repulsion - attraction) * pair_cutoff.slope);

      const Function g_ij = pair.cutoff_function(pair.gamma * pair.sigma, ij.length);
      neighbors.for_each_bond(index + 1, [&](int, const BondVector<Real>& ik) {
        const StillingerWeberEntry& pair_ik = entry_for(ik.type, ik.type);
        if (ik.length >= pair_ik.cutoff) return;
        const StillingerWeberEntry& triple = entry_for(ij.type, ik.type);
        const Function g_ik = pair_ik.cutoff_function(pair_ik.gamma * pair_ik.sigma, ik.length);
        const Real cosine = dot(ij.direction, ik.direction), deviation = cosine - triple.cos_theta0;
        const Real by_cosine = 2 * triple.lambda_epsilon * g_ij.value * g_ik.value * deviation,
                   energy = by_cosine * deviation / 2;
        neighbors.sums.manybody += energy;
        force -= ij.direction * (energy * g_ij.slope) + ij.cosine_gradient(ik, cosine) * by_cosine;
        neighbors.add_force(
            ik, ik.direction * (-energy * g_ik.slope) - ik.cosine_gradient(ij, cosine) * by_cosine);
      });
      neighbors.add_force(ij, force);
    });
  }
};

}  // namespace

template <class Real>
std::unique_ptr<Force> make_manybody(const StillingerWeber& model,
                                     const ManybodySetup<Real>& setup) {
  const int types = setup.types;
  std::vector<StillingerWeberEntry<Real>> entries;
  for (int index = 0; index < types * types * types; ++index) {
    // An angle's two entries are averaged, so that the order of the atoms can't matter.
    const int j = index / types % types, k = index % types;
    const auto &e = model.entries[index], &mirror = model.entries[index + (k - j) * (types - 1)];
    entries.push_back({Real(e.a * e.sigma), Real(e.sigma), Real(e.gamma),
                       Real((e.lambda * e.epsilon + mirror.lambda * mirror.epsilon) / 2),
                       Real((e.cos_theta0 + mirror.cos_theta0) / 2), Real(e.big_a * e.epsilon),
                       Real(e.big_b), Real(e.p), Real(e.q)});
  }
  return std::make_unique<ThreeBodyForce<Real, StillingerWeberEntry<Real>>>(entries, setup);
}

template std::unique_ptr<Force> make_manybody(const StillingerWeber&, const ManybodySetup<float>&);
template std::unique_ptr<Force> make_manybody(const StillingerWeber&, const ManybodySetup<double>&);

}  // namespace roil::md
