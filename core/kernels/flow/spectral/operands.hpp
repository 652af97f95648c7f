#pragma once

// What goes into the transforms, what is done at the cells' centres, and what comes out.
//
// Between the transform along the columns and those within the layers, a vector's components lie in
// a bundle: [layer][3][column].

#include "roil/device/loops/atomics.hpp"
#include "roil/flow/spectral/local_modes.hpp"

namespace roil::spectral {

/// A field, or its derivative along an axis, or the difference of two such derivatives.
template <class Real>
struct Term {
  const Complex<Real>*field, *other_field;
  Real plain;
  /// The wavenumbers by which each is multiplied, per mode number.
  Vec3<Real> slope, other_slope;

  static Term of(const Complex<Real>* field) { return {field, field, 1}; }
  static Term derivative_of(const Complex<Real>* field, int axis, const Modes& modes) {
    Term term{field, field, 0};
    term.slope[axis] = modes.unit[axis];
    return term;
  }
  Term operator-(const Term& other) const { return {field, other.field, 0, slope, -other.slope}; }

  /// The transform along x counts a mode's conjugate by itself, unless its number there is zero.
  ROIL_INLINE Complex<Real> operator()(int index, Vec3<int> n) const {
    const Vec3<Real> numbers = n.as<Real>();
    const Complex<Real> own = field[index];
    return (own * plain + derivative(own, dot(slope, numbers)) +
            derivative(other_field[index], dot(other_slope, numbers))) *
           Real(n.x == 0 && (n.y != 0 || n.z != 0) ? 2 : 1);
  }
};

/// The first components of a vector. The others are zero.
template <class Real>
struct Terms {
  Term<Real> terms[3];
  int count;
};

/// What a stage notes of its velocity besides.
struct Notes {
  AtomicArgMax* crossing_rate = nullptr;
  /// By cell. Becomes `kept` times itself plus `added` times the velocity.
  Vec3<float>* carrier = nullptr;
  float kept = 0, added = 0;
};

/// The velocity's product with the vorticity, or less its product with a scalar's gradient.
template <class Real>
struct Product {
  bool is_cross, flat;
  /// The frame's vorticity, or the gradient of the scalar's background.
  Vec3<Real> background;
  Vec3<Real> cells_per_length;
  Notes notes;

  /// A flat flow's vorticity is its factor's first component.
  int factors() const { return !flat ? 3 : is_cross ? 1 : 2; }
  int results() const { return !is_cross ? 1 : flat ? 2 : 3; }

  ROIL_INLINE Vec3<Real> operator()(Vec3<Real> velocity, Vec3<Real> factor) const {
    if (!is_cross) return {-dot(velocity, factor + background), 0, 0};
    return cross(velocity, (flat ? Vec3<Real>{0, 0, factor.x} : factor) + background);
  }

  ROIL_INLINE float crossing_rate(Vec3<Real> u) const {
    const Vec3<Real> sizes{std::abs(u.x), std::abs(u.y), std::abs(u.z)};
    return std::abs(static_cast<float>(dot(sizes, cells_per_length)));
  }
  ROIL_INLINE void carry(std::int64_t cell, Vec3<Real> u) const {
    notes.carrier[cell] = notes.carrier[cell] * notes.kept + u.template as<float>() * notes.added;
  }
};

/// The modes in a bundle whose columns have been transformed forwards.
template <class Real>
struct Transformed {
  HeldModes held;
  const Complex<Real>* bundle;
  Real scale;

  ROIL_INLINE Complex<Real> operator()(int component, Vec3<int> n) const {
    const int k = n[held.axis()], line = 3 * (k < 0 ? k + held.layers() : k) + component;
    Complex<Real> value = bundle[std::int64_t{line} * held.columns + held.column_of(n)] * scale;
    if (n.x == 0 && n.y == 0 && n.z == 0) value.imaginary = 0;
    return held.modes.weight(n) == 0 ? Complex<Real>{} : value;
  }
};

}  // namespace roil::spectral
