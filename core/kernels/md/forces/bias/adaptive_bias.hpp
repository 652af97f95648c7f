#pragma once

// A bias that builds up over a run, with the samples that undo it.

#include <map>
#include <string>
#include <vector>

#include "roil/device/buffer.hpp"
#include "roil/md/forces/bias/metadynamics.hpp"
#include "roil/md/forces/bias/opes.hpp"
#include "roil/md/state/bias_sample.hpp"
#include "roil/model/archive.hpp"

namespace roil::md {

/// What kernels see of an AdaptiveBias. All threads of a Block call its functions together.
struct AdaptiveBiasView {
  /// When there are so many samples, every other one is dropped, and their interval doubles.
  static constexpr int max_samples = 1 << 16;

  /// Null in a stage without a bias.
  BiasHistory* history;
  BiasSample* samples;
  double thermal_energy;
  std::int64_t pace;
  bool is_opes;
  OpesBias opes;
  MetadynamicsBias metadynamics;

  ROIL_INLINE ValueAndGradient evaluate(Vec3d point) const {
    return is_opes ? opes.evaluate(*history, point) : metadynamics.evaluate(point);
  }

  /// Learns from a step that was taken.
  ROIL_INLINE void learn(const BiasVisit& visit) const {
    BiasHistory own = *history;
    const auto step = static_cast<std::int64_t>(own.steps);
    if (step % static_cast<std::int64_t>(own.sample_interval) == 0) keep_sample(own, visit);
    const bool is_due = step > 0 && step % pace == 0;
    is_opes ? opes.learn(own, visit, is_due) : metadynamics.learn(own, visit, is_due);
    own.steps += 1;
    Block::sync();
    if (Block::is_first()) *history = own;
    Block::sync();
  }

 private:
  ROIL_INLINE void keep_sample(BiasHistory& own, const BiasVisit& visit) const {
    if (own.samples == max_samples) {
      for (int k = Block::thread(); k < max_samples / 2; k += Block::size()) {
        const BiasSample kept = samples[2 * k];
        Block::sync();
        samples[k] = kept;
      }
      Block::sync();
      own.samples /= 2;
      own.sample_interval *= 2;
    }
    // The bias of OPES settles by itself, while that of metadynamics keeps rising.
    const double log_weight = (visit.energy - (is_opes ? 0 : own.offset)) / thermal_energy;
    if (Block::is_first()) samples[static_cast<int>(own.samples)] = {visit.point, log_weight};
    own.samples += 1;
  }
};

/// Owns the state on the device. The functions that read it wait for the stream.
class AdaptiveBias {
 public:
  /// It takes up the state in `saved`, unless that is empty.
  AdaptiveBias(Stream& stream, const Biasing& biasing, const Archive& saved);

  const AdaptiveBiasView& view() const { return view_; }

  Archive save(Stream& stream) const;
  /// Adds "bias.offset", "bias.kernels", and for OPES "bias.effective_samples".
  void report(Stream& stream, std::map<std::string, double>& values) const;
  std::vector<BiasSample> samples(Stream& stream) const;

 private:
  Buffer<BiasHistory> history_;
  Buffer<BiasSample> samples_;
  Buffer<OpesKernel> kernels_;
  Buffer<double> coefficients_;
  AdaptiveBiasView view_{};
};

}  // namespace roil::md
