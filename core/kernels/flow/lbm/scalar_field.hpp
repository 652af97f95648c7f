#pragma once

#include <array>
#include <vector>

#include "roil/flow/halo.hpp"
#include "roil/flow/lbm/links/boundary.hpp"
#include "roil/flow/lbm/scalar_transport.hpp"
#include "roil/flow/lbm/totals.hpp"

namespace roil::lbm {

/// A temperature or a concentration in one block. scalar_transport.hpp has the scheme.
class ScalarField {
 public:
  ScalarField(Stream& stream, flow::Halo& halo, const Settings& settings, const Scalar& scalar,
              const Boundary& boundary);
  static std::size_t bytes_per_cell(const Settings& settings, const Scalar& scalar) {
    return ((has_sources(settings, scalar) ? 3 : 2) + settings.tracks_change) * sizeof(double);
  }

  /// In a refined flow, what crosses an interface is a source.
  static bool has_sources(const Settings& settings, const Scalar& scalar) {
    return scalar.source || !settings.whole().refinements.empty();
  }

  void start();
  /// By cell, on the device. Null without any.
  double* sources() const { return sources_.size() > 0 ? sources_.data() : nullptr; }
  /// Follows the flow's step, with the velocity that this has left.
  void step(int step_in_batch, const Vec3<float>* velocity);
  Buffer<double>& before_step(int step_in_batch) { return values_[step_in_batch * substeps_ % 2]; }
  /// The values at the last call of `change`.
  Buffer<double>& earlier() { return earlier_; }

  flow::Change change(int step_in_batch);
  Totals::Budget budget(int step_in_batch);
  std::vector<double> read(int step_in_batch, const std::vector<Vec3<int>>& cells);

 private:
  ScalarView view(const Buffer<double>& values, const Vec3<float>* velocity = nullptr) const {
    return {slab_.grid, boundary_.cell_types(), values.data(), conditions_.data(), velocity};
  }

  Stream& stream_;
  flow::Halo& halo_;
  const fluid::Slab& slab_;
  const Scalar& scalar_;
  const Boundary& boundary_;
  /// In each step of the flow: as many as keep explicit diffusion stable.
  int substeps_;
  Buffer<double> values_[2], sources_, earlier_;
  /// By face.
  std::array<Buffer<double>, 6> ambient_;
  /// By patch.
  Buffer<ScalarCondition> conditions_;
};

}  // namespace roil::lbm
