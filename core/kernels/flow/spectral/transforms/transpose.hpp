#pragma once

// The transposition between columns and layers, which is all that ranks exchange in a transform.

#include <vector>

#include "roil/device/parallel_for.hpp"
#include "roil/device/rounding.hpp"
#include "roil/device/transfers/buffer_exchange.hpp"
#include "roil/flow/spectral/modes/local_modes.hpp"

namespace roil::spectral {

/// The columns that one rank holds.
struct ColumnRange {
  int first, count;
};

/// Copies between a chunk of layers with all columns, and a message in which each rank's columns
/// are contiguous.
template <class Real>
struct RepackColumns {
  /// For each column, the range of the rank that holds it.
  const ColumnRange* by_column;
  int columns, max_layers;
  Complex<Real>*layers, *message;
  bool unpacks;

  ROIL_HD void operator()(int place) const {
    const int line = place / columns, column = place - line * columns;
    const auto [first, count] = by_column[column];
    Complex<Real>& packed = message[3 * max_layers * first + line * count + column - first];
    (unpacks ? layers[place] : packed) = unpacks ? packed : layers[place];
  }
};

/// Owns pencil arrays, which hold this rank's columns in all layers, and presents them as this
/// rank's layers with all columns, a chunk at a time. While one chunk is worked on, the next is on
/// its way from the other ranks, and the last on its way back.
template <class Real>
class Transposer {
  using Mode = Complex<Real>;

 public:
  /// Pencil arrays, by their indices.
  struct Range {
    int first, end;
  };

  struct Chunk {
    /// `first` counts among this rank's layers.
    int first, layers;
    Mode* data;
    std::int64_t array_size;

    Mode* of(int array) const { return data + array * array_size; }
  };

  /// `max_layers` is the most in a chunk, and must be the same on all ranks.
  Transposer(Stream& stream, const LocalModes& local, int count, int max_layers)
      : stream_(stream),
        ranks_(stream.device().ranks()),
        local_(local),
        max_layers_(max_layers),
        array_size_(std::int64_t{3} * local.layers() * local.columns),
        chunk_size_(3 * max_layers * local.all_columns()),
        memory_(stream, count * array_size_),
        exchange_(stream) {
    if (ranks_.size() == 1) return;
    std::vector<ColumnRange> by_column;
    for (int rank = 0; rank < ranks_.size(); ++rank) {
      const LocalModes other(local.modes, rank, ranks_.size());
      rank_columns_.push_back({other.first_column, other.columns});
      by_column.insert(by_column.end(), other.columns, rank_columns_.back());
    }
    by_column_ = Buffer(stream, by_column);
    for (Buffer<Mode>* buffer : {&layers_, &messages_[0], &messages_[1]})
      *buffer = Buffer<Mode>(stream, count * chunk_size_);
  }

  Mode* operator[](int array) const { return memory_.data() + array * array_size_; }

  /// Calls `work(chunk)` for all of this rank's layers. Only the arrays in `read` are fetched, and
  /// only those in `written` are sent back.
  template <class Work>
  void each_chunk(Range read, Range written, Work work) {
    const int rounds = ceil_div(ceil_div(local_.layers(), ranks_.size()), max_layers_);
    if (ranks_.size() == 1) {
      for (int round = 0; round < rounds; ++round) {
        work(Chunk{round * max_layers_, layers_in(0, round), memory_.data() + round * chunk_size_,
                   array_size_});
      }
      return;
    }
    exchange_.mark();
    exchange(0, read, true);
    for (int round = 0; round <= rounds; ++round) {
      exchange_.mark();
      if (const int layers = layers_in(ranks_.rank(), round); layers > 0) {
        repack(round, read, true);
        work(Chunk{round * max_layers_, layers, layers_.data(), chunk_size_});
        repack(round, written, false);
      }
      if (round > 0) exchange(round - 1, written, false);
      if (round + 1 < rounds) exchange(round + 1, read, true);
    }
  }

 private:
  int first_layer(int rank, int round = 0) const {
    return fluid::start_of_part(local_.layers(), rank, ranks_.size()) + round * max_layers_;
  }
  int layers_in(int rank, int round) const {
    return std::clamp(first_layer(rank + 1) - first_layer(rank, round), 0, max_layers_);
  }
  Mode* message(int round, int array) const {
    return messages_[round % 2].data() + array * chunk_size_;
  }

  void repack(int round, Range range, bool unpacks) {
    for (int array = range.first; array < range.end; ++array) {
      parallel_for(stream_, "repack", 3 * layers_in(ranks_.rank(), round) * local_.all_columns(),
                   RepackColumns<Real>{by_column_.data(), local_.all_columns(), max_layers_,
                                       layers_.data() + array * chunk_size_, message(round, array),
                                       unpacks});
    }
  }

  void exchange(int round, Range range, bool fetches) {
    BufferExchange::Messages sent, received;
    for (int array = range.first; array < range.end; ++array) {
      for (int rank = 0; rank < ranks_.size(); ++rank) {
        const auto [first, count] = rank_columns_[rank];
        Communicator::Message from{
            rank, (*this)[array] + std::int64_t{3} * first_layer(rank, round) * local_.columns,
            3 * sizeof(Mode) * layers_in(rank, round) * local_.columns};
        Communicator::Message to{rank, message(round, array) + 3 * max_layers_ * first,
                                 3 * sizeof(Mode) * layers_in(ranks_.rank(), round) * count};
        if (!fetches) std::swap(from, to);
        if (rank == ranks_.rank()) {
          stream_.copy(to.data, from.data, to.bytes);
        } else {
          sent.push_back(from);
          received.push_back(to);
        }
      }
    }
    exchange_.exchange(sent, received);
  }

  Stream& stream_;
  const Communicator& ranks_;
  LocalModes local_;
  int max_layers_;
  std::int64_t array_size_, chunk_size_;
  Buffer<Mode> memory_, layers_, messages_[2];
  std::vector<ColumnRange> rank_columns_;
  Buffer<ColumnRange> by_column_;
  BufferExchange exchange_;
};

}  // namespace roil::spectral
