#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "roil/model/errors.hpp"

namespace roil {

/// Named arrays and texts: the contents of a checkpoint. Slashes in names make groups.
class Archive {
 public:
  using Reals = std::vector<double>;
  using Integers = std::vector<std::int64_t>;
  using Value = std::variant<Reals, Integers, std::string>;

  /// Where the bytes that one rank holds lie among the `whole` of an array: in `runs` stretches of
  /// `length`, which begin at `first` and follow each other at `stride`.
  struct Share {
    std::size_t whole, first, length, runs = 1, stride = 0;
  };

  /// An array that is not in memory, since no one rank may have room for it.
  struct Distant {
    bool holds_reals;
    std::size_t size;
    /// Fills the span with the bytes from that one on. Both are at whole numbers' bounds.
    std::function<void(std::size_t, std::span<std::byte>)> read;

    /// All zero.
    Value make_room(std::size_t count) const;
  };

  void put(const std::string& name, Value value) { entries_[name] = std::move(value); }
  void put_distant(const std::string& name, Distant array) { distant_[name] = std::move(array); }
  /// `value` begins with the share's bytes. Unless they are all, it becomes a distant array in
  /// which the rest read as zeros.
  void put_share(const std::string& name, Value value, const Share& share);

  bool contains(const std::string& name) const {
    return entries_.contains(name) || distant_.contains(name);
  }
  const std::map<std::string, Value>& entries() const { return entries_; }
  const std::map<std::string, Distant>& distant() const { return distant_; }

  /// It fetches a distant array.
  template <class T>
  const T& get(const std::string& name) const {
    const T* value = std::get_if<T>(find(name));
    if (!value) throw InputError("the checkpoint has no usable '" + name + "'");
    return *value;
  }

  template <class T>
  const T& get(const std::string& name, std::size_t size) const {
    const T& value = get<T>(name);
    if (value.size() != size) throw InputError("the checkpoint's '" + name + "' has a wrong size");
    return value;
  }

  /// Copies the bytes of a share, and fetches no more than those.
  void get_share(const std::string& name, const Share& share, void* to) const;

  static std::span<std::byte> bytes_of(Value& value);
  /// The numbers that hold so many bytes.
  static std::size_t words_for(std::size_t bytes) { return (bytes + word - 1) / word; }
  static constexpr std::size_t word = 8;

 private:
  const Value* find(const std::string& name) const;

  std::map<std::string, Value> entries_;
  std::map<std::string, Distant> distant_;
  mutable std::map<std::string, Value> fetched_;
};

}  // namespace roil
