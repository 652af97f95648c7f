#pragma once

// The periodic images that a pair list refers to.

#include <cstdint>

#include "roil/device/portable.hpp"
#include "roil/model/box.hpp"

namespace roil::md {

/// An entry of a pair list: the neighbour's slot in the low bits, and in the high bits the index of
/// the periodic image in which it is near.
struct Partner {
  std::uint32_t bits;
};

/// The table of shift vectors, with one for each image of the box that a list may reach.
template <class Real>
struct Images {
  struct alignas(4 * sizeof(Real)) Shift {
    Vec3<Real> r;
    Real unused;
  };

  /// The number of images on each side of the box, along each of its edges.
  Vec3<int> reach;
  int slot_bits;
  Shift* shifts;

  ROIL_INLINE int count() const {
    return (2 * reach.x + 1) * (2 * reach.y + 1) * (2 * reach.z + 1);
  }
  /// The index of the zero shift. Opposite shifts lie equally far to either side of it.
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
