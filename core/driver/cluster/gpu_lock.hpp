#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace roil::driver {

/// Picks the least busy of some GPUs, and locks a numbered slot on it. Other runs on this machine
/// see the lock until it is destroyed or its process ends, so runs that start together spread over
/// the cards.
class GpuLock {
 public:
  /// `cards` are UUIDs. `rank` and `ranks` count the run's processes on this node.
  GpuLock(const std::vector<std::string>& cards, int rank, int ranks);
  GpuLock(const GpuLock&) = delete;
  GpuLock& operator=(const GpuLock&) = delete;
  ~GpuLock();

  /// The chosen card's index in `cards`.
  std::size_t card() const { return card_; }

 private:
  bool take(const std::string& card, int place);

  std::size_t card_ = 0;
  int socket_ = -1;
};

}  // namespace roil::driver
