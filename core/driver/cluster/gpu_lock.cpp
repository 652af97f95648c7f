#include "roil/driver/cluster/gpu_lock.hpp"

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <sstream>

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "roil/driver/shell.hpp"

namespace roil::driver {
namespace {

/// The processes of any program that compute on each card. Asking CUDA would open every card.
std::vector<int> count_processes(const std::vector<std::string>& cards) {
  std::vector<int> counts(cards.size());
  std::istringstream lines(
      output_of({"nvidia-smi", "--query-compute-apps=gpu_uuid", "--format=csv,noheader"},
                Errors::hidden)
          .value_or(""));
  for (std::string card; lines >> card;) {
    const auto found = std::ranges::find(cards, card);
    if (found != cards.end()) ++counts[found - cards.begin()];
  }
  return counts;
}

}  // namespace

GpuLock::GpuLock(const std::vector<std::string>& cards, int rank, int ranks)
    : socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  // Ranks that need all the cards take them in turn.
  const bool has_choice = ranks < std::ssize(cards);
  const std::vector<int> busy =
      has_choice ? count_processes(cards) : std::vector<int>(cards.size());
  // Every card's first slot is tried before any card's second.
  for (int place = 0;; ++place) {
    for (std::size_t k = 0; k < (has_choice ? cards.size() : 1); ++k) {
      card_ = (rank + k) % cards.size();
      if (busy[card_] <= place && take(cards[card_], place)) return;
    }
  }
}

GpuLock::~GpuLock() {
  if (socket_ >= 0) close(socket_);
}

/// The lock is a name in Linux's abstract namespace of sockets, on which nothing listens. Unlike a
/// file, it needs no folder that all users may write to, and leaves nothing behind.
bool GpuLock::take(const std::string& card, int place) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::string name = "roil/" + card + "/" + std::to_string(place);
  const std::size_t length = name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
  // Where a sandbox forbids it, the run goes on without the lock.
  return bind(socket_, reinterpret_cast<const sockaddr*>(&address), size) == 0 ||
         errno != EADDRINUSE;
}

}  // namespace roil::driver
