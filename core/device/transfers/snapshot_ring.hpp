#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "roil/device/buffer.hpp"

namespace roil {

/// Carries snapshots to the host on a stream of its own, while the compute stream goes on. It has
/// a fixed number of slots, so a slow consumer slows the run and memory doesn't grow.
class SnapshotRing {
  struct Slot;

 public:
  /// A snapshot that is being copied. Its slot is freed when the last copy of the ticket is
  /// destroyed, which must happen before the ring is.
  class Ticket {
   public:
    /// Waits for the copy, on any thread.
    const std::byte* wait() const;

   private:
    friend class SnapshotRing;
    std::shared_ptr<Slot> slot_;
  };

  SnapshotRing(Stream& compute, std::size_t slot_bytes, int slots);
  ~SnapshotRing();

  /// Waits for a free slot, calls `gather` to enqueue the work that fills the slot's device memory,
  /// and starts to copy the first `bytes` to the host.
  Ticket send(std::size_t bytes, const std::function<void(std::byte*)>& gather);

 private:
  Stream& compute_;
  Stream copy_;
  Event gathered_;
  std::vector<std::unique_ptr<Slot>> slots_;
  std::mutex mutex_;
  std::condition_variable freed_;
  std::vector<Slot*> free_;
};

}  // namespace roil
