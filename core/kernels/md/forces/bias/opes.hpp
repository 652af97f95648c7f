#pragma once

// OPES estimates the variables' distribution P as a sum of truncated Gaussian kernels, and applies
//   V = prefactor log(P / Z + epsilon),
// where Z is the mean of P over the kernels' centres. The plain form weights each kernel by
// exp(V / kT), so that P is the unbiased distribution. The `explore` form weights them alike.
//
// All threads of a Block call each function together, with the same arguments.

#include <cmath>

#include "roil/device/loops/block.hpp"
#include "roil/md/forces/bias/bias_space.hpp"

namespace roil::md {

struct OpesKernel {
  Vec3d centre, inverse_sigma;
  double height;
};

struct OpesBias {
  /// Once there are so many kernels, each new one is merged into the nearest, however far that is.
  static constexpr int capacity = 16384;
  /// Widths that aren't given are first measured for so many times the pace, with no bias.
  static constexpr int paces_to_measure = 10;

  BiasSpace space;
  OpesKernel* kernels;
  double thermal_energy, bias_factor, prefactor, epsilon, pace;
  /// In squared widths: a kernel's range, and the distance within which kernels merge.
  double cutoff_squared, compression_squared;
  /// A Gaussian's value at the cutoff.
  double shift;
  /// The widths of the distribution that P estimates, unless they are measured.
  Vec3d sigma;
  bool measures_sigma, explores, merges_recursively, shrinks, normalizes;

  ROIL_INLINE ValueAndGradient evaluate(const BiasHistory& history, Vec3d point) const {
    const int count = static_cast<int>(history.kernels);
    ValueAndGradient sum{};
    for (int k = Block::thread(); k < count; k += Block::size())
      sum = sum + kernel_at(kernels[k], point);
    sum = Block::sum(sum);
    const double scale = normalizes && count > 0 ? count / history.overlap
                                                 : 1 / (explores ? history.count : history.weights);
    const double density = sum.value * scale + epsilon;
    return {prefactor * std::log(density), sum.gradient * (prefactor * scale / density)};
  }

  /// Learns from the step with the number `history.steps`.
  ROIL_INLINE void learn(BiasHistory& history, const BiasVisit& visit, bool is_due) const {
    if (measures_sigma) track_fluctuations(history, visit.point);
    if (!is_due || visit.is_excluded) return;
    if (measures_sigma && history.steps < paces_to_measure * pace) return;

    const double weight = std::exp(visit.energy / thermal_energy);
    history.count += 1;
    history.weights += weight;
    history.squared_weights += weight * weight;
    history.offset = thermal_energy * std::log(history.weights / history.count);

    OpesKernel added = new_kernel(history, visit.point, explores ? 1 : weight);
    for (bool may_merge = true; may_merge; may_merge = merges_recursively) {
      const Nearest nearest = find_nearest(history, added.centre);
      if (!(nearest.distance_squared < compression_squared) && history.kernels < capacity) break;
      added = merge(remove(history, nearest.index), added);
    }
    insert(history, added);
  }

 private:
  struct Nearest {
    double distance_squared;
    int index;
  };

  ROIL_INLINE ValueAndGradient kernel_at(const OpesKernel& kernel, Vec3d point) const {
    const Vec3d d = times(space.difference(point, kernel.centre), kernel.inverse_sigma);
    if (norm_squared(d) >= cutoff_squared) return {};
    const double gaussian = std::exp(-norm_squared(d) / 2);
    return {kernel.height * (gaussian - shift),
            times(d, kernel.inverse_sigma) * (-kernel.height * gaussian)};
  }

  /// Welford's sums, about a mean that forgets. Under the bias the variance is `bias_factor` times
  /// what it is without, so the sums of the first, unbiased steps are scaled to match.
  ROIL_INLINE void track_fluctuations(BiasHistory& history, Vec3d point) const {
    const double memory = paces_to_measure * pace;
    if (history.steps == 0) history.mean = point;
    const Vec3d before = space.difference(point, history.mean);
    history.mean += before / lesser(history.steps + 1, memory);
    history.deviations += times(before, space.difference(point, history.mean));
    if (history.steps == memory) history.deviations *= bias_factor;
  }

