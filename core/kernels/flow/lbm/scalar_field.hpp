#pragma once

#include "roil/flow/lbm/flow_field.hpp"

namespace roil::lbm {

/// A scalar that the flow carries, in explicit finite volumes with van Leer's limiter. It makes no
/// new extremes, however little it diffuses. It sees a body as the cells that the body fills.
class ScalarField {
 public:
  ScalarField(Stream& stream, flow::Halo& halo, const Settings& settings, const Scalar& scalar,
              const Flow& flow);
  static std::size_t bytes_per_cell(const Settings& settings, const Scalar& scalar) {
    return ((scalar.source ? 3 : 2) + settings.watches_change) * sizeof(double);
  }

  void start();
  /// Follows the flow's step at that place in the round.
  void step(int offset, const Vec3<float>* velocity);
  Buffer<double>& before(int offset) { return values_[offset * parts_ % 2]; }
  /// As of the last call of `change`.
  Buffer<double>& earlier() { return earlier_; }

  Change change(int offset);
  Totals::Budget budget(int offset);
  std::vector<double> read(int offset, const std::vector<Vec3<int>>& cells);

  /// What a face or a body does to the scalar.
  struct Side {
    bool is_held, is_open;
    double value;
    /// By `index_on_face`: the values that fluid brings in through an open face that holds none.
    /// Null on any other side.
    const double* ambient;
    /// An inlet holds those values where fluid enters. Through an outlet nothing diffuses.
    bool is_inlet;
  };

 private:
  Stream& stream_;
  flow::Halo& halo_;
  const fluid::Slab& slab_;
  const Settings& settings_;
  const Scalar& scalar_;
  const Flow& flow_;
  /// Of a step, so that diffusion stays stable.
  int parts_;
  Buffer<double> values_[2], sources_, earlier_;
  /// By face.
  std::array<Buffer<double>, 6> ambient_;
  /// By the owners of links.
  Buffer<Side> sides_;
};

}  // namespace roil::lbm
