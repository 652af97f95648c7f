#include "roil/driver/cluster/job_request.hpp"

#include <algorithm>
#include <cstdlib>
#include <regex>

#include <fmt/core.h>

#include "roil/device/ranks/launcher.hpp"

namespace roil::driver {
namespace {

/// The user's options for sbatch, read as it reads them.
class SbatchOptions {
 public:
  explicit SbatchOptions(const std::vector<std::string>& words) : words_(words) {}

  /// The last of `--name=VALUE`, `--name VALUE`, `-xVALUE` and `-x VALUE`. Empty if there is none.
  std::string value(const std::string& name, const std::string& letter = "") const {
    std::string found;
    for (std::size_t k = 0; k < words_.size(); ++k) {
      const std::string& word = words_[k];
      if (word == name || word == letter) {
        found = k + 1 < words_.size() ? words_[k + 1] : "";
      } else if (word.starts_with(name + "=")) {
        found = word.substr(name.size() + 1);
      } else if (!letter.empty() && word.starts_with(letter)) {
        found = word.substr(letter.size());
      }
    }
    return found;
  }

  /// The least of a range such as "2-4". Zero if the option is not given.
  int number(const std::string& name, const std::string& letter = "") const {
    return std::clamp(std::atoi(value(name, letter).c_str()), 0, 1 << 20);
  }

  /// A request for GPUs. As in sbatch, the environment variable overrides the script's options.
  std::string gpus(const char* variable, const std::string& name,
                   const std::string& letter = "") const {
    const char* inherited = std::getenv(variable);
    return inherited && *inherited != 0 ? inherited : value(name, letter);
  }

 private:
  const std::vector<std::string>& words_;
};

/// The sum of the counts in a list whose entries have this `form`. One with no count asks for one.
int count_in(const std::string& list, const char* form) {
  const std::regex entry(fmt::format("(?:^|,){}(?=,|$)", form));
  int sum = 0;
  for (std::sregex_iterator found(list.begin(), list.end(), entry), end; found != end; ++found)
    sum += found->length(1) > 0 ? std::stoi(found->str(1)) : 1;
  return sum;
}

/// "[TYPE:]COUNT", and the "gpu[:TYPE][:COUNT]" of --gres.
constexpr const char *typed_count = R"((?:[^:,]+:)?(\d{1,6}))",
                     *gpu_resource = R"((?:gres[:/])?gpu(?::[^:,]+)??(?::(\d{1,6}))?)";

/// The GPUs that the user's options ask for.
struct GpuOptions {
  explicit GpuOptions(const SbatchOptions& given)
      : in_all(given.gpus("SBATCH_GPUS", "--gpus", "-G")),
        for_each_task(given.gpus("SBATCH_GPUS_PER_TASK", "--gpus-per-task")),
        total(count_in(in_all, typed_count)),
        per_task(count_in(for_each_task, typed_count)),
        per_node(
            std::max({count_in(given.gpus("SBATCH_GRES", "--gres"), gpu_resource),
                      count_in(given.gpus("SBATCH_GPUS_PER_NODE", "--gpus-per-node"), typed_count),
                      count_in(given.value("--gpus-per-socket"), typed_count) *
                          std::max(given.number("--sockets-per-node"), 1)})) {}

  bool any() const { return total + per_task + per_node > 0; }

  /// As typed, for --gpus and --gpus-per-task.
  std::string in_all, for_each_task;
  int total, per_task, per_node;
};

/// The number of GPUs that the run will use.
int count_gpus(const Options& options, const GpuOptions& asked, int nodes) {
  const int implied = asked.total > 0 ? asked.total : std::max(asked.per_node, 1) * nodes;
  const int gpus = options.job.gpus.value_or(options.device == "cpu" ? 0 : implied);
  if (options.device.starts_with("gpu:")) {
    if (options.job.gpus > 1) {
      throw InputError(
          fmt::format("--device {}: names one GPU; with --gpus, leave it out", options.device));
    }
    if (gpus > 0) return 1;
  }
  if (options.device != "auto" && (gpus == 0) != (options.device == "cpu")) {
    throw InputError(fmt::format("--gpus: {} contradicts --device {}", gpus, options.device));
  }
  return gpus;
}

/// The number of tasks, or zero if the options don't say.
int count_tasks(const SbatchOptions& given, int nodes, int gpus) {
  if (const int tasks = given.number("--ntasks", "-n"); tasks > 0) return tasks;
  return std::max(given.number("--ntasks-per-node") * nodes,
                  given.number("--ntasks-per-gpu") * gpus);
}

/// The --gpu-bind that goes with this --gpus-per-task. Empty where Slurm's default serves.
std::string gpu_binding(const std::string& per_task) {
  if (per_task.empty()) return "";
  // By default each rank's card is hidden from the others, and CUDA-aware MPI must see them.
  if (uses_gpu_aware_mpi(true)) return "none";
  // This is the default too, but with a type Slurm 22.05 leaves CUDA_VISIBLE_DEVICES blank.
  const bool has_type = per_task.find(':') != std::string::npos;
  return has_type ? fmt::format("per_task:{}", count_in(per_task, typed_count)) : "";
}

std::vector<std::string> without_mpi(const std::vector<std::string>& words) {
  std::vector<std::string> rest;
  for (std::size_t k = 0; k < words.size(); ++k) {
    if (words[k] == "--mpi") {
      ++k;
    } else if (!words[k].starts_with("--mpi=")) {
      rest.push_back(words[k]);
    }
  }
  if (!rest.empty() && !rest.front().starts_with('-'))
    throw InputError(fmt::format("'{}': expected an option for sbatch, after --", rest.front()));
  return rest;
}

}  // namespace

JobRequest plan_job(const Options& options) {
  const SbatchOptions given(options.job.sbatch_options);
  const GpuOptions asked(given);
  const int nodes = std::max(given.number("--nodes", "-N"), 1);
  const int gpus = count_gpus(options, asked, nodes), tasks = count_tasks(given, nodes, gpus);
  JobRequest request{.ranks = tasks > 0 ? tasks : std::max(gpus, nodes),
                     .has_gpus = gpus > 0,
                     .user_options = without_mpi(options.job.sbatch_options),
                     .mpi = given.value("--mpi")};
  const auto add = [&](const char* name, const auto& value) {
    request.added_options.push_back(fmt::format("{}={}", name, value));
  };

  if (tasks == 0 && (request.ranks > 1 || asked.per_task > 0)) add("--ntasks", request.ranks);
  // Each node must get as many ranks as GPUs.
  const bool has_gpu_each = gpus > 1 && gpus == request.ranks && asked.per_task == 0 &&
                            given.number("--ntasks-per-gpu") == 0;
  std::string per_task = asked.for_each_task;
  if (!asked.any() && gpus > 0) {
    has_gpu_each ? add("--gpus-per-task", per_task = "1") : add("--gpus", gpus);
  } else if (has_gpu_each && tasks == 0 && asked.per_node > 0) {
    add("--ntasks-per-node", std::min(asked.per_node, gpus));
  } else if (has_gpu_each && asked.total == gpus && asked.per_node == 0 &&
             asked.in_all.find(',') == std::string::npos) {
    // With the same type, if there is one.
    per_task = asked.in_all.substr(0, asked.in_all.find(':') + 1) + "1";
    add("--gpus-per-task", per_task);
  }
  if (const std::string binding = gpu_binding(per_task); request.ranks > 1 && !binding.empty())
    add("--gpu-bind", binding);
  if (options.threads > 0 && given.value("--cpus-per-gpu").empty())
    add("--cpus-per-task", options.threads);
  return request;
}

}  // namespace roil::driver
