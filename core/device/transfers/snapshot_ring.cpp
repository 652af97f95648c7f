#include "roil/device/transfers/snapshot_ring.hpp"

#include <cassert>

namespace roil {

struct SnapshotRing::Slot {
  Buffer<std::byte> on_device;
  PinnedBuffer<std::byte> on_host;
  Event copied;
};

const std::byte* SnapshotRing::Ticket::wait() const {
  slot_->copied.synchronize();
  return slot_->on_host.data();
}

SnapshotRing::SnapshotRing(Stream& compute, std::size_t slot_bytes, int slots)
    : compute_(compute), copy_(compute.device()), gathered_(compute.device()) {
  Device& device = compute.device();
  for (int slot = 0; slot < slots; ++slot) {
    slots_.push_back(
        std::make_unique<Slot>(Slot{{compute, slot_bytes}, {device, slot_bytes}, Event(device)}));
    free_.push_back(slots_.back().get());
  }
}

SnapshotRing::~SnapshotRing() {
  // A copy that nobody waited for may still be using its buffers.
  try {
    copy_.synchronize();
  } catch (const DeviceError&) {
    // A card that has failed copies nothing more.
  }
}

SnapshotRing::Ticket SnapshotRing::send(std::size_t bytes,
                                        const std::function<void(std::byte*)>& gather) {
  std::unique_lock lock(mutex_);
  freed_.wait(lock, [this] { return !free_.empty(); });
  Slot* slot = free_.back();
  free_.pop_back();
  lock.unlock();

  Ticket ticket;
  ticket.slot_ = {slot, [this](Slot* done) {
                    const std::scoped_lock held(mutex_);
                    free_.push_back(done);
                    freed_.notify_one();
                  }};
  assert(bytes <= slot->on_host.size());
  compute_.wait(slot->copied);
  gather(slot->on_device.data());
  gathered_.record(compute_);
  copy_.wait(gathered_);
  copy_.copy(slot->on_host.data(), slot->on_device.data(), bytes);
  slot->copied.record(copy_);
  return ticket;
}

}  // namespace roil
