#pragma once

#include <cassert>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "roil/device/stream.hpp"

namespace roil {

namespace detail {
Handle allocate(Stream& stream, std::size_t bytes);
Handle allocate_pinned(Device& device, std::size_t bytes);
}  // namespace detail

/// A move-only array in a device's memory. It is allocated and freed in the order of one stream,
/// which must outlive it.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;

  /// All bytes start at zero.
  Buffer(Stream& stream, std::size_t size)
      : memory_(detail::allocate(stream, size * sizeof(T))), size_(size) {
    clear(stream);
  }

  Buffer(Stream& stream, const std::vector<T>& values) : Buffer(stream, values.size()) {
    upload(stream, values);
  }

  T* data() const { return static_cast<T*>(memory_.get()); }
  std::size_t size() const { return memory_ ? size_ : 0; }

  void clear(Stream& stream) { stream.fill(data(), 0, size() * sizeof(T)); }

  /// Overwrites the first elements. The caller may change `values` as soon as this returns, unless
  /// they are in pinned memory.
  void upload(Stream& stream, std::span<const T> values) {
    assert(values.size() <= size());
    stream.copy(data(), values.data(), values.size_bytes());
  }

  /// Copies the array to the host, and waits for the stream.
  std::vector<T> download(Stream& stream) const {
    std::vector<T> values(size());
    stream.copy(values.data(), data(), size() * sizeof(T));
    stream.synchronize();
    return values;
  }

 private:
  detail::Handle memory_;
  std::size_t size_ = 0;
};

/// A move-only array in host memory that the device can copy to and from while it computes.
template <class T>
class PinnedBuffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  PinnedBuffer() = default;

  /// The elements start with no particular value.
  PinnedBuffer(Device& device, std::size_t size)
      : memory_(detail::allocate_pinned(device, size * sizeof(T))), size_(size) {}

  T* data() const { return static_cast<T*>(memory_.get()); }
  std::size_t size() const { return memory_ ? size_ : 0; }

 private:
  detail::Handle memory_;
  std::size_t size_ = 0;
};

}  // namespace roil
