#pragma once

// The transforms along the columns, between modes and bundles.

#include <array>
#include <optional>

#include "roil/device/parallel_for.hpp"
#include "roil/flow/spectral/fused_fft.hpp"

namespace roil::spectral {

template <class Real>
constexpr bool can_fuse = ROIL_HAS_CUDA&& std::is_same_v<Real, float>;

template <class Real>
struct SpreadTerms {
  HeldModes held;
  Terms<Real> terms;
  Complex<Real>* bundle;

  ROIL_HD void operator()(int place) const {
    const int layer = place / held.columns, column = place - layer * held.columns;
    const int k = 2 * layer > held.layers() ? layer - held.layers() : layer;
    const Vec3<int> n = held.numbers(column, k);
    Complex<Real> values[3]{};
    ROIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < terms.count && k * k <= held.reach() * held.reach())
        values[axis] = terms.terms[axis]((k + held.reach()) * held.columns + column, n);
    }
    ROIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < terms.count)
        bundle[std::int64_t{3 * layer + axis} * held.columns + column] = values[axis];
    }
  }
};

template <class Real>
class ColumnTransforms {
 public:
  ColumnTransforms(Stream& stream, const HeldModes& held, bool fuses)
      : stream_(stream), held_(held) {
    if constexpr (can_fuse<Real>) {
      if (fuses && Fused::covers(stream, held.layers())) fused_.emplace(stream);
    }
  }

  void to_layers(const Terms<Real>& terms, Complex<Real>* bundle) {
    if constexpr (can_fuse<Real>) {
      if (fused_) return fused_->to_layers(held_, terms, bundle);
    }
    parallel_for(stream_, "spread terms", held_.layers() * held_.columns,
                 SpreadTerms<Real>{held_, terms, bundle});
    fft(terms.count).inverse(bundle);
  }

  void to_modes(int components, Complex<Real>* bundle) {
    if constexpr (can_fuse<Real>) {
      if (fused_) return fused_->to_modes(held_, components, bundle);
    }
    fft(components).forward(bundle);
  }

 private:
  ColumnFft<Real>& fft(int components) {
    auto& plan = ffts_[components - 1];
    if (!plan) {
      plan = ColumnFft<Real>::create(
          stream_, {held_.layers(), 3 * held_.columns, components * held_.columns});
    }
    return *plan;
  }

  Stream& stream_;
  HeldModes held_;
  std::optional<Fused> fused_;
  std::array<std::unique_ptr<ColumnFft<Real>>, 3> ffts_;
};

}  // namespace roil::spectral
