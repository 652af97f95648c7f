#pragma once

#include <cstdint>

#include "roil/md/state/math.hpp"
#include "roil/model/box.hpp"

namespace roil::md {

ROIL_INLINE Vec3d heights_of(const Box& box) { return {box.a.x, box.b.y, box.c.z}; }

/// The box, in the forms that kernels need. Atoms are wrapped into the rectangular brick of its
/// three heights, whatever its tilts. In vacuum it is a unit cube with no periodic axis.
template <class Real>
struct Cell {
  Box box;
  Vec3<bool> periodic;
  bool vacuum;
  /// The largest coordinate that is precise enough for the forces between neighbours.
  double reach;
  /// The box at the pair list's last rebuild and last prune, and how much it has grown since.
  Box built_box, pruned_box;
  Vec3<Real> since_built, since_pruned;
  /// The fractional coordinate of r along an axis is dot(reciprocal[axis], r).
  Vec3<Real> reciprocal[3];

  ROIL_HD void set(const Box& value) {
    box = value;
    since_built = growth_since(built_box);
    since_pruned = growth_since(pruned_box);
    const double inverse_volume = 1 / box.volume();
    reciprocal[0] = (cross(box.b, box.c) * inverse_volume).template as<Real>();
    reciprocal[1] = (cross(box.c, box.a) * inverse_volume).template as<Real>();
    reciprocal[2] = (cross(box.a, box.b) * inverse_volume).template as<Real>();
  }

  /// The shortest image of `d`, provided that it is shorter than half of the least height.
  ROIL_INLINE Vec3d link(Vec3d d) const {
    if (4 * norm_squared(d) < square(box.least_height())) return d;
    if (periodic.z) d -= box.c * std::rint(d.z / box.c.z);
    if (periodic.y) d -= box.b * std::rint(d.y / box.b.y);
    if (periodic.x) d -= box.a * std::rint(d.x / box.a.x);
    return d;
  }

 private:
  ROIL_HD Vec3<Real> growth_since(const Box& before) const {
    return Vec3d{box.a.x / before.a.x, box.b.y / before.b.y, box.c.z / before.c.z}.as<Real>();
  }
};

/// An atom as a list names it: its slot in the low bits, and the image that is near in the rest.
struct Partner {
  std::uint32_t bits;
};

/// The images of the brick that a list may reach.
template <class Real>
struct Images {
  struct alignas(4 * sizeof(Real)) Shift {
    Vec3<Real> r;
    Real unused;
  };

  /// To each side.
  Vec3<int> reach;
  int slot_bits;
  Shift* shifts;

  ROIL_INLINE int count() const {
    return (2 * reach.x + 1) * (2 * reach.y + 1) * (2 * reach.z + 1);
  }
  /// The brick itself. Opposite images lie equally far to either side of it.
  ROIL_INLINE int centre() const { return count() / 2; }

  ROIL_INLINE Partner partner(int slot, int image) const {
    return {static_cast<std::uint32_t>(image) << slot_bits | slot};
  }
  ROIL_INLINE int slot(Partner partner) const {
    return static_cast<int>(partner.bits & ((1U << slot_bits) - 1));
  }
  ROIL_INLINE int image(Partner partner) const {
    return static_cast<int>(partner.bits >> slot_bits);
  }

  ROIL_HD void set_shift(int image, const Box& box) const {
    const int row = image / (2 * reach.x + 1);
    const Vec3<int> at{image % (2 * reach.x + 1), row % (2 * reach.y + 1), row / (2 * reach.y + 1)};
    shifts[image] = {box.cartesian((at - reach).template as<double>()).template as<Real>(), 0};
  }
};

}  // namespace roil::md
