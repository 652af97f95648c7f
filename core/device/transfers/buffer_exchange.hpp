#pragma once

#include <vector>

#include "roil/device/buffer.hpp"
#include "roil/device/ranks/communicator.hpp"

namespace roil {

/// Carries a device's memory to other ranks, while the device goes on with later work.
class BufferExchange {
 public:
  using Messages = std::vector<Communicator::Message>;

  explicit BufferExchange(Stream& stream);

  /// The next trades wait for the work that the stream has now, and for none that follows.
  void mark() { marked_.record(stream_); }
  /// Returns when all has arrived.
  void exchange(const Messages& sent, const Messages& received);

 private:
  Stream& stream_;
  Stream side_;
  Event marked_;
  /// For an MPI that can't reach a GPU's memory.
  PinnedBuffer<std::byte> staging_;
};

}  // namespace roil
