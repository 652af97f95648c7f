#include "roil/driver/loop/progress.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "roil/io/output/files/output_file.hpp"

namespace roil::driver {
namespace {

// In seconds.
constexpr double bar_interval = 0.2, min_line_interval = 5, max_line_interval = 600;
constexpr double file_interval = 10;

}  // namespace

ProgressMeter::ProgressMeter(const Simulation& simulation, const Clock& start, Console& console,
                             std::filesystem::path file)
    : simulation_(simulation),
      plan_(simulation.stages()[start.stage]),
      console_(console),
      start_(start),
      file_(std::move(file)),
      next_shown_(console.columns() > 0 ? bar_interval : min_line_interval) {
  publish(start);
}

void ProgressMeter::update(const Clock& clock) {
  const double now = stopwatch_.seconds();
  if (now >= next_published_) {
    publish(clock);
    next_published_ = now + file_interval;
  }
  if (now < next_shown_) return;
  if (console_.columns() > 0) {
    console_.status(line(clock, true));
    next_shown_ = now + bar_interval;
  } else {
    console_.note(line(clock, false));
    next_shown_ = now + std::clamp(now / 4, min_line_interval, max_line_interval);
  }
}

void ProgressMeter::publish(const Clock& clock) {
  Report report;
  report["stage"] = plan_.name;
  report["step"] = clock.step;
  if (!plan_.is_timeless) report["fraction"] = fraction(clock);
  if (clock.step != start_.step) {
    const Rate now = rate(clock);
    report["speed"][now.key] = now.value;
    if (!plan_.is_timeless) report["seconds_left"] = seconds_left(clock);
  }
  report["progress"] = line(clock, false);
  report["warnings"] = Report::list(console_.warnings());
  report["host"] = host_name();
  report["process"] = getpid();
  report["updated"] = std::time(nullptr);
  try {
    replace_text(file_, report.to_json(), Replacing::quickly);
  } catch (const OutputError&) {
    // A run needs no such file, and learns of a full disk from its results.
  }
}

std::string ProgressMeter::line(const Clock& clock, bool with_bar) const {
  const bool has_speed = clock.step != start_.step;
  std::string text = label();
  if (plan_.is_timeless) {
    // A timeless stage ends when it converges, so there is no time to predict.
    text += fmt::format(" step {}", clock.stage_steps);
    return has_speed ? text + ", " + speed(clock) : text;
  }
  constexpr int width = 20;
  const std::string filled(static_cast<std::size_t>(width * fraction(clock)), '#');
  if (with_bar) text += fmt::format(" [{:.<{}}]", filled, width);
  text += fmt::format(" {:.0f}%", std::floor(100 * fraction(clock)));
  if (!has_speed) return text;
  return fmt::format("{}, {}, {} left", text, speed(clock), format_duration(seconds_left(clock)));
}

void ProgressMeter::finish(const Clock& clock) {
  if (clock.step == start_.step) return;
  console_.note(fmt::format("{} {} steps in {}, {}", label(), clock.step - start_.step,
                            format_duration(stopwatch_.seconds()), speed(clock)));
}

std::string ProgressMeter::label() const {
  return fmt::format("{} ({}/{}):", plan_.name, start_.stage + 1, simulation_.stages().size());
}

Rate ProgressMeter::rate(const Clock& clock) const {
  const Span done{clock.step - start_.step, clock.time - start_.time};
  const double seconds = stopwatch_.seconds();
  if (!plan_.is_timeless) return simulation_.rate(done, seconds);
  return {"steps_per_second", "steps/s", static_cast<double>(done.steps) / seconds};
}

std::string ProgressMeter::speed(const Clock& clock) const {
  const Rate now = rate(clock);
  return fmt::format("{:.{}f} {}", now.value, now.value < 100 ? 2 : 0, now.unit);
}

double ProgressMeter::fraction(const Clock& clock) const {
  return std::max(static_cast<double>(clock.stage_steps) / static_cast<double>(plan_.length.steps),
                  clock.in_stage().time / plan_.length.time);
}

/// The time left for the whole run, counting those later stages whose number of steps is known.
double ProgressMeter::seconds_left(const Clock& clock) const {
  const double seconds = stopwatch_.seconds();
  const double per_step = seconds / static_cast<double>(clock.step - start_.step);
  double left = seconds * (1 - fraction(clock)) / (fraction(clock) - fraction(start_));
  for (std::size_t stage = clock.stage + 1; stage < simulation_.stages().size(); ++stage) {
    const StagePlan& later = simulation_.stages()[stage];
    if (later.timestep > 0) left += per_step * static_cast<double>(later.length.steps);
  }
  return left;
}

std::string host_name() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

std::string format_duration(double seconds) {
  if (seconds < 10) return fmt::format("{:.1f} s", seconds);
  const auto whole = [&](double unit) { return std::floor(seconds / unit); };
  const auto part = [&](double unit, double per_larger) {
    return std::fmod(whole(unit), per_larger);
  };
  if (seconds < 60) return fmt::format("{:.0f} s", whole(1));
  if (seconds < 3600) return fmt::format("{:.0f} min {:02.0f} s", whole(60), part(1, 60));
  if (seconds < 86400) return fmt::format("{:.0f} h {:02.0f} min", whole(3600), part(60, 60));
  return fmt::format("{:.0f} d {:02.0f} h", whole(86400), part(3600, 24));
}

}  // namespace roil::driver
