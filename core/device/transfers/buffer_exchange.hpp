#pragma once

#include <vector>

#include "roil/device/buffer.hpp"
#include "roil/device/ranks/communicator.hpp"

namespace roil {

/// Sends and receives device buffers over MPI, while the device goes on with later work.
class BufferExchange {
 public:
  using Messages = std::vector<Communicator::Message>;

  explicit BufferExchange(Stream& stream);

  /// Later exchanges wait for the work that is on the stream now, and for none enqueued after it.
  void mark() { marked_.record(stream_); }
  /// Returns when all messages have arrived.
  void exchange(const Messages& sent, const Messages& received);

 private:
  Stream& stream_;
  Stream side_;
  Event marked_;
  /// Messages are staged here unless MPI is CUDA-aware.
  PinnedBuffer<std::byte> staging_;
};

}  // namespace roil
