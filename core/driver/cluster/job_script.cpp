#include "roil/driver/cluster/job_script.hpp"

#include <cmath>

#include <fmt/core.h>

#include "roil/device/ranks/launcher.hpp"
#include "roil/driver/shell.hpp"

namespace roil::driver {

namespace {

constexpr std::string_view script_ending = R"(status=$?

# 75 means that work is left. A job that was cancelled has that too, but is no longer running.
if ((status == 75)); then
  job=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}
  case $(squeue --noheader --states=all --jobs="$job" --format='%T %r') in
    RUNNING* | *TimeLimit) scontrol requeue "$job" ;;
  esac
fi
exit "$status"
)";

/// With a backslash before each backslash and each `special`.
std::string escaped(const std::string& text, char special) {
  std::string result;
  for (const char c : text)
    result += c == special || c == '\\' ? std::string{'\\', c} : std::string{c};
  return result;
}

/// Quotes a word for an #SBATCH line, where a shell's rules don't apply and `$` is literal.
std::string sbatch_quote(const std::string& text) {
  if (text.find_first_of("\r\n") != std::string::npos) {
    throw InputError(fmt::format("'{}': Slurm can't take a line break in a name or option", text));
  }
  if (shell_quote(text) == text) return text;
  return '"' + escaped(text, '"') + '"';
}

std::string directives(const Options& options, const JobRequest& request,
                       const std::filesystem::path& folder) {
  const auto minutes = static_cast<std::int64_t>(std::ceil(options.job.seconds / 60));
  std::vector<std::string> words = {
      "--job-name=" + options.deck.stem().string(),
      fmt::format("--time={:02}:{:02}:00", minutes / 60, minutes % 60)};
  words.insert(words.end(), request.added_options.begin(), request.added_options.end());
  words.insert(words.end(), {"--output=" + escaped(folder / "slurm.log", '%'), "--open-mode=append",
                             "--requeue"});
  // The user's options come last, since sbatch lets the last one win.
  words.insert(words.end(), request.user_options.begin(), request.user_options.end());
  std::string lines;
  for (const std::string& word : words)
    lines += (word.starts_with('-') ? "\n#SBATCH " : " ") + sbatch_quote(word);
  return lines.substr(1);
}

/// The lines that start the ranks, up to their command.
std::string srun_lines(const JobRequest& request) {
  // In Slurm 22.05 and 23.02, srun doesn't inherit the job's --cpus-per-task.
  const std::string srun =
      R"(srun ${SLURM_CPUS_PER_TASK:+"--cpus-per-task=$SLURM_CPUS_PER_TASK"} )";
  if (!request.mpi.empty()) return srun + shell_quote("--mpi=" + request.mpi) + " ";
  const PmiKinds kinds = pmi_kinds();
  return fmt::format(
      R"(# The cluster's own way to connect ranks serves, if this build's MPI knows it.
if [[ -z $SLURM_MPI_TYPE ]] && ! scontrol show config | grep -Eq '^MpiDefault.*({0})' &&
  srun --mpi=list 2>&1 | grep -q {1}; then
  export SLURM_MPI_TYPE={1}
fi
{2})",
      kinds.pattern, kinds.preferred, srun);
}

std::string command_of(const Options& options, const JobRequest& request,
                       const std::filesystem::path& folder) {
  std::string command = shell_quote(std::filesystem::read_symlink("/proc/self/exe")) + " run " +
                        shell_quote(absolute(options.deck));
  const auto add = [&](const char* name, const std::string& value) {
    command += fmt::format(" \\\n  {} {}", name, shell_quote(value));
  };
  add("--out", folder);
  // A job that has paid for a GPU must not fall back to the CPU.
  add("--device", options.device != "auto" ? options.device : request.has_gpus ? "gpu" : "cpu");
  add("--precision", options.precision);
  for (const std::string& assignment : options.overrides) add("--set", assignment);
  for (const std::string& sweep : options.sweeps) add("--sweep", sweep);
  if (options.replicas > 0) add("--replicas", std::to_string(options.replicas));
  if (options.at_once > 0) add("--at-once", std::to_string(options.at_once));
  if (options.threads > 0) add("--threads", std::to_string(options.threads));
  if (options.walltime > 0) add("--walltime", fmt::format("{}s", options.walltime));
  if (options.reproducible) command += " --reproducible";
  if (options.overwrite) command += R"( "${first_time[@]}")";
  return command;
}

}  // namespace

std::string job_script(const Options& options, const JobRequest& request,
                       const std::filesystem::path& folder) {
  std::string script =
      fmt::format("{}{}\n\n", script_heading, directives(options, request, folder));
  script +=
      "# The script outlasts a cancel, so that the run has time for its checkpoint.\n"
      "trap : TERM\n";
  // A job inherits the environment of `submit`, which may be that of another job's task.
  script += request.ranks > 1 ? "unset ROIL_ALONE\n" : "export ROIL_ALONE=1\n";
  if (options.overwrite) {
    script += "first_time=()\n((${SLURM_RESTART_COUNT:-0} > 0)) || first_time=(--overwrite)\n";
  }
  return fmt::format("{}cd {} || exit\n{}{}\n{}", script,
                     shell_quote(std::filesystem::current_path()),
                     request.ranks > 1 ? srun_lines(request) : "",
                     command_of(options, request, folder), script_ending);
}

}  // namespace roil::driver
