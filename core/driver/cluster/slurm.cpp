#include "roil/driver/cluster/slurm.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <regex>

#include "roil/driver/shell.hpp"

namespace roil::driver {
namespace {

/// The seconds that the job has left, if squeue tells.
std::optional<double> ask_squeue() {
  const char *job = std::getenv("SLURM_JOB_ID"), *array = std::getenv("SLURM_ARRAY_JOB_ID"),
             *task = std::getenv("SLURM_ARRAY_TASK_ID");
  if (!job) return std::nullopt;
  // One task of a job array has the job number of the whole array, so name the task too.
  const std::string name = array && task ? std::string(array) + "_" + task : job;
  const std::string said =
      output_of({"squeue", "--noheader", "--format=%L", "--jobs=" + name}, Errors::hidden)
          .value_or("");
  // A heterogeneous job has a line for each of its parts.
  const std::string line = said.substr(0, said.find('\n'));
  return line == "UNLIMITED" ? no_time_limit : read_slurm_time(line);
}

}  // namespace

std::optional<double> read_slurm_time(const std::string& text) {
  const std::regex with_days(R"(\s*(\d{1,6})-(\d{1,6})(?::(\d{1,6})(?::(\d\d))?)?\s*)"),
      without_days(R"(\s*()(?:(\d{1,6}):)?(\d{1,6}):(\d\d)\s*)");
  std::smatch parts;
  if (!std::regex_match(text, parts, with_days) && !std::regex_match(text, parts, without_days))
    return std::nullopt;
  const auto part = [&](int index) { return std::atof(parts.str(index).c_str()); };
  return ((part(1) * 24 + part(2)) * 60 + part(3)) * 60 + part(4);
}

double seconds_left_in_job(Console& console) {
  if (!std::getenv("SLURM_JOB_ID")) return no_time_limit;
  if (const std::optional<double> left = ask_squeue()) return *left;
  // This variable has the limit with which the job began. It is set in containers too, which have
  // no squeue.
  if (const char* end = std::getenv("SLURM_JOB_END_TIME")) {
    const double left = std::atof(end) - static_cast<double>(std::time(nullptr));
    // A job that has outlived it by more than Slurm's grace has been given more time.
    if (left > -60) return std::max(left, 0.0);
  }
  console.warn("squeue didn't tell this job's time limit; give it with --walltime");
  return no_time_limit;
}

void JobLimit::refresh(double stop_time) {
  const std::scoped_lock lock(mutex_);
  const double now = stopwatch_.seconds();
  if (answer_.valid()) {
    if (answer_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    if (const std::optional<double> left = answer_.get()) limit_ = asked_at_ + *left;
  }
  // Slurm's controller serves everyone, so it is asked every ten minutes, and near the end each
  // time that half of the rest has passed.
  const double pause = std::clamp((stop_time - asked_at_) / 2, 1.0, 600.0);
  if (now > asked_at_ + pause) {
    asked_at_ = now;
    answer_ = std::async(std::launch::async, ask_squeue);
  }
}

}  // namespace roil::driver
