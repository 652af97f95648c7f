#pragma once

#include <array>

#include "roil/device/transfers/buffer_exchange.hpp"
#include "roil/model/geometry/slab.hpp"

namespace roil::flow {

/// This rank's slab of a grid, and the trade that keeps its ghosts up to date.
class Halo {
 public:
  Halo(Stream& stream, const fluid::Grid& whole)
      : ranks_(stream.device().ranks()),
        slab_(whole, ranks_.rank(), ranks_.size()),
        exchange_(stream) {}

  const fluid::Slab& slab() const { return slab_; }
  const Communicator& ranks() const { return ranks_; }

  /// As the BufferExchange's. Both are by side, the lower first.
  void mark() { exchange_.mark(); }
  void exchange(std::array<void*, 2> sent, std::array<void*, 2> received, std::size_t bytes) {
    BufferExchange::Messages out, in;
    // In a ring of two, the other's first message is from its lower side.
    for (const int side : {0, 1}) {
      const int to = slab_.neighbours[side], from = slab_.neighbours[1 - side];
      if (to != fluid::Slab::no_rank) out.push_back({to, sent[side], bytes});
      if (from != fluid::Slab::no_rank) in.push_back({from, received[1 - side], bytes});
    }
    exchange_.exchange(out, in);
  }

  /// For an array by the cells of the slab's grid, or an empty one.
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
