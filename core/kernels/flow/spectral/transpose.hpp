#pragma once

#include <vector>

#include "roil/device/parallel_for.hpp"
#include "roil/device/rounding.hpp"
#include "roil/device/transfers/buffer_exchange.hpp"
#include "roil/flow/spectral/local_modes.hpp"

namespace roil::spectral {

/// The first and the number of the columns that one rank holds.
struct Holding {
  int first, count;
};

/// Between some layers with all columns, and a parcel that has each rank's columns by themselves.
template <class Real>
struct Repack {
  const Holding* by_column;
  int columns, room;
  Complex<Real>*layers, *parcel;
  bool unpacks;

  ROIL_HD void operator()(int place) const {
    const int line = place / columns, column = place - line * columns;
    const auto [first, count] = by_column[column];
    Complex<Real>& packed = parcel[3 * room * first + line * count + column - first];
    (unpacks ? layers[place] : packed) = unpacks ? packed : layers[place];
  }
};

/// Bundles hold a rank's columns in all layers. They lend out its layers with all columns, a few at
/// a time. While those are worked on, the next are on their way from the other ranks, and the last
/// on their way back.
template <class Real>
class Bundles {
  using Mode = Complex<Real>;

 public:
  /// Bundles, by their numbers.
  struct Range {
    int first, end;
  };

  struct Chunk {
    /// Among this rank's layers.
    int first, layers;
    Mode* data;
    std::int64_t bundle_size;

    Mode* of(int bundle) const { return data + bundle * bundle_size; }
  };

  /// `room` is the most layers in a chunk, and is the same on all ranks.
  Bundles(Stream& stream, const HeldModes& held, int count, int room)
      : stream_(stream),
        ranks_(stream.device().ranks()),
        held_(held),
        room_(room),
        bundle_size_(std::int64_t{3} * held.layers() * held.columns),
        chunk_size_(3 * room * held.all_columns()),
        memory_(stream, count * bundle_size_),
        exchange_(stream) {
    if (ranks_.size() == 1) return;
    std::vector<Holding> by_column;
    for (int rank = 0; rank < ranks_.size(); ++rank) {
      const HeldModes other(held.modes, rank, ranks_.size());
      holdings_.push_back({other.first_column, other.columns});
      by_column.insert(by_column.end(), other.columns, holdings_.back());
    }
    by_column_ = Buffer(stream, by_column);
    for (Buffer<Mode>* buffer : {&layers_, &parcels_[0], &parcels_[1]})
      *buffer = Buffer<Mode>(stream, count * chunk_size_);
  }

  Mode* operator[](int bundle) const { return memory_.data() + bundle * bundle_size_; }

  /// Calls `work(chunk)` for all of this rank's layers.
  template <class Work>
  void each_chunk(Range read, Range written, Work work) {
    const int rounds = ceil_div(ceil_div(held_.layers(), ranks_.size()), room_);
    if (ranks_.size() == 1) {
      for (int round = 0; round < rounds; ++round) {
        work(Chunk{round * room_, layers_in(0, round), memory_.data() + round * chunk_size_,
                   bundle_size_});
      }
      return;
    }
    exchange_.mark();
    exchange(0, read, true);
    for (int round = 0; round <= rounds; ++round) {
      exchange_.mark();
      if (const int layers = layers_in(ranks_.rank(), round); layers > 0) {
        repack(round, read, true);
        work(Chunk{round * room_, layers, layers_.data(), chunk_size_});
        repack(round, written, false);
      }
      if (round > 0) exchange(round - 1, written, false);
      if (round + 1 < rounds) exchange(round + 1, read, true);
    }
  }

 private:
  int first_layer(int rank, int round = 0) const {
    return fluid::start_of_part(held_.layers(), rank, ranks_.size()) + round * room_;
  }
  int layers_in(int rank, int round) const {
    return std::clamp(first_layer(rank + 1) - first_layer(rank, round), 0, room_);
  }
  Mode* parcel(int round, int bundle) const {
    return parcels_[round % 2].data() + bundle * chunk_size_;
  }

  void repack(int round, Range range, bool unpacks) {
    for (int bundle = range.first; bundle < range.end; ++bundle) {
      parallel_for(
          stream_, "repack", 3 * layers_in(ranks_.rank(), round) * held_.all_columns(),
          Repack<Real>{by_column_.data(), held_.all_columns(), room_,
                       layers_.data() + bundle * chunk_size_, parcel(round, bundle), unpacks});
    }
  }

  void exchange(int round, Range range, bool fetches) {
    BufferExchange::Messages sent, received;
    for (int bundle = range.first; bundle < range.end; ++bundle) {
      for (int rank = 0; rank < ranks_.size(); ++rank) {
        const auto [first, count] = holdings_[rank];
        Communicator::Message from{
            rank, (*this)[bundle] + std::int64_t{3} * first_layer(rank, round) * held_.columns,
            3 * sizeof(Mode) * layers_in(rank, round) * held_.columns};
        Communicator::Message to{rank, parcel(round, bundle) + 3 * room_ * first,
                                 3 * sizeof(Mode) * layers_in(ranks_.rank(), round) * count};
        if (!fetches) std::swap(from, to);
        if (rank == ranks_.rank()) {
          stream_.copy(to.data, from.data, to.bytes);
        } else {
          sent.push_back(from), received.push_back(to);
        }
      }
    }
    exchange_.exchange(sent, received);
  }

  Stream& stream_;
  const Communicator& ranks_;
  HeldModes held_;
  int room_;
  std::int64_t bundle_size_, chunk_size_;
  Buffer<Mode> memory_, layers_, parcels_[2];
  std::vector<Holding> holdings_;
  Buffer<Holding> by_column_;
  BufferExchange exchange_;
};

}  // namespace roil::spectral
