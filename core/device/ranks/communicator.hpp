#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace roil {

/// Ends the wait of one rank for another that will never answer. The first rank gets the other's
/// reason, and the rest get no text.
struct RankFailure : std::runtime_error {
  RankFailure(int status, const std::string& reason) : std::runtime_error(reason), status(status) {}

  int status;
};

/// The processes that share a piece of work over MPI. By default, this one alone.
///
/// All ranks call each function together, from the thread that joined. Any may throw RankFailure.
class Communicator {
 public:
  /// Those that mpirun or srun has started with this one, if all have the same `purpose`.
  static Communicator join(const std::string& purpose);
  /// Comes last. The first rank passes its status to the others, whose own it replaces.
  int leave(int status) const;
  /// Has the first rank throw RankFailure when it next waits for this one.
  void give_up(int status, const std::string& reason) const;

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  /// The same among the ranks on this machine.
  int rank_on_node() const { return rank_on_node_; }
  int size_on_node() const { return size_on_node_; }

  /// Each rank's values, one rank after another. All give as many.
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
  /// The same for any numbers of values.
  template <class T>
  std::vector<T> all_gather_uneven(std::vector<T> values) const;

  /// Replaces structs of doubles with their sums over the ranks, in the same bits on each.
  template <class Sums>
  std::vector<Sums> sum(std::vector<Sums> values) const {
    constexpr std::size_t bytes = sizeof(Sums);
    add({reinterpret_cast<double*>(values.data()), values.size() * (bytes / sizeof(double))});
    return values;
  }
  /// NaN beats all numbers.
  double max(double value) const;

  /// Each byte is zero on all ranks but one. The first rank gets that one's.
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
  /// Between two ranks, messages arrive in the order of their sending.
  void exchange(const std::vector<Message>& sent, const std::vector<Message>& received) const;
  /// Whether the messages may lie in a GPU's memory.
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
