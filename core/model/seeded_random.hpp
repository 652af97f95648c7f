#pragma once

// Random numbers on the host, for building systems and other set-up work.

#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>

#include "roil/model/vec3.hpp"

namespace roil {

/// The same seed gives the same numbers with every compiler. The C++ standard fixes its generators
/// but not its distributions, so the distributions are written out here.
class SeededRandom {
 public:
  explicit SeededRandom(std::uint64_t seed) : generator_(seed) {}

  /// An integer in [0, limit).
  std::uint64_t below(std::uint64_t limit) { return generator_() % limit; }
  /// A real number in [0, 1).
  double uniform() { return static_cast<double>(generator_() >> 11) * 0x1p-53; }

  /// A unit vector, uniform on the spherical cap whose cosine with the unit vector `axis` is at
  /// least `min_cosine`.
  Vec3d direction(Vec3d axis, double min_cosine) {
    const double cosine = min_cosine + (1 - min_cosine) * uniform(),
                 azimuth = 2 * std::numbers::pi * uniform();
    const Vec3d normal = cross(axis, std::abs(axis.x) < 0.5 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0});
    const Vec3d across = normal * std::cos(azimuth) + cross(axis, normal) * std::sin(azimuth);
    return axis * cosine + across * (std::sqrt(1 - cosine * cosine) / norm(across));
  }

 private:
  std::mt19937_64 generator_;
};

}  // namespace roil
