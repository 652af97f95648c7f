#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "roil/device/device.hpp"

namespace roil {

namespace detail {
/// Owns a back end's stream, event, graph or memory. The CPU needs only the last.
using Handle = std::unique_ptr<void, std::function<void(void*)>>;
}  // namespace detail

class Event;

/// An ordered queue of work. On the CPU, work is done by the time that its call returns.
class Stream {
 public:
  enum class Priority { normal, high };

  explicit Stream(Device& device, Priority priority = Priority::normal);

  Device& device() const { return *device_; }
  bool on_gpu() const { return handle_ != nullptr; }
  /// The cudaStream_t of a GPU stream.
  void* native() const { return handle_.get(); }

  /// Copies between any two places in host or device memory.
  void copy(void* to, const void* from, std::size_t bytes);
  void fill(void* to, unsigned char byte, std::size_t bytes);
  /// Makes later work on this stream wait until the event's latest `record` is reached.
  void wait(const Event& event);
  void synchronize();

  /// Scratch memory on a GPU, zero at first, in which a reduction combines its blocks' results.
  static constexpr std::size_t workspace_bytes = 256 << 10;
  void* workspace() const { return workspace_.get(); }

 private:
  Device* device_;
  detail::Handle handle_, workspace_;
};

/// A point in a stream, which other streams and any host thread can wait for.
class Event {
 public:
  explicit Event(Device& device);

  void record(Stream& stream);
  void synchronize() const;

 private:
  friend class Stream;
  Device* device_;
  detail::Handle handle_;
};

/// A CUDA graph: work that is recorded at the first launch, and replayed at the others. On the CPU,
/// each launch calls `work`.
///
/// `work` enqueues on the stream, and on others that fork from it and join it again through events.
/// It must enqueue the same at each call, and neither allocate nor wait.
class Graph {
 public:
  Graph(Stream& stream, std::function<void()> work);

  void launch();

 private:
  Stream* stream_;
  std::function<void()> work_;
  detail::Handle handle_;
};

}  // namespace roil
