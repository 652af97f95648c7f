#pragma once

// What goes into the inverse transforms, and what comes out of the forward ones.
//
// Between the transform along the columns and the transforms within the layers, the three
// components of a vector lie in a pencil array, as [layer][component][column].

#include "roil/flow/spectral/modes/local_modes.hpp"

namespace roil::spectral {

/// A field, its derivative along an axis, or the difference of two such derivatives. It is
/// evaluated mode by mode as a transform loads it.
template <class Real>
struct Operand {
  const Complex<Real>*field, *other_field;
  Real scale;
  /// For each of the two fields, the wavenumbers of its derivative per mode number.
  Vec3<Real> slope, other_slope;

  static Operand of(const Complex<Real>* field) { return {field, field, 1}; }
  static Operand derivative_of(const Complex<Real>* field, int axis, const Modes& modes) {
    Operand operand{field, field, 0};
    operand.slope[axis] = modes.fundamental[axis];
    return operand;
  }
  Operand operator-(const Operand& other) const {
    return {field, other.field, 0, slope, -other.slope};
  }

  /// The transform along x supplies the conjugates of the modes with n.x > 0. Those with n.x = 0
  /// are doubled instead.
  ROIL_INLINE Complex<Real> operator()(int index, Vec3<int> n) const {
    const Vec3<Real> numbers = n.as<Real>();
    const Complex<Real> mode = field[index];
    return (mode * scale + derivative(mode, dot(slope, numbers)) +
            derivative(other_field[index], dot(other_slope, numbers))) *
           Real(n.x == 0 && (n.y != 0 || n.z != 0) ? 2 : 1);
  }
};

/// The first `count` components of a vector. The others are zero.
template <class Real>
struct VectorOperand {
  Operand<Real> components[3];
  int count;
};

/// A view of the modes in a pencil array whose columns have been transformed forwards. `scale`
/// normalises the transforms.
template <class Real>
struct TransformedModes {
  LocalModes local;
  const Complex<Real>* pencils;
  Real scale;

  ROIL_INLINE Complex<Real> operator()(int component, Vec3<int> n) const {
    const int k = n[local.axis()], line = 3 * (k < 0 ? k + local.layers() : k) + component;
    Complex<Real> value = pencils[std::int64_t{line} * local.columns + local.column_of(n)] * scale;
    if (n.x == 0 && n.y == 0 && n.z == 0) value.imaginary = 0;
    return local.modes.multiplicity(n) == 0 ? Complex<Real>{} : value;
  }
};

}  // namespace roil::spectral
