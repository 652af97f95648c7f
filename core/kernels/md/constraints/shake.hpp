#pragma once

#include "roil/device/loops/linear_system.hpp"
#include "roil/md/state/math.hpp"

namespace roil::md {

// A shape names the links between a group's atoms, and keeps their lengths. Its `constrain` takes
// positions `r`, relative to the first atom, and corrects `move` along the links in `r` so that the
// lengths hold at r + move. Where no such correction exists, the result is NaN.

/// A shape's parameters.
struct alignas(16) Geometry {
  double values[4];
  /// The weights of the second and third atom in the position of a site that rides with them.
  double site[2];
};

/// How much a pull along link `l` changes link `k`.
template <class Shape>
ROIL_INLINE double link_coupling(int k, int l, const double* inverse_mass) {
  const int a = Shape::from(k), b = Shape::to(k), c = Shape::from(l), d = Shape::to(l);
  const double through_a = a == c ? inverse_mass[a] : a == d ? -inverse_mass[a] : 0;
  const double through_b = b == d ? inverse_mass[b] : b == c ? -inverse_mass[b] : 0;
  return a != c && a != d ? through_b : b != c && b != d ? through_a : through_a + through_b;
}

template <class Shape>
ROIL_INLINE Vec3d across_link(int k, const Vec3d* values) {
  return values[Shape::to(k)] - values[Shape::from(k)];
}

/// Draws the two ends of each link together by `pull` times the link, and keeps the momentum.
template <class Shape>
ROIL_INLINE void pull_links(const double* pull, const Vec3d* r, const double* inverse_mass,
                            Vec3d* values) {
  ROIL_UNROLL
  for (int k = 0; k < Shape::links; ++k) {
    const Vec3d impulse = across_link<Shape>(k, r) * pull[k];
    values[Shape::from(k)] += impulse * inverse_mass[Shape::from(k)];
    values[Shape::to(k)] -= impulse * inverse_mass[Shape::to(k)];
  }
}

/// Solves SHAKE's equations for all links at once, by Newton's method.
template <class Shape>
ROIL_INLINE void shake(const double* squared_lengths, const Vec3d* r, const double* inverse_mass,
                       Vec3d* move) {
  constexpr int links = Shape::links, most_rounds = 25;
  for (int round = 0; round < most_rounds; ++round) {
    LinearSystem<links> jacobian;
    double pull[links];
    bool close = true;
    ROIL_UNROLL
    for (int k = 0; k < links; ++k) {
      const Vec3d link = across_link<Shape>(k, r) + across_link<Shape>(k, move);
      pull[k] = (norm_squared(link) - squared_lengths[k]) / 2;
      // The round that follows squares this error.
      close &= std::abs(pull[k]) < 1e-6 * squared_lengths[k];
      ROIL_UNROLL
      for (int l = 0; l < links; ++l) {
        jacobian.matrix[k][l] =
            link_coupling<Shape>(k, l, inverse_mass) * dot(link, across_link<Shape>(l, r));
      }
    }
    jacobian.factor();
    jacobian.solve(pull);
    pull_links<Shape>(pull, r, inverse_mass, move);
    if (close) return;
  }
  move[0].x = NAN;
}

/// Takes out of velocities, or accelerations, all that would change a link's length.
template <class Shape>
class Projection {
 public:
  ROIL_INLINE Projection(const Vec3d* r, const double* inverse_mass)
      : r_(r), inverse_mass_(inverse_mass) {
    if constexpr (Shape::links > 0) {
      ROIL_UNROLL
      for (int k = 0; k < Shape::links; ++k) {
        ROIL_UNROLL
        for (int l = 0; l < Shape::links; ++l) {
          system_.matrix[k][l] = link_coupling<Shape>(k, l, inverse_mass) *
                                 dot(across_link<Shape>(k, r), across_link<Shape>(l, r));
        }
      }
      system_.factor();
    }
  }

  ROIL_INLINE void operator()([[maybe_unused]] Vec3d* values) const {
    if constexpr (Shape::links > 0) {
      double pull[Shape::links];
      ROIL_UNROLL
      for (int k = 0; k < Shape::links; ++k) {
        pull[k] = dot(across_link<Shape>(k, r_), across_link<Shape>(k, values));
      }
      system_.solve(pull);
      pull_links<Shape>(pull, r_, inverse_mass_, values);
    }
  }

 private:
  const Vec3d* r_;
  const double* inverse_mass_;
  LinearSystem<(Shape::links > 0 ? Shape::links : 1)> system_{};
};

/// An atom with the hydrogens that are held to it, if any. Its geometry is the squared lengths.
template <int Size>
struct Star {
  static constexpr int size = Size, links = Size - 1;
  ROIL_HD static constexpr int from(int /*link*/) { return 0; }
  ROIL_HD static constexpr int to(int link) { return link + 1; }

  ROIL_INLINE static void constrain([[maybe_unused]] const Geometry& geometry,
                                    [[maybe_unused]] const Vec3d* r,
                                    [[maybe_unused]] const double* inverse_mass,
                                    [[maybe_unused]] Vec3d* move) {
    if constexpr (links > 0) shake<Star>(geometry.values, r, inverse_mass, move);
  }
};

}  // namespace roil::md
