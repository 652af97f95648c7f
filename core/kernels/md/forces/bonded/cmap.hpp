#pragma once

// CMAP corrections, interpolated by a periodic bicubic spline.

#include <numbers>
#include <vector>

#include "roil/md/forces/bonded/bonded_context.hpp"
#include "roil/md/forces/bonded/dihedral.hpp"
#include "roil/md/state/terms.hpp"
#include "roil/model/molecules/bonded/cmap_torsion.hpp"

namespace roil::md {

/// The patches of the spline through a grid, in the order of the grid's points.
std::vector<BicubicPatch<double>> cmap_patches(const CmapGrid& grid);

/// A CmapTorsion as the kernel holds it.
template <class Real>
struct CmapTerm {
  using Source = CmapTorsion;
  static constexpr int arity = 5;
  int atoms[arity];
  int first_patch;  ///< Index into `BondedContext::cmap_patches`.
  int size;         ///< The grid's points along each angle.

  ROIL_INLINE void evaluate(const Vec3<Real>* r, Vec3<Real>* f, double* energy,
                            const BondedContext<Real>& context) const {
    constexpr Real pi = std::numbers::pi_v<Real>;
    const Dihedral<Real> phi(r), psi(r + 1);
    const Real per_radian = Real(size) / (2 * pi);
    const Knot<Real> row(phi.angle() + pi, per_radian, size),
        column(psi.angle() + pi, per_radian, size);
    const BicubicPatch<Real>& patch =
        context.cmap_patches[first_patch + row.interval * size + column.interval];
    // At this psi, the energy and its derivative by psi are both cubics in phi.
    Cubic<Real> value{}, psi_slope{};
    ROIL_UNROLL
    for (int k = 0; k < 4; ++k) {
      const ValueAndSlope<Real> coefficient = patch.by_power[k](column.fraction);
      value.c[k] = coefficient.value, psi_slope.c[k] = coefficient.slope;
    }
    const ValueAndSlope<Real> found = value(row.fraction);
    energy[term::cmap] += found.value;
    phi.add_forces(-found.slope * per_radian, f);
    psi.add_forces(-psi_slope(row.fraction).value * per_radian, f + 1);
  }
};

}  // namespace roil::md
