#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>

#include "roil/model/vec3.hpp"

namespace roil {

/// Random numbers for building systems. The standard fixes its generators but not its
/// distributions, so these are spelled out to be the same with every compiler.
class Seeded {
 public:
  explicit Seeded(std::uint64_t seed) : bits_(seed) {}

  std::uint64_t below(std::uint64_t limit) { return bits_() % limit; }
  double uniform() { return static_cast<double>(bits_() >> 11) * 0x1p-53; }

  /// A unit vector, uniform among those whose cosine with the unit vector `axis` is `least` or
  /// more.
  Vec3d direction(Vec3d axis, double least) {
    const double along = least + (1 - least) * uniform(), turn = 2 * std::numbers::pi * uniform();
    const Vec3d normal = cross(axis, std::abs(axis.x) < 0.5 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0});
    const Vec3d across = normal * std::cos(turn) + cross(axis, normal) * std::sin(turn);
    return axis * along + across * (std::sqrt(1 - along * along) / norm(across));
  }

 private:
  std::mt19937_64 bits_;
};

}  // namespace roil
