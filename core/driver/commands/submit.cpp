#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "roil/driver/cluster/job_request.hpp"
#include "roil/driver/cluster/job_script.hpp"
#include "roil/driver/commands/commands.hpp"
#include "roil/driver/ensemble/ensemble.hpp"
#include "roil/driver/loop/run.hpp"
#include "roil/driver/shell.hpp"
#include "roil/io/output/files/output_file.hpp"
#include "roil/io/text/text_file.hpp"

namespace roil::driver {

ExitStatus submit(const Program& program, const Options& options, Console& console) {
  const std::filesystem::path folder = absolute(output_path(options)),
                              file = folder / file_names::job;
  const JobRequest request = plan_job(options);
  const std::string script = job_script(options, request, folder);
  // A mistake shows now, and not after a day in the queue.
  if (options.is_ensemble()) {
    const Ensemble checked(program, options, console);
  } else {
    Options planned = options;
    planned.simulation_ranks = request.ranks;
    const Run checked(program, planned, console);
  }
  Report report;
  report["script"] = script;
  if (options.job.is_dry_run) {
    console.result(report.to_json(), script);
    return finished;
  }
  const auto earlier = exists(file) ? std::optional(read_text(file)) : std::nullopt;
  if (earlier && !earlier->starts_with(script_heading)) {
    throw InputError(fmt::format("{}: would be replaced, and Roil did not write it; move it away",
                                 file.string()));
  }
  const bool is_new_folder = create_directories(folder);
  replace_text(file, script, Replacing::unrecorded);
  const std::optional<std::string> said = output_of({"sbatch", "--parsable", file});
  if (!said) {
    // A refusal leaves the folder as it was.
    earlier ? replace_text(file, *earlier, Replacing::unrecorded) : void(remove(file));
    if (is_new_folder) remove(folder);
    throw InputError("sbatch did not take this job; --dry-run shows its script");
  }
  const std::string job = said->substr(0, said->find_first_of(";\n"));
  report["job"] = job;
  report["folder"] = folder.string();
  console.result(report.to_json(), fmt::format("submitted job {}; to follow it: {} status {}", job,
                                               program.name, shell_quote(output_path(options))));
  return finished;
}

}  // namespace roil::driver
