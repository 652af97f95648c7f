#pragma once

// The convergence test of a stage with `until_steady`.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "roil/flow/description.hpp"
#include "roil/fluidsim/setup/stage.hpp"
#include "roil/model/archive.hpp"

namespace roil::fluidsim {

/// Estimates the change that is still to come, from the changes between successive comparisons of
/// the flow. Times count from the stage's start, in the solver's unit.
///
/// If a rate of change r decays as exp(-t / T), a change of r T is still to come. T is measured
/// from the last three intervals. A slower decay may hide below a faster one, so T is taken to be
/// at least the time of diffusion across the domain, or a hundred times the stage's age if that is
/// less.
class SteadyStateMonitor {
 public:
  /// `criterion` outlives the monitor.
  explicit SteadyStateMonitor(const SteadyCriterion& criterion);

  const SteadyCriterion& criterion() const { return criterion_; }

  /// Forgets all comparisons. The next change that is recorded counts from `time`.
  void reset(double time);
  /// The time from the last comparison to the next.
  double next_interval() const;
  double next_time() const { return times_.back() + next_interval(); }
  /// `changes` has an entry for each of the criterion's fields.
  void record(double time, const std::vector<flow::Change>& changes);

  /// Whether the change that is still to come is within the tolerance for every field.
  bool has_converged() const { return remaining_change() <= criterion_.tolerance; }
  /// For a stage that has ended before it was steady.
  std::string warning() const;

  void save(Archive& archive) const;
  /// Returns false if the archive has no monitor's state.
  bool restore(const Archive& archive);

 private:
  static constexpr int kept_intervals = 3;

  struct History {
    /// The change in each interval, oldest first.
    std::array<double, kept_intervals> changes;
    double magnitude, max_magnitude;
  };

  /// Relative to the field's scale, and infinite while there is no decay to measure. The first
  /// gives the largest of all fields.
  double remaining_change() const;
  double remaining_change(const SteadyCriterion::Field& field, const History& history) const;

  const SteadyCriterion& criterion_;
  /// The times at which the intervals begin and end.
  std::array<double, kept_intervals + 1> times_{};
  std::int64_t comparisons_ = 0;
  std::vector<History> histories_;
};

}  // namespace roil::fluidsim
