#include "roil/device/device.hpp"

#include <atomic>
#include <optional>
#include <utility>

#include "roil/device/backend.hpp"
#include "roil/device/pool.hpp"
#include "roil/device/profiler.hpp"
#include "roil/device/ranks/communicator.hpp"

namespace roil {

struct Device::Parts {
  explicit Parts(std::unique_ptr<detail::Backend> owned) : backend(std::move(owned)) {}

  std::unique_ptr<detail::Backend> backend;
  detail::Pool pool{*backend, detail::Pool::Kind::device};
  detail::Pool pinned_pool{*backend, detail::Pool::Kind::pinned};
  std::optional<detail::Profiler> profiler;
  Communicator ranks;
  std::atomic<std::size_t> graphs_built = 0;
};

Device::Device(std::unique_ptr<detail::Backend> backend)
    : parts_(std::make_unique<Parts>(std::move(backend))) {}
Device::Device(Device&&) noexcept = default;
Device& Device::operator=(Device&&) noexcept = default;
Device::~Device() = default;

Device Device::cpu() { return Device(detail::make_cpu_backend()); }
Device Device::gpu(int index) { return Device(detail::make_gpu_backend(index)); }

bool Device::is_gpu() const { return backend().is_gpu(); }
std::string Device::name() const { return backend().name(); }
int Device::processors() const { return backend().processors(); }
MemoryUse Device::memory() const { return pool().use(); }
MemoryUse Device::pinned_memory() const { return pinned_pool().use(); }

void Device::require_memory(std::size_t bytes) const {
  const std::size_t free = backend().free_bytes();
  if (bytes > free) throw detail::out_of_memory(name(), bytes, free);
}

std::size_t Device::graphs_built() const { return parts_->graphs_built; }
void Device::count_graph() { ++parts_->graphs_built; }

void Device::start_profile() { parts_->profiler.emplace(); }

std::vector<KernelTime> Device::stop_profile() {
  return std::exchange(parts_->profiler, std::nullopt).value_or(detail::Profiler{}).times();
}

const Communicator& Device::ranks() const { return parts_->ranks; }

void Device::share_with(const Communicator& ranks) {
  parts_->ranks = ranks;
  // MPI libraries share a GPU's memory through cudaIpcGetMemHandle, which refuses a pool's.
  if (ranks.is_gpu_aware()) backend().limits.has_memory_pools = false;
}

detail::Backend& Device::backend() const { return *parts_->backend; }
detail::Pool& Device::pool() const { return parts_->pool; }
detail::Pool& Device::pinned_pool() const { return parts_->pinned_pool; }
detail::Profiler* Device::profiler() const {
  return parts_->profiler ? &*parts_->profiler : nullptr;
}

const GpuLimits& limits_of(const Device& device) { return device.backend().limits; }

}  // namespace roil
