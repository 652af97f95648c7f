#pragma once

// One instance of PLUMED, whose library is loaded at run time.
//
// It lives in a child process, for two reasons. PLUMED reads and writes in the current folder,
// which all threads of a process share. And its build may need another C++ library or another MPI
// than Roil has loaded, so it gets a namespace of libraries of its own, which Roil's threads would
// upset.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include <sys/types.h>

#include "roil/md/state/tally.hpp"
#include "roil/model/box.hpp"

namespace roil::mdsim {

struct PlumedSettings {
  /// The folder to work in, and the input file's name there.
  std::filesystem::path folder, input;
  std::vector<double> masses, charges;
  /// kT is zero without a thermostat.
  double timestep, thermal_energy;
  bool is_reduced;
  Periodic periodic;
  bool restarts = false;
};

/// What the two processes tell each other.
struct PlumedMailbox;

/// All functions throw InputError, with PLUMED's message if it has one.
class PlumedProcess {
 public:
  /// Loads the library, and reads the input.
  explicit PlumedProcess(const PlumedSettings& settings);
  PlumedProcess(const PlumedProcess&) = delete;
  PlumedProcess& operator=(const PlumedProcess&) = delete;
  /// Has PLUMED close its files.
  ~PlumedProcess();

  /// The atoms that `evaluate` needs at this step.
  std::span<const int> prepare(std::int64_t step);
  /// By atom. The caller fills in the positions of the atoms that are needed.
  std::span<Vec3d> positions();
  std::span<Vec3d> forces();
  md::EnergyAndVirial evaluate(const Box& box);
  /// Has PLUMED add to its biases and print for the step that was evaluated, and prepare the next.
  /// It doesn't wait, so the device can go on meanwhile.
  void update();
  /// Hands all that PLUMED has printed to the operating system.
  void flush();

 private:
  void send(char command);
  void wait();
  void stop();

  std::shared_ptr<PlumedMailbox> mailbox_;
  pid_t child_ = 0;
  int socket_ = -1;
  bool is_busy_ = false, is_prepared_ = false;
};

}  // namespace roil::mdsim
