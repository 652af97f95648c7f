#include <algorithm>

#include <fmt/core.h>

#include "roil/driver/commands/commands.hpp"
#include "roil/driver/report/runs_on_disk.hpp"

namespace roil::driver {

ExitStatus status(const Options& options, Console& console) {
  ExitStatus outcome = finished;
  Json runs = Json::array();
  std::size_t width = 0;
  for (const std::string& folder : options.folders) {
    try {
      for (const std::filesystem::path& path : runs_in(folder)) {
        runs.push_back({{"folder", path.string()}});
        runs.back().update(describe_run(path));
        width = std::max(width, path.string().size());
      }
    } catch (const InputError& error) {
      console.error(error.what());
      outcome = bad_input;
    }
  }
  std::string lines;
  for (const Json& run : runs) {
    lines += fmt::format("{:<{}}  {:<8}  {}\n", run.value("folder", ""), width,
                         run.value("status", ""), run.value("progress", ""));
  }
  if (!runs.empty()) console.result(to_text({{"runs", runs}}), lines);
  return outcome;
}

}  // namespace roil::driver
