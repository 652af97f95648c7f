#pragma once

// The kernels that work on values at the cells' centres, between the library's transforms.

#include <cmath>

#include "roil/flow/spectral/transforms/nonlinear_product.hpp"

namespace roil::spectral {

/// A view of three components of `size` cells each.
template <class Real>
struct VectorField {
  Real* data;
  int size;

  ROIL_INLINE Vec3<Real> operator[](int cell) const {
    return {data[cell], data[size + cell], data[2 * size + cell]};
  }
  ROIL_INLINE void set(int cell, Vec3<Real> value) const {
    data[cell] = value.x, data[size + cell] = value.y, data[2 * size + cell] = value.z;
  }
};

/// Replaces the factor with the nonlinear product.
template <class Real>
struct Multiply {
  VectorField<Real> velocity, factor;
  NonlinearProduct<Real> product;

  ROIL_HD void operator()(int cell) const {
    const Vec3<Real> u = velocity[cell];
    factor.set(cell, product(u, factor[cell]));
    if (product.outputs.crossing_rate)
      product.outputs.crossing_rate->offer(product.crossing_rate(u), 0);
    if (product.outputs.tracer_velocity) product.accumulate_tracer_velocity(cell, u);
  }
};

template <class Real>
struct FindKineticEnergy {
  VectorField<Real> velocity;
  Real* energy;

  ROIL_HD void operator()(int cell) const { energy[cell] = norm_squared(velocity[cell]) / 2; }
};

/// The largest magnitude of a vector's first `components`.
template <class Real>
struct FindLargest {
  VectorField<Real> field;
  int components;
  AtomicArgMax* largest;

  ROIL_HD void operator()(int cell) const {
    double squares = 0;
    for (int axis = 0; axis < components; ++axis)
      squares += double{field[cell][axis]} * field[cell][axis];
    largest->offer(static_cast<float>(std::sqrt(squares)), 0);
  }
};

struct Stretching {
  double squared, cubed;
};

/// Sums the powers of ∂u_a/∂x_a, and finds the highest speed.
template <class Real>
struct SumStretching {
  VectorField<Real> velocity, stretching;
  int dimensions;
  AtomicArgMax* fastest;

  ROIL_HD void operator()(int cell, Stretching& sums) const {
    const Vec3d rates = stretching[cell].template as<double>();
    for (int axis = 0; axis < dimensions; ++axis) {
      sums.squared += rates[axis] * rates[axis];
      sums.cubed += rates[axis] * rates[axis] * rates[axis];
    }
    fastest->offer(std::abs(static_cast<float>(norm(velocity[cell]))), 0);
  }
};

}  // namespace roil::spectral
