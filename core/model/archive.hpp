#pragma once

// The contents of a checkpoint in memory, independent of the file format.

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

/// A map from names to arrays and texts. Slashes in a name make groups, as in HDF5.
class Archive {
 public:
  using Reals = std::vector<double>;
  using Integers = std::vector<std::int64_t>;
  using Value = std::variant<Reals, Integers, std::string>;

  /// The bytes of a distributed array that one rank holds, like an HDF5 hyperslab: `runs` blocks of
  /// `length` bytes, `stride` bytes apart, from byte `first` of the `whole` array.
  struct Share {
    std::size_t whole, first, length, runs = 1, stride = 0;
  };

  /// An array that is read piece by piece on demand, since it may be too large for one rank's
  /// memory.
  struct LazyArray {
    bool holds_reals;
    std::size_t size;  ///< The number of elements.
    /// Fills the span with the array's bytes from the given offset on. Offset and size are
    /// multiples of `word`.
    std::function<void(std::size_t, std::span<std::byte>)> read;

    /// `count` zeros of the array's type.
    Value allocate(std::size_t count) const;
  };

  void put(const std::string& name, Value value) { entries_[name] = std::move(value); }
  void put_lazy(const std::string& name, LazyArray array) { lazy_arrays_[name] = std::move(array); }
  /// Stores this rank's share of an array, whose bytes are at the start of `value`. Unless the
  /// share is the whole, the entry becomes a lazy array in which the other ranks' bytes read as
  /// zeros.
  void put_share(const std::string& name, Value value, const Share& share);

  /// The entries in memory whose names start with `prefix`, under the rest of their names.
  Archive group(const std::string& prefix) const;
  /// The inverse: adds the entries of `group`, with `prefix` before their names.
  void put_group(const std::string& prefix, const Archive& group);

  bool contains(const std::string& name) const {
    return entries_.contains(name) || lazy_arrays_.contains(name);
  }
  const std::map<std::string, Value>& entries() const { return entries_; }
  const std::map<std::string, LazyArray>& lazy_arrays() const { return lazy_arrays_; }

  /// Throws InputError if the entry is missing or has another type. A lazy array is read whole.
  template <class T>
  const T& get(const std::string& name) const {
    const T* value = std::get_if<T>(find(name));
    if (!value) throw InputError("the checkpoint has no usable '" + name + "'");
    return *value;
  }

  /// Also throws InputError unless the entry has `size` elements.
  template <class T>
  const T& get(const std::string& name, std::size_t size) const {
    const T& value = get<T>(name);
    if (value.size() != size) throw InputError("the checkpoint's '" + name + "' has a wrong size");
    return value;
  }

  /// The number of elements of an array, which is not read. Zero if there is none.
  std::size_t length(const std::string& name) const;

  /// Copies one rank's share of an array to `to`, without reading the rest of a lazy array.
  void get_share(const std::string& name, const Share& share, void* to) const;

  static std::span<std::byte> bytes_of(Value& value);
  /// The number of elements that `bytes` bytes need.
  static std::size_t words_for(std::size_t bytes) { return (bytes + word - 1) / word; }
  /// The size in bytes of an element, real or integer.
  static constexpr std::size_t word = 8;

 private:
  const Value* find(const std::string& name) const;

  std::map<std::string, Value> entries_;
  std::map<std::string, LazyArray> lazy_arrays_;
  mutable std::map<std::string, Value> fetched_;
};

}  // namespace roil
