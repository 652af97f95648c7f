#pragma once

#include <string>
#include <vector>

#include "roil/driver/program.hpp"

namespace roil::driver {

/// What `submit` asks Slurm for.
struct JobRequest {
  int ranks = 1;
  bool has_gpus = false;
  /// The sbatch options that Roil adds, for the GPUs, tasks and cores that the user's options leave
  /// open. Slurm refuses a job that asks for a resource in two ways, such as GPUs with a type and
  /// without.
  std::vector<std::string> added_options;
  /// The user's sbatch options, given after `--`. srun's --mpi is taken out, and its value is in
  /// `mpi`.
  std::vector<std::string> user_options;
  std::string mpi;
};

/// Throws InputError if the options contradict each other.
JobRequest plan_job(const Options& options);

}  // namespace roil::driver
