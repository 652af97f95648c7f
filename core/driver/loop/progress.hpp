#pragma once

#include <string>

#include "roil/driver/console.hpp"
#include "roil/driver/stopwatch.hpp"
#include "roil/driver/time/clock.hpp"

namespace roil::driver {

/// Shows how far a stage has come, its speed and the time left: a bar on a terminal, and otherwise
/// plain lines that grow sparser as the stage goes on. A file has the same for `status`.
class ProgressMeter {
 public:
  /// Speed is measured from `start`.
  ProgressMeter(const Simulation& simulation, const Clock& start, Console& console,
                std::filesystem::path file);

  void update(const Clock& clock);
  /// Writes the progress file now. A failure is ignored, since no result depends on the file.
  void publish(const Clock& clock);
  /// Prints a line about the whole stage.
  void finish(const Clock& clock);

 private:
  std::string label() const;
  std::string line(const Clock& clock, bool with_bar) const;
  Rate rate(const Clock& clock) const;
  std::string speed(const Clock& clock) const;
  double fraction(const Clock& clock) const;
  double seconds_left(const Clock& clock) const;

  const Simulation& simulation_;
  const StagePlan& plan_;
  Console& console_;
  Clock start_;
  Stopwatch stopwatch_;
  std::filesystem::path file_;
  double next_shown_, next_published_ = 1;
};

std::string host_name();

/// Such as "42 s", "3 min 05 s" or "2 d 07 h".
std::string format_duration(double seconds);

}  // namespace roil::driver
