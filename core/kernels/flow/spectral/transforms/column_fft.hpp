#pragma once

// The transforms along the columns, between modes and pencil arrays.

#include <array>
#include <optional>

#include "roil/device/parallel_for.hpp"
#include "roil/flow/spectral/transforms/fused_fft.hpp"

namespace roil::spectral {

/// Whether this build has a `FusedFft` for `Real`.
template <class Real>
constexpr bool can_fuse = ROIL_HAS_CUDA != 0 && std::is_same_v<Real, float>;

/// Evaluates an operand into whole columns, with zeros for the modes that dealiasing drops.
template <class Real>
struct FillColumns {
  LocalModes local;
  VectorOperand<Real> operand;
  Complex<Real>* pencils;

  ROIL_HD void operator()(int place) const {
    const int layer = place / local.columns, column = place - layer * local.columns;
    const int k = 2 * layer > local.layers() ? layer - local.layers() : layer;
    const Vec3<int> n = local.numbers(column, k);
    Complex<Real> values[3]{};
    ROIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < operand.count && k * k <= local.cutoff() * local.cutoff())
        values[axis] = operand.components[axis]((k + local.cutoff()) * local.columns + column, n);
    }
    ROIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < operand.count)
        pencils[std::int64_t{3 * layer + axis} * local.columns + column] = values[axis];
    }
  }
};

template <class Real>
class ColumnTransforms {
 public:
  ColumnTransforms(Stream& stream, const LocalModes& local, bool use_fused_ffts)
      : stream_(stream), local_(local) {
    if constexpr (can_fuse<Real>) {
      if (use_fused_ffts && FusedFft::covers(stream, local.layers())) fused_.emplace(stream);
    }
  }

  void to_layers(const VectorOperand<Real>& operand, Complex<Real>* pencils) {
    if constexpr (can_fuse<Real>) {
      if (fused_) return fused_->to_layers(local_, operand, pencils);
    }
    parallel_for(stream_, "fill columns", local_.layers() * local_.columns,
                 FillColumns<Real>{local_, operand, pencils});
    fft(operand.count).inverse(pencils);
  }

  /// Works in place. `TransformedModes` reads the result.
  void to_modes(int components, Complex<Real>* pencils) {
    if constexpr (can_fuse<Real>) {
      if (fused_) return fused_->to_modes(local_, components, pencils);
    }
    fft(components).forward(pencils);
  }

 private:
  ColumnFft<Real>& fft(int components) {
    auto& plan = ffts_[components - 1];
    if (!plan) {
      plan = ColumnFft<Real>::create(
          stream_, {local_.layers(), 3 * local_.columns, components * local_.columns});
    }
    return *plan;
  }

  Stream& stream_;
  LocalModes local_;
  std::optional<FusedFft> fused_;
  std::array<std::unique_ptr<ColumnFft<Real>>, 3> ffts_;
};

}  // namespace roil::spectral
