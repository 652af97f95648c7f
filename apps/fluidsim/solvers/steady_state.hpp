#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {

/// Decides when a stage with `until_steady` ends: once the change that is still to come is within
/// the tolerance. Times count from the stage's start, in the solver's unit.
///
/// A change that decays as exp(-t / T) has its present rate times T left. T is measured from the
/// last three intervals. A slower decay may hide below a faster one, so T is at least the time of
/// diffusion across the domain, or a hundred times the stage's age if that is less.
class Steadiness {
 public:
  /// The velocity, a scalar or its fluxes.
  struct Watched {
    /// What the tolerance is a share of. Zero: the largest size so far.
    double scale;
    /// The longest time in which diffusion lowers any part of it by a factor e.
    double slowest;
  };

  struct Settings {
    /// The stage's `until_steady`.
    const deck::Value* keys;
    std::vector<Watched> watched;
    /// The shortest interval between two comparisons, and its default.
    double interval, usual_interval;
    /// The share of a size by which even a steady flow varies.
    double noise;
  };

  explicit Steadiness(Settings settings);

  /// Forgets all comparisons. The next change that it is told of counts from `time`.
  void begin(double time);
  /// From the last comparison to the next.
  double next_interval() const;
  double next_time() const { return times_.back() + next_interval(); }
  /// One change for each of the watched.
  void note(double time, const std::vector<flow::Change>& changes);

  /// Over the scale, and the largest of all that are watched. It is infinite while there is no
  /// decay to measure.
  double remaining() const;
  double tolerance() const { return (*settings_.keys)["tolerance"].number; }
  /// For a stage that has ended before it was steady.
  std::string warning() const;

  void save(Archive& archive) const;
  /// False if the archive has none.
  bool restore(const Archive& archive);

 private:
  static constexpr int kept = 3;

  struct History {
    /// The latest comes last.
    std::array<double, kept> changes;
    double size, largest_size;
  };

  double remaining(const Watched& watched, const History& history) const;

  Settings settings_;
  /// The bounds of the intervals.
  std::array<double, kept + 1> times_{};
  std::int64_t count_ = 0;
  std::vector<History> histories_;
};

}  // namespace roil::fluidsim
