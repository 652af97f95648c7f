#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "roil/device/gpu_limits.hpp"
#include "roil/device/stream.hpp"

namespace roil::detail {

/// Everything that differs between the CPU and a GPU, apart from kernels. The defaults suit a
/// synchronous back end, which needs no streams, events or graphs.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual bool is_gpu() const = 0;
  virtual std::string name() const = 0;
  virtual int processors() const = 0;
  virtual std::size_t free_bytes() const = 0;

  /// Both allocators return null when memory is short.
  virtual void* allocate(std::size_t bytes, void* stream) = 0;
  virtual void* allocate_pinned(std::size_t bytes) = 0;
  virtual void release(void* memory, void* stream) noexcept = 0;
  virtual void release_pinned(void* memory) noexcept = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes, void* stream) = 0;
  virtual void fill(void* to, unsigned char byte, std::size_t bytes, void* stream) = 0;

  /// Makes this the calling thread's current device. Needed on all threads but the back end's
  /// creator.
  virtual void make_current() {}
  virtual Handle create_stream(Stream::Priority /*priority*/) { return {}; }
  virtual void synchronize_stream(void* /*stream*/) {}
  virtual Handle create_event() { return {}; }
  virtual void record(void* /*event*/, void* /*stream*/) {}
  virtual void wait(void* /*event*/, void* /*stream*/) {}
  virtual void synchronize_event(void* /*event*/) {}
  virtual Handle capture(void* /*stream*/, const std::function<void()>& /*work*/) { return {}; }
  /// If the stream is being captured, lets its last kernel start before its dependencies have
  /// ended.
  virtual void start_last_kernel_early(void* /*stream*/) {}
  virtual void launch(void* /*graph*/, void* /*stream*/) {}
  virtual void check_launch(const char* /*name*/) {}
  virtual void push_range(const char* /*name*/) {}
  virtual void pop_range() {}

  virtual void start_timer(void* stream) = 0;
  /// Waits for the stream, and gives the seconds that it has worked since `start_timer`.
  virtual double stop_timer(void* stream) = 0;

  /// A GPU's limits. They may be lowered until the first stream is made.
  GpuLimits limits;
};

std::unique_ptr<Backend> make_cpu_backend();
std::unique_ptr<Backend> make_gpu_backend(int index);

}  // namespace roil::detail
