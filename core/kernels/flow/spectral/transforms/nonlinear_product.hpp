#pragma once

// The nonlinear terms at one cell, for the library's transforms and the fused ones alike.

#include <cmath>
#include <cstdint>

#include "roil/device/loops/atomics.hpp"
#include "roil/model/vec3.hpp"

namespace roil::spectral {

/// What a stage also takes from the velocity, while that is known at the cells. Either may be null.
struct VelocityOutputs {
  /// Gets the largest CFL number per unit time.
  AtomicArgMax* crossing_rate = nullptr;
  /// By cell. Becomes `old_weight` times itself plus `new_weight` times the velocity.
  Vec3<float>* tracer_velocity = nullptr;
  float old_weight = 0, new_weight = 0;
};

/// u × (ω + 2 Ω) for the velocity, or -u·(∇θ + G) for a scalar θ. The factor is ω or ∇θ.
template <class Real>
struct NonlinearProduct {
  bool is_velocity, flat;
  /// 2 Ω, for the frame's angular velocity Ω, or the gradient G of the scalar's background.
  Vec3<Real> background;
  Vec3<Real> cells_per_length;
  VelocityOutputs outputs;

  /// The components of the factor and of the result. A 2D flow's vorticity is the factor's first.
  int factors() const { return !flat ? 3 : is_velocity ? 1 : 2; }
  int results() const { return !is_velocity ? 1 : flat ? 2 : 3; }

  ROIL_INLINE Vec3<Real> operator()(Vec3<Real> velocity, Vec3<Real> factor) const {
    if (!is_velocity) return {-dot(velocity, factor + background), 0, 0};
    return cross(velocity, (flat ? Vec3<Real>{0, 0, factor.x} : factor) + background);
  }

  ROIL_INLINE float crossing_rate(Vec3<Real> u) const {
    const Vec3<Real> speeds{std::abs(u.x), std::abs(u.y), std::abs(u.z)};
    return std::abs(static_cast<float>(dot(speeds, cells_per_length)));
  }
  ROIL_INLINE void accumulate_tracer_velocity(std::int64_t cell, Vec3<Real> u) const {
    outputs.tracer_velocity[cell] = outputs.tracer_velocity[cell] * outputs.old_weight +
                                    u.template as<float>() * outputs.new_weight;
  }
};

}  // namespace roil::spectral
