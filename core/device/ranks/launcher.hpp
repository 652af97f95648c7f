#pragma once

#include <stdexcept>
#include <string>

namespace roil {

/// Several processes were started together, and can't reach each other through MPI.
struct LauncherError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The mpirun or srun that has started this process, as its environment variables describe it.
struct Launcher {
  /// Reads the environment only: it neither initialises MPI nor waits for other processes.
  static Launcher find();

  /// The number of processes launched: one without a launcher, and zero if the launcher doesn't
  /// say.
  int count = 1;
  /// The variable that `count` was read from, such as "PMI_SIZE=4".
  std::string evidence;
  /// Whether it offers PMI or PMIx, through which MPI's processes find each other.
  bool has_pmi = false;
  /// Open MPI's mpirun, which kills its processes very soon after it has asked them to stop.
  bool is_open_mpi = false;
  /// The program that rank 0 runs. Empty on rank 0, and where the launcher doesn't say.
  std::string first_rank_program;
};

/// Whether to hand MPI pointers into a GPU's memory, which the user must ask for. A library that
/// supports CUDA may still fail on this network, or where a job hides the ranks' cards from each
/// other. Messages through pinned host memory always work.
bool uses_gpu_aware_mpi(bool library_supports_cuda);

/// The value of `srun --mpi` that suits this build's MPI best, and a regular expression for all
/// values that work.
struct PmiKinds {
  const char *preferred, *pattern;
};
PmiKinds pmi_kinds();

}  // namespace roil
