#include "md/direct_sums.hpp"

#include <cmath>
#include <complex>
#include <numbers>
#include <set>

namespace roil::testing {
namespace {

using std::numbers::inv_sqrtpi, std::numbers::pi;

/// Both of Ewald's sums stop where their Gaussians have fallen to exp(-reach^2).
constexpr double reach = 4.2;

void add_pairs(const Sample& sample, double splitting, DirectSums& sums) {
  const Topology& topology = sample.topology;
  const auto& box = sample.frame.box;
  const std::set<AtomPair> excluded(topology.exclusions.begin(), topology.exclusions.end());
  const int count = static_cast<int>(topology.atoms.size());
  for (int i = 0; i < count; ++i) {
    for (int j = i + 1; j < count; ++j) {
      const Vec3d apart = sample.frame.positions[i] - sample.frame.positions[j];
      const Vec3d d = box ? box->minimum_image(apart) : apart;
      const double r = norm(d);
      const Atom &a = topology.atoms[i], &b = topology.atoms[j];
      const bool interact = !excluded.contains({i, j});

      const double charges = topology.coulomb_constant * a.charge * b.charge;
      const double energy = charges * (std::erfc(splitting * r) - (interact ? 0 : 1)) / r;
      double virial =
          energy + charges * 2 * splitting * inv_sqrtpi * std::exp(-std::pow(splitting * r, 2));
      sums.coulomb += energy;
      if (interact && (!box || r < sample.forces.cutoff)) {
        const LennardJones pair = topology.lennard_jones[a.type * topology.type_count + b.type];
        const double sixth = 1 / (r * r * r * r * r * r);
        sums.lj += (pair.c12 * sixth - pair.c6) * sixth;
        virial += (12 * pair.c12 * sixth - 6 * pair.c6) * sixth;
      }
      sums.forces[i] += d * (virial / (r * r));
      sums.forces[j] -= d * (virial / (r * r));
    }
  }
}

/// Adds a wave and its mirror image.
void add_wave(const Sample& sample, double splitting, Vec3d k, DirectSums& sums) {
  const auto& atoms = sample.topology.atoms;
  std::vector<std::complex<double>> waves(atoms.size());
  std::complex<double> total;
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    total += waves[i] = atoms[i].charge * std::polar(1.0, dot(k, sample.frame.positions[i]));
  }
  const double weight = 4 * pi * sample.topology.coulomb_constant / sample.frame.box->volume() *
                        std::exp(-norm_squared(k) / (4 * splitting * splitting)) / norm_squared(k);
  sums.coulomb += weight * std::norm(total);
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    sums.forces[i] += k * (2 * weight * std::imag(waves[i] * std::conj(total)));
  }
}

void add_waves(const Sample& sample, double splitting, DirectSums& sums) {
  const Box& box = *sample.frame.box;
  const double longest = 2 * reach * splitting;
  const auto most = [&](Vec3d edge) { return static_cast<int>(longest * norm(edge) / (2 * pi)); };
  for (int x = 0; x <= most(box.a); ++x) {
    for (int y = x == 0 ? 0 : -most(box.b); y <= most(box.b); ++y) {
      for (int z = x == 0 && y == 0 ? 1 : -most(box.c); z <= most(box.c); ++z) {
        const Vec3d k =
            (cross(box.b, box.c) * x + cross(box.c, box.a) * y + cross(box.a, box.b) * z) *
            (2 * pi / box.volume());
        if (norm(k) < longest) add_wave(sample, splitting, k, sums);
      }
    }
  }
  double net = 0, squares = 0;
  for (const Atom& atom : sample.topology.atoms) {
    net += atom.charge;
    squares += atom.charge * atom.charge;
  }
  sums.coulomb -= sample.topology.coulomb_constant *
                  (splitting * inv_sqrtpi * squares +
                   pi * net * net / (2 * box.volume() * splitting * splitting));
}

}  // namespace

DirectSums direct_sums(const Sample& sample) {
  DirectSums sums{.forces = std::vector<Vec3d>(sample.topology.atoms.size())};
  const double splitting = sample.frame.box ? 2 * reach / sample.frame.box->least_height() : 0;
  add_pairs(sample, splitting, sums);
  if (sample.frame.box) add_waves(sample, splitting, sums);
  return sums;
}

}  // namespace roil::testing
