#pragma once

#include <mutex>
#include <vector>

#include "roil/driver/cluster/signals.hpp"
#include "roil/driver/ensemble/members.hpp"

namespace roil::driver {

const char* status_name(ExitStatus status);

/// Runs an ensemble's members, which are assigned to the ranks round-robin. A rank runs several at
/// once, each on a thread with its own streams.
class MemberRunner {
 public:
  /// The arguments outlive it. Throws DeviceError.
  MemberRunner(const Program& program, const Options& options, const Members& members,
               Console& console);

  /// Throws the InputError that the member would meet when it resumes. Writes nothing.
  void check_resume(int index);

  /// Collective: every rank gets the outcomes of all members.
  std::vector<ExitStatus> execute(const StopSignals& signals);

 private:
  Options options_of(int index) const;
  ExitStatus run_member(int index, const StopSignals& signals);

  const Program& program_;
  const Options& options_;
  const Members& members_;
  Console& console_;
  Device device_;
  int at_once_;
  /// The device and the number of threads that each member gets.
  Options shared_;
  /// Not all the libraries that read inputs may be used by two threads.
  std::mutex reading_;
};

}  // namespace roil::driver
