#pragma once

// The variables that follow from sums over groups of atoms, and their gradients.

#include <cmath>

#include "roil/md/forces/bonded/dihedral.hpp"
#include "roil/md/forces/variables/superposition.hpp"
#include "roil/model/box.hpp"
#include "roil/model/molecules/bias/biasing.hpp"

namespace roil::md {

struct IndexRange {
  int begin, end;
};

struct GroupMember {
  /// The fractional shift that makes its group whole.
  Vec3d image;
  /// For an RMSD, its place in the reference, relative to the centre of that.
  Vec3d reference;
  /// Its fraction of the group's mass.
  double weight;
  int atom, group;
};

/// Weighted sums over members: of r, of r^2, and of r times each component of the reference.
struct GroupMoments {
  Vec3d centre;
  double square;
  Vec3d covariance[3];

  ROIL_INLINE void add(const GroupMember& member, Vec3d r) {
    const Vec3d weighted = r * member.weight;
    centre += weighted;
    square += dot(weighted, r);
    ROIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) covariance[axis] += weighted * member.reference[axis];
  }

  ROIL_INLINE void operator+=(const GroupMoments& more) {
    centre += more.centre;
    square += more.square;
    ROIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) covariance[axis] += more.covariance[axis];
  }
};

/// How a variable changes with the position of each member of one of its groups.
struct GroupGradient {
  /// The gradient with respect to the centre.
  Vec3d of_centre;
  /// A member's position less this is its arm in the virial.
  Vec3d origin;
  /// For an RMSD or a radius of gyration: one over its value, and the fit of the reference.
  double inverse_size;
  Quaternion rotation;

  ROIL_INLINE Vec3d of_member(const GroupMember& member, Vec3d r) const {
    return (of_centre + (r - origin - rotation(member.reference)) * inverse_size) * member.weight;
  }
};

struct GeometricVariable {
  static constexpr int max_groups = 4;

  Variable::Type type;
  /// The index of its value.
  int node;
  IndexRange groups;
  Vec3d axes;
  /// The fractional point that a single group's distance or position is measured from.
  Vec3d anchor;
  /// The weighted sum of the reference's squares.
  double reference_square;
  /// If not, each centre is taken at the image that is nearest to the one before it.
  bool is_unwrapped;

  ROIL_INLINE bool is_shape() const {
    return type == Variable::Type::rmsd || type == Variable::Type::gyration;
  }

  /// The radius of gyration is the RMSD from a reference that is a single point. The best rotation
  /// is stationary, so its change adds nothing to the gradient.
  ROIL_INLINE double of_shape(const GroupMoments& moments, GroupGradient& gradient) const {
    Superposition fit{};
    if (type == Variable::Type::rmsd) fit = superpose(moments.covariance);
    const double size = std::sqrt(greater(
        moments.square - norm_squared(moments.centre) + reference_square - 2 * fit.overlap, 0.0));
    gradient = {{}, moments.centre, size > 0 ? 1 / size : 0, fit.rotation};
    return size;
  }

  /// Takes the points `r`, of which the first is zero, and adds their gradients to `slope`.
  ROIL_INLINE double of_points(const Vec3d* r, Vec3d* slope) const {
    if (type == Variable::Type::dihedral) {
      const Dihedral<double> dihedral(r);
      dihedral.add_forces(1, slope);
      return dihedral.angle();
    }
    if (type == Variable::Type::angle) {
      const Vec3d a = -r[1], b = r[2] - r[1], normal = cross(a, b);
      const double area = norm(normal);
      if (area > 0) {
        slope[0] = cross(a, normal) / (norm_squared(a) * area);
        slope[2] = cross(normal, b) / (norm_squared(b) * area);
        slope[1] = -(slope[0] + slope[2]);
      }
      return std::atan2(area, dot(a, b));
    }
    slope[1] = axes;
    if (type == Variable::Type::distance) {
      const Vec3d d = times(r[1], axes);
      const double distance = norm(d);
      slope[1] = distance > 0 ? d / distance : Vec3d{};
    }
    slope[0] = -slope[1];
    return dot(r[1], slope[1]);
  }

  /// Takes the centres of its groups, and writes a gradient for each.
  ROIL_INLINE double of_centres(const Vec3d* centres, const Box& box, const Periodic& periodic,
                                GroupGradient* gradients) const {
    const int count = groups.end - groups.begin;
    Vec3d r[max_groups] = {}, slope[max_groups] = {};
    if (count == 1) r[1] = centres[0] - box.cartesian(anchor);
    ROIL_UNROLL
    for (int k = 1; k < max_groups; ++k) {
      if (k >= count) break;
      const Vec3d d = centres[k] - centres[k - 1];
      r[k] = r[k - 1] + (is_unwrapped ? d : box.minimum_image(d, periodic));
    }
    const double value = of_points(r, slope);
    if (count == 1) r[0] = r[1], slope[0] = slope[1];
    ROIL_UNROLL
    for (int k = 0; k < max_groups; ++k) {
      if (k < count) gradients[k] = {slope[k], centres[k] - r[k]};
    }
    return value;
  }
};

}  // namespace roil::md
