#pragma once

#include <string>
#include <vector>

#include "roil/driver/program.hpp"

namespace roil::driver {

/// What `submit` asks Slurm for.
struct JobRequest {
  int ranks = 1;
  bool has_gpus = false;
  /// For sbatch: the GPUs, tasks and cores that the user's options leave unsaid. Slurm refuses a
  /// job that asks for one of them in two ways, such as GPUs with a type and without.
  std::vector<std::string> own_options;
  /// Those after `--`, but for srun's --mpi, whose value is in `mpi`.
  std::vector<std::string> user_options;
  std::string mpi;
};

/// Throws InputError if the options contradict each other.
JobRequest plan_job(const Options& options);

}  // namespace roil::driver
