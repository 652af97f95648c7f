#pragma once

#include <cstdint>
#include <vector>

#include "roil/device/buffer.hpp"
#include "roil/flow/lbm/boundaries/moving_wall.hpp"

namespace roil::lbm {

/// Evaluates the motions of walls and inlets on the host, and owns what `MovingWalls` points to.
class WallTerms {
 public:
  WallTerms(Stream& stream, const Settings& settings, std::vector<MovingLink> links);

  /// Evaluates the motions that depend on time, for the batch that begins at `step`.
  void prepare_batch(std::int64_t step);

  MovingWalls view() const {
    return {{terms_[0].data(), terms_[1].data()},
            initial_terms_.data(),
            settings_.ramp_steps,
            1.0 / batch_length()};
  }

 private:
  int batch_length() const { return batch_steps * settings_.nesting.box.scale(); }
  std::vector<double> terms_at(std::int64_t step) const;
  std::vector<double> initial_terms() const;

  Stream& stream_;
  const Settings& settings_;
  std::vector<MovingLink> links_;
  Buffer<double> terms_[2], initial_terms_;
  std::int64_t prepared_step_ = -1;
};

}  // namespace roil::lbm
