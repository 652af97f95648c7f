#pragma once

#include "roil/device/ranks/communicator.hpp"

namespace roil {

/// The MPI calls behind a Communicator. Only mpi_transport.cpp includes mpi.h.
class Communicator::Transport {
 public:
  /// Null unless a launcher has started several processes. Throws LauncherError if they can't reach
  /// each other.
  static std::shared_ptr<Transport> open();
  virtual ~Transport() = default;

  virtual void gather(std::span<const std::byte> given, void* all) = 0;
  virtual void merge(std::span<std::byte> bytes) = 0;
  virtual void exchange(const std::vector<Message>& sent, const std::vector<Message>& received) = 0;
  virtual void report_failure(int status, const std::string& reason) = 0;
  virtual int leave(int status) = 0;

  int rank = 0, size = 1, rank_on_node = 0, size_on_node = 1;
  bool is_gpu_aware = false;
};

}  // namespace roil