  /// Its widths follow Silverman's rule, and its height keeps its volume in proportion to `weight`.
  ROIL_INLINE OpesKernel new_kernel(BiasHistory& history, Vec3d point, double weight) const {
    const double samples = explores ? history.count : history.effective_samples();
    const double narrowing =
        shrinks ? std::pow(samples * (space.dimensions + 2) / 4, 1.0 / (space.dimensions + 4)) : 1;
    OpesKernel kernel{point, {}, weight};
    ROIL_UNROLL
    for (int k = 0; k < 3; ++k) {
      if (k >= space.dimensions) break;
      double width = sigma[k];
      if (measures_sigma) {
        // The bound keeps the kernels finite for a variable that has not changed.
        const double variance = greater(history.deviations[k] / (history.steps + 1), 1e-12);
        width = std::sqrt(explores ? variance : variance / bias_factor);
      }
      if (history.kernels == 0) history.first_sigma[k] = width;
      kernel.inverse_sigma[k] = narrowing / width;
      kernel.height *= history.first_sigma[k] * kernel.inverse_sigma[k];
    }
    return kernel;
  }

  /// Distances are in the widths of the kernels that are there.
  ROIL_INLINE Nearest find_nearest(const BiasHistory& history, Vec3d point) const {
    Nearest nearest{HUGE_VAL, 0};
    for (int k = Block::thread(); k < history.kernels; k += Block::size()) {
      const double distance_squared =
          norm_squared(times(space.difference(point, kernels[k].centre), kernels[k].inverse_sigma));
      if (distance_squared < nearest.distance_squared) nearest = {distance_squared, k};
    }
    return Block::reduce(nearest, [](const Nearest& a, const Nearest& b) {
      return b.distance_squared < a.distance_squared ? b : a;
    });
  }

  /// The kernel with the summed height of two, and with their joint mean and variance.
  ROIL_INLINE OpesKernel merge(const OpesKernel& a, const OpesKernel& b) const {
    const double height = a.height + b.height, share = b.height / height;
    const Vec3d d = space.difference(b.centre, a.centre);
    OpesKernel merged{a.centre + d * share, {}, height};
    ROIL_UNROLL
    for (int k = 0; k < 3; ++k) {
      if (k >= space.dimensions) break;
      merged.inverse_sigma[k] =
          1 / std::sqrt((1 - share) / square(a.inverse_sigma[k]) +
                        share / square(b.inverse_sigma[k]) + share * (1 - share) * square(d[k]));
    }
    return merged;
  }

  /// What `kernel`, which is not in the list, would add to `history.overlap`.
  ROIL_INLINE double overlap_with(const BiasHistory& history, const OpesKernel& kernel) const {
    double sum = 0;
    for (int k = Block::thread(); k < history.kernels; k += Block::size())
      sum +=
          kernel_at(kernel, kernels[k].centre).value + kernel_at(kernels[k], kernel.centre).value;
    return Block::sum(sum) + kernel.height * (1 - shift);
  }

  ROIL_INLINE OpesKernel remove(BiasHistory& history, int index) const {
    const OpesKernel removed = kernels[index];
    history.kernels -= 1;
    Block::sync();
    if (Block::is_first()) kernels[index] = kernels[static_cast<int>(history.kernels)];
    Block::sync();
    history.overlap -= overlap_with(history, removed);
    return removed;
  }

  ROIL_INLINE void insert(BiasHistory& history, const OpesKernel& kernel) const {
    history.overlap += overlap_with(history, kernel);
    if (Block::is_first()) kernels[static_cast<int>(history.kernels)] = kernel;
    history.kernels += 1;
    Block::sync();
  }
};

}  // namespace roil::md
