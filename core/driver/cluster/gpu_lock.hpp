#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace roil::driver {

/// A place on the least busy of some GPUs, which other runs on this machine see until it is
/// destroyed or its process ends. Runs that start in the same instant get different places.
class GpuClaim {
 public:
  /// `cards` are UUIDs. This is `rank` of the run's `ranks` on this machine.
  GpuClaim(const std::vector<std::string>& cards, int rank, int ranks);
  GpuClaim(const GpuClaim&) = delete;
  GpuClaim& operator=(const GpuClaim&) = delete;
  ~GpuClaim();

  /// Its index in `cards`.
  std::size_t card() const { return card_; }

 private:
  bool take(const std::string& card, int place);

  std::size_t card_ = 0;
  int socket_ = -1;
};

}  // namespace roil::driver
