#include "roil/device/ranks/launcher.hpp"

#include <cstdlib>

#include <fcntl.h>
#include <unistd.h>

namespace roil {
namespace {

bool is_set(const char* name) { return std::getenv(name) != nullptr; }

int number_in(const char* name) {
  const char* value = std::getenv(name);
  return value ? std::atoi(value) : 0;
}

/// The variable that holds the number of processes, or null. An mpirun in a Slurm job starts its
/// daemons with srun, so the step's tasks come last.
const char* find_size_variable() {
  // MPICH's, Intel's and Cray's launchers set PMI_SIZE, and so does `srun --mpi=pmi2`.
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE"}) {
    if (is_set(name)) return name;
  }
  return is_set("SLURM_STEP_NUM_TASKS") ? "SLURM_STEP_NUM_TASKS" : nullptr;
}

/// `srun -n 8 --pty bash` gives the user its first task, and what they type runs there alone. The
/// tasks of a further srun inherit the variable, but have no terminal.
bool is_in_srun_terminal() {
  if (!is_set("SLURM_PTY_PORT")) return false;
  const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
  if (terminal >= 0) close(terminal);
  return terminal >= 0;
}

}  // namespace

Launcher Launcher::find() {
  Launcher launcher{.is_open_mpi = is_set("OMPI_COMM_WORLD_SIZE")};
  if (number_in("ROIL_ALONE") != 0) return launcher;
  const char* size = find_size_variable();
  if (size) {
    launcher.count = number_in(size);
    launcher.evidence = std::string(size) + '=' + std::to_string(launcher.count);
  } else if (is_set("PMIX_RANK")) {
    launcher.count = 0;
    launcher.evidence = "PMIX_RANK=" + std::to_string(number_in("PMIX_RANK"));
  }
  const bool is_step = launcher.evidence.starts_with("SLURM");
  launcher.has_pmi = is_set("PMIX_RANK") || (size && !is_step);
  if (is_step && is_in_srun_terminal()) launcher.count = 1;
  const char* program = std::getenv("OMPI_COMMAND");
  if (program && number_in("OMPI_COMM_WORLD_RANK") > 0 && number_in("OMPI_NUM_APP_CTX") == 1)
    launcher.first_rank_program = program;
  return launcher;
}

bool uses_gpu_aware_mpi(bool library_supports_cuda) {
  return library_supports_cuda && number_in("ROIL_GPU_AWARE_MPI") != 0;
}

}  // namespace roil
