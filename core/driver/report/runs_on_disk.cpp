#include "roil/driver/report/runs_on_disk.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <ctime>

#include <fmt/core.h>

#include "roil/driver/ensemble/members.hpp"
#include "roil/driver/folder/folder.hpp"
#include "roil/driver/loop/progress.hpp"

namespace roil::driver {
namespace {

/// A run writes its progress far more often than this many seconds.
constexpr double longest_silence = 300;

/// The status of a run that has no summary. The folder's lock isn't tested, since that could turn
/// away a job that is just starting.
Json describe_unfinished(Json run) {
  const double age = static_cast<double>(std::time(nullptr)) - run.value("updated", 0.0);
  const bool is_gone = run.value("host", "") == host_name() &&
                       kill(run.value("process", 0), 0) != 0 && errno == ESRCH;
  run["status"] = is_gone ? "killed" : age > longest_silence ? "silent" : "running";
  if (run["status"] == "silent") {
    run["progress"] =
        fmt::format("{}, as of {} ago", run.value("progress", ""), format_duration(age));
  }
  return run;
}

}  // namespace

Json describe_run(const std::filesystem::path& folder) {
  Json run = read_json(folder / file_names::progress);
  const Json summary = read_json(folder / file_names::summary);
  if (summary.empty()) {
    return run.empty() ? Json{{"status", "waiting"}} : describe_unfinished(run);
  }
  for (const char* name : {"status", "step", "speed", "error", "warnings"}) {
    if (summary.contains(name)) run[name] = summary[name];
  }
  if (summary.contains("error")) run["progress"] = summary["error"];
  if (!run.contains("progress"))
    run["progress"] = fmt::format("{} steps", run.value("step", std::int64_t{0}));
  return run;
}

std::vector<std::filesystem::path> runs_in(const std::filesystem::path& folder) {
  const int members = read_json(folder / file_names::ensemble).value("members", 0);
  std::vector<std::filesystem::path> runs(std::clamp(members, 0, max_members));
  for (int index = 0; index < std::ssize(runs); ++index) runs[index] = folder / member_name(index);
  if (!runs.empty()) return runs;
  for (const char* name :
       {file_names::summary, file_names::progress, file_names::job, file_names::deck}) {
    if (exists(folder / name)) return {folder};
  }
  throw InputError(fmt::format("{}: is not the output folder of a run", folder.string()));
}

}  // namespace roil::driver
