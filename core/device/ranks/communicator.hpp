#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace roil {

/// Thrown on a rank that waits for another which has failed. The root gets the failed rank's
/// message, and the other ranks an empty one.
struct RankFailure : std::runtime_error {
  RankFailure(int status, const std::string& reason) : std::runtime_error(reason), status(status) {}

  int status;
};

/// The MPI processes that share a piece of work. A default Communicator has one rank, and needs no
/// MPI.
///
/// All operations are collective, and are called from the thread that called `join`. Any of them
/// may throw RankFailure.
class Communicator {
 public:
  /// The processes that mpirun or srun has started together. Unless all give the same `purpose`,
  /// each gets a Communicator of one rank.
  static Communicator join(const std::string& purpose);
  /// The last call on each rank. Returns the root's exit status on all ranks.
  int leave(int status) const;
  /// Makes the root throw RankFailure when it next waits for this rank.
  void report_failure(int status, const std::string& reason) const;

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  /// Rank and size among the processes on this node.
  int rank_on_node() const { return rank_on_node_; }
  int size_on_node() const { return size_on_node_; }

  /// The values of all ranks, in rank order. Each rank gives the same number.
  template <class T>
  std::vector<T> all_gather(std::span<const T> values) const {
    std::vector<T> all(values.size() * size_);
    gather_bytes(std::as_bytes(values), all.data());
    return all;
  }
  template <class T>
  std::vector<T> all_gather_one(const T& value) const {
    return all_gather(std::span(&value, 1));
  }
  /// Like `all_gather`, where ranks give different numbers of values.
  template <class T>
  std::vector<T> all_gather_uneven(std::vector<T> values) const;

  /// An all-reduce of structs of doubles. It adds in rank order, so every rank gets the same bits.
  template <class Sums>
  std::vector<Sums> sum(std::vector<Sums> values) const {
    constexpr std::size_t bytes = sizeof(Sums);
    add({reinterpret_cast<double*>(values.data()), values.size() * (bytes / sizeof(double))});
    return values;
  }
  /// The maximum over the ranks. NaN counts as larger than any number.
  double max(double value) const;

  /// A bitwise OR onto the root, for an array of which each rank has filled its own part and left
  /// the rest zero.
  void merge(std::span<std::byte> bytes) const;
  template <class T>
  std::vector<T> merged(std::vector<T> values) const {
    merge(std::as_writable_bytes(std::span(values)));
    return values;
  }

  struct Message {
    int rank;
    void* data;
    std::size_t bytes;
  };
  /// Point-to-point sends and receives. Between two ranks, messages arrive in the order of sending.
  void exchange(const std::vector<Message>& sent, const std::vector<Message>& received) const;
  /// Whether messages may lie in a GPU's memory (CUDA-aware MPI).
  bool is_gpu_aware() const;

  class Transport;

 private:
  void gather_bytes(std::span<const std::byte> own, void* all) const;
  void add(std::span<double> values) const;

  int rank_ = 0, size_ = 1, rank_on_node_ = 0, size_on_node_ = 1;
  std::shared_ptr<Transport> transport_;
};

template <class T>
std::vector<T> Communicator::all_gather_uneven(std::vector<T> values) const {
  const std::vector<std::size_t> sizes = all_gather_one(values.size());
  std::size_t most = 0;
  for (const std::size_t size : sizes) most = size > most ? size : most;
  values.resize(most);
  const std::vector<T> padded = all_gather<T>(values);
  values.clear();
  for (int rank = 0; rank < size_; ++rank) {
    const auto first = padded.begin() + rank * most;
    values.insert(values.end(), first, first + sizes[rank]);
  }
  return values;
}

}  // namespace roil
