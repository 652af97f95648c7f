#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace roil {

/// A device failed, or has too little memory. Exit status 4.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct GpuInfo {
  int index = 0;
  std::string name;
  int compute_major = 0, compute_minor = 0;
  int multiprocessors = 0;
  std::size_t memory_bytes = 0;
  /// Why this build can't run on it, and what to do. Empty if it can.
  std::string problem;
};

struct GpuSurvey {
  /// Such as "13.0". Empty with no driver, and in a build without CUDA.
  std::string driver_version, runtime_version;
  std::vector<GpuInfo> gpus;
  /// Why `gpus` is empty, and what to do.
  std::string problem;
};

/// Lists this machine's GPUs. It works with or without an NVIDIA driver.
GpuSurvey survey_gpus();

/// Sets the number of threads of the CPU back end, before any work is given to it.
void set_cpu_threads(int count);
int cpu_threads();

struct MemoryUse {
  std::size_t bytes = 0;
  std::size_t peak_bytes = 0;
  std::size_t allocations = 0;  ///< How many were ever made.
};

struct KernelTime {
  std::string name;
  std::size_t calls = 0;
  double seconds = 0;
};

namespace detail {
class Backend;
class Pool;
class Profiler;
}  // namespace detail

class Communicator;

/// The CPU or one GPU, with its memory pools. It must outlive its streams and buffers.
class Device {
 public:
  static Device cpu();
  /// Throws DeviceError if that GPU is absent or unusable.
  static Device gpu(int index);

  Device(Device&&) noexcept;
  Device& operator=(Device&&) noexcept;
  ~Device();

  bool is_gpu() const;
  /// "NVIDIA H100 80GB HBM3", or "CPU, 2 threads".
  std::string name() const;
  /// The number of a GPU's multiprocessors, or of the CPU's threads.
  int processors() const;

  MemoryUse memory() const;
  MemoryUse pinned_memory() const;
  /// Throws DeviceError, with both amounts, unless `bytes` are free.
  void require_memory(std::size_t bytes) const;
  /// How many Graphs were ever made for its streams.
  std::size_t graphs_built() const;

  /// Between these two calls, kernels run one at a time, outside graphs, and are timed.
  void start_profile();
  std::vector<KernelTime> stop_profile();

  /// The MPI ranks that share one simulation with this device. By default there is one rank.
  const Communicator& ranks() const;
  void share_with(const Communicator& ranks);

  detail::Backend& backend() const;
  detail::Pool& pool() const;
  detail::Pool& pinned_pool() const;
  /// Null unless a profile is being taken.
  detail::Profiler* profiler() const;

 private:
  friend class Graph;
  void count_graph();

  struct Parts;
  explicit Device(std::unique_ptr<detail::Backend> backend);
  std::unique_ptr<Parts> parts_;
};

}  // namespace roil
