#pragma once

#include <array>

#include "roil/device/transfers/buffer_exchange.hpp"
#include "roil/model/geometry/slab.hpp"

namespace roil::flow {

/// This rank's slab of a grid, and the exchange that keeps its ghost layers up to date.
class Halo {
 public:
  Halo(Stream& stream, const fluid::Grid& whole)
      : ranks_(stream.device().ranks()),
        slab_(whole, ranks_.rank(), ranks_.size()),
        exchange_(stream) {}

  const fluid::Slab& slab() const { return slab_; }
  const Communicator& ranks() const { return ranks_; }

  /// As in `BufferExchange`: `exchange` waits only for the work that was enqueued before this.
  void mark() { exchange_.mark(); }
  /// Trades one message with each neighbour. The arrays are by side, the lower first.
  void exchange(std::array<void*, 2> sent, std::array<void*, 2> received, std::size_t bytes) {
    BufferExchange::Messages out, in;
    // With two ranks in a ring, both messages come from the same rank, and the first is from its
    // lower side.
    for (const int side : {0, 1}) {
      const int to = slab_.neighbours[side], from = slab_.neighbours[1 - side];
      if (to != fluid::Slab::no_rank) out.push_back({to, sent[side], bytes});
      if (from != fluid::Slab::no_rank) in.push_back({from, received[1 - side], bytes});
    }
    exchange_.exchange(out, in);
  }

  /// Renews the ghost cells of an array over the slab's grid. An empty array is left alone.
  template <class T>
  void refresh(const Buffer<T>& values) {
    if (slab_.is_global() || values.size() == 0) return;
    const std::int64_t count = fluid::Slab::ghost_layers * slab_.layer_cells();
    T *first = values.data() + slab_.first_cell(), *end = first + slab_.owned_cells();
    mark();
    exchange({first, end - count}, {values.data(), end}, count * sizeof(T));
  }

 private:
  const Communicator& ranks_;
  fluid::Slab slab_;
  BufferExchange exchange_;
};

}  // namespace roil::flow
