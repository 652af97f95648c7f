#pragma once

// Well-tempered metadynamics adds a Gaussian hill where the system is, with the height
//   height exp(-V / (kT (bias_factor - 1))).
// The sum V is a cubic B-spline on a grid, so a step's cost doesn't grow with the hills, and the
// force is the exact slope of the energy.
//
// All threads of a Block call each function together, with the same arguments.

#include <cmath>

#include "roil/device/loops/block.hpp"
#include "roil/md/forces/bias/bias_space.hpp"

namespace roil::md {

/// The grid along one variable. Point k lies at `low + (k - 1) spacing`.
struct HillAxis {
  double low, spacing;
  /// The cells in the range, and the points: as many if it is periodic, and otherwise three more.
  int cells, points;
};

struct MetadynamicsBias {
  BiasSpace space;
  HillAxis axes[3];
  /// The spline's coefficients, with the first axis running fastest.
  double* coefficients;
  double thermal_energy, bias_factor;
  /// The Gaussian that a hill adds to the coefficients. The spline widens it by a variance of a
  /// third of the squared spacing, so it is that much narrower than the hill, and higher.
  double height;
  Vec3d inverse_sigma;

  ROIL_INLINE int size() const { return axes[0].points * axes[1].points * axes[2].points; }

  ROIL_INLINE ValueAndGradient evaluate(Vec3d point) const {
    ValueAndGradient sum{};
    const Vec3d inside = clamp(point);
    for (int corner = Block::thread(); corner < 1 << 2 * space.dimensions;
         corner += Block::size()) {
      Vec3d weight{1, 1, 1}, slope{};
      int index = 0, stride = 1;
      ROIL_UNROLL
      for (int k = 0; k < 3; ++k) {
        if (k >= space.dimensions) break;
        const HillAxis axis = axes[k];
        const double u = (inside[k] - axis.low) / axis.spacing;
        const int node = lesser(static_cast<int>(u), axis.cells - 1) + (corner >> 2 * k & 3);
        weight[k] = spline(u - (node - 1), slope[k]);
        slope[k] = inside[k] == point[k] ? slope[k] / axis.spacing : 0;
        index += node % axis.points * stride;
        stride *= axis.points;
      }
      const double c = coefficients[index];
      sum =
          sum + ValueAndGradient{c * weight.x * weight.y * weight.z,
                                 Vec3d{slope.x * weight.y * weight.z, weight.x * slope.y * weight.z,
                                       weight.x * weight.y * slope.z} *
                                     c};
    }
    return Block::sum(sum);
  }

  ROIL_INLINE void learn(BiasHistory& history, const BiasVisit& visit, bool is_due) const {
    if (!is_due) return;
    const double tempering = thermal_energy * (bias_factor - 1);
    const double added = height * std::exp(-visit.energy / tempering);
    const Vec3d centre = clamp(visit.point);
    double highest = 0;
    for (int index = Block::thread(); index < size(); index += Block::size()) {
      const double d_squared =
          norm_squared(times(space.difference(place_of(index), centre), inverse_sigma));
      // Beyond that, a Gaussian is below 1e-7.
      if (d_squared < 32) coefficients[index] += added * std::exp(-d_squared / 2);
      highest = greater(highest, coefficients[index]);
    }
    highest = Block::reduce(highest, [](double a, double b) { return greater(a, b); });

    // c(t) of Tiwary and Parrinello, J. Phys. Chem. B 119, 736 (2015).
    double unbiased = 0, biased = 0;
    for (int index = Block::thread(); index < size(); index += Block::size()) {
      const double exponent = (coefficients[index] - highest) / tempering;
      unbiased += std::exp(bias_factor * exponent);
      biased += std::exp(exponent);
    }
    unbiased = Block::sum(unbiased);
    history.offset = highest + thermal_energy * std::log(unbiased / Block::sum(biased));
    history.kernels += 1;
  }

 private:
  /// The cubic B-spline at `x` spacings from its centre, and its derivative.
  ROIL_INLINE static double spline(double x, double& slope) {
    const double outer = 2 - std::abs(x), inner = greater(1 - std::abs(x), 0.0);
    slope = (square(outer) - 4 * square(inner)) * (x < 0 ? 0.5 : -0.5);
    return (outer * square(outer) - 4 * inner * square(inner)) / 6;
  }

  /// The nearest point of the range. A NaN goes to its low end.
  ROIL_INLINE Vec3d clamp(Vec3d point) const {
    ROIL_UNROLL
    for (int k = 0; k < 3; ++k) {
      const HillAxis axis = axes[k];
      point[k] = lesser(greater(axis.low, point[k]), axis.low + axis.cells * axis.spacing);
    }
    return point;
  }

  ROIL_INLINE Vec3d place_of(int index) const {
    Vec3d place{};
    ROIL_UNROLL
    for (int k = 0; k < 3; ++k) {
      place[k] = axes[k].low + (index % axes[k].points - 1) * axes[k].spacing;
      index /= axes[k].points;
    }
    return place;
  }
};

}  // namespace roil::md
