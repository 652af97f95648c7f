#include <chrono>
#include <cstdlib>
#include <cstring>

#include <fmt/format.h>
#include <omp.h>
#include <sys/mman.h>
#include <unistd.h>

#include "roil/device/backend.hpp"
#include "roil/device/gpu_identity.hpp"
#include "roil/device/launch.hpp"
#include "roil/device/rounding.hpp"

namespace roil {
namespace {

class CpuBackend final : public detail::Backend {
 public:
  bool is_gpu() const override { return false; }
  int processors() const override { return cpu_threads(); }

  std::string name() const override {
    return fmt::format("CPU, {} thread{}", processors(), processors() == 1 ? "" : "s");
  }

  // All of the machine's memory counts, since the system gives up its file cache on demand.
  std::size_t free_bytes() const override {
    return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  }

  void* allocate(std::size_t bytes, void* /*stream*/) override { return allocate_pinned(bytes); }
  void release(void* memory, void* /*stream*/) noexcept override { release_pinned(memory); }
  void release_pinned(void* memory) noexcept override { std::free(memory); }

  void* allocate_pinned(std::size_t bytes) override {
    constexpr std::size_t cache_line = 64, huge_page = 2 << 20;
    if (bytes > free_bytes()) return nullptr;
    const std::size_t unit = bytes >= 8 * huge_page ? huge_page : cache_line;
    void* memory = std::aligned_alloc(unit, round_up(bytes, unit));
    if (memory && unit == huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
  }

  void copy(void* to, const void* from, std::size_t bytes, void* /*stream*/) override {
    std::memcpy(to, from, bytes);
  }

  void fill(void* to, unsigned char byte, std::size_t bytes, void* /*stream*/) override {
    std::memset(to, byte, bytes);
  }

  void start_timer(void* /*stream*/) override { started_ = std::chrono::steady_clock::now(); }

  double stop_timer(void* /*stream*/) override {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
  }

 private:
  std::chrono::steady_clock::time_point started_;
};

}  // namespace

void set_cpu_threads(int count) { omp_set_num_threads(count); }
int cpu_threads() { return omp_get_max_threads(); }

std::unique_ptr<detail::Backend> detail::make_cpu_backend() {
  return std::make_unique<CpuBackend>();
}

#if !ROIL_HAS_CUDA
GpuSurvey survey_gpus() {
  return {.problem =
              "this build has no GPU code; for a card of compute capability 7.5 or later, "
              "install the CUDA toolkit and build again"};
}

std::string gpu_uuid(int /*index*/) { throw DeviceError(survey_gpus().problem); }

std::unique_ptr<detail::Backend> detail::make_gpu_backend(int /*index*/) {
  throw DeviceError(survey_gpus().problem);
}
#endif

}  // namespace roil
