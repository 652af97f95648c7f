#pragma once

#include <stdexcept>
#include <string>

namespace roil {

/// Several processes were started together, and can't reach each other through MPI.
struct LauncherError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What the environment tells of the mpirun or srun that has started this process.
struct Launcher {
  /// Starts no MPI, and waits for no other process.
  static Launcher find();

  /// The processes that it has started. One if there is no launcher, and zero if it doesn't tell.
  int count = 1;
  /// The variable that says so, such as "PMI_SIZE=4".
  std::string evidence;
  /// Whether it offers PMI or PMIx, through which MPI's processes find each other.
  bool has_pmi = false;
  /// Open MPI's mpirun, which kills its processes very soon after it has asked them to stop.
  bool is_open_mpi = false;
  /// The program that the first rank runs, if this is a later rank and the launcher tells.
  std::string first_rank_program;
};

/// Whether to hand MPI pointers into a GPU's memory, which the user must ask for. A library that
/// supports CUDA may still fail on this network, or where a job hides the ranks' cards from each
/// other. Messages through pinned host memory always work.
bool uses_gpu_aware_mpi(bool library_supports_cuda);

/// What `srun --mpi` should be for this build's MPI, and a pattern for each kind that serves.
struct PmiKinds {
  const char *preferred, *pattern;
};
PmiKinds pmi_kinds();

}  // namespace roil
