#include <cstdint>
#include <limits>
#include <mutex>
#include <shared_mutex>
#include <string>

#include <nvtx3/nvToolsExt.h>

#include "roil/device/backend.hpp"
#include "roil/device/cuda_check.cuh"
#include "roil/device/early_start.cuh"

namespace roil::detail {
namespace {

cudaStream_t as_stream(void* handle) { return static_cast<cudaStream_t>(handle); }
cudaEvent_t as_event(void* handle) { return static_cast<cudaEvent_t>(handle); }

template <class T>
Handle make_handle(T* object, cudaError_t (*destroy)(T*)) {
  return {object, [destroy](void* owned) { destroy(static_cast<T*>(owned)); }};
}

Handle make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  cuda_check(cudaEventCreateWithFlags(&event, flags), "creating an event");
  return make_handle(event, cudaEventDestroy);
}

/// Returns null when memory is short, so that the pool can report the amounts.
void* null_if_out_of_memory(cudaError_t status, void* memory) {
  if (status != cudaErrorMemoryAllocation) cuda_check(status, "allocating memory");
  cudaGetLastError();
  return status == cudaSuccess ? memory : nullptr;
}

/// Without a memory pool, cudaMalloc and cudaFree may synchronise the whole device, which must not
/// happen while another thread captures a graph. Captures take this lock shared, and those two
/// calls take it exclusively.
std::shared_mutex capture_mutex;

__global__ void empty_kernel() {}

/// Throws unless the driver can load this build's kernels. Where the build has only PTX for the
/// card, that takes a driver as new as the toolkit.
void require_code_for(const GpuInfo& gpu) {
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, empty_kernel);
  if (status != cudaErrorNoKernelImageForDevice && status != cudaErrorUnsupportedPtxVersion &&
      status != cudaErrorInvalidDeviceFunction) {
    return cuda_check(status, "loading a kernel");
  }
  cudaGetLastError();
  throw DeviceError("GPU " + std::to_string(gpu.index) + " (" + gpu.name +
                    "): this build has no code that its driver can load; build with "
                    "-DCMAKE_CUDA_ARCHITECTURES=" +
                    std::to_string(10 * gpu.compute_major + gpu.compute_minor));
}

Handle make_memory_pool(int index) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, index};
  cudaMemPool_t pool = nullptr;
  cuda_check(cudaMemPoolCreate(&pool, &properties), "creating the memory pool");
  Handle owned = make_handle(pool, cudaMemPoolDestroy);
  // By default the pool hands freed memory back to the driver at every wait.
  std::uint64_t keep = std::numeric_limits<std::uint64_t>::max();
  cuda_check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep),
             "creating the memory pool");
  return owned;
}

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(const GpuInfo& gpu) : gpu_(gpu) {
    make_current();
    require_code_for(gpu);
    limits = query_limits(gpu.index);
    if (limits.has_memory_pools) pool_ = make_memory_pool(gpu.index);
    timer_start_ = make_event(cudaEventDefault);
    timer_stop_ = make_event(cudaEventDefault);
  }

  bool is_gpu() const override { return true; }
  std::string name() const override { return gpu_.name; }
  int processors() const override { return gpu_.multiprocessors; }

  std::size_t free_bytes() const override {
    std::size_t free = 0, total = 0;
    std::uint64_t reserved = 0, used = 0;
    cuda_check(cudaMemGetInfo(&free, &total), "asking for the free memory");
    if (!limits.has_memory_pools) return free;
    cudaMemPoolGetAttribute(pool(), cudaMemPoolAttrReservedMemCurrent, &reserved);
    cudaMemPoolGetAttribute(pool(), cudaMemPoolAttrUsedMemCurrent, &used);
    return free + (reserved - used);
  }

  void* allocate(std::size_t bytes, void* stream) override {
    if (bytes > gpu_.memory_bytes) return nullptr;
    void* memory = nullptr;
    if (!limits.has_memory_pools) {
      const std::scoped_lock alone(capture_mutex);
      const cudaError_t status = cudaMalloc(&memory, bytes);
      return null_if_out_of_memory(status, memory);
    }
    const cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, pool(), as_stream(stream));
    return null_if_out_of_memory(status, memory);
  }

  void* allocate_pinned(std::size_t bytes) override {
    void* memory = nullptr;
    const cudaError_t status = cudaMallocHost(&memory, bytes);
    return null_if_out_of_memory(status, memory);
  }

  void release(void* memory, void* stream) noexcept override {
    if (limits.has_memory_pools) {
      cudaFreeAsync(memory, as_stream(stream));
      return;
    }
    cudaStreamSynchronize(as_stream(stream));
    const std::scoped_lock alone(capture_mutex);
    cudaFree(memory);
  }

  void release_pinned(void* memory) noexcept override { cudaFreeHost(memory); }

  void copy(void* to, const void* from, std::size_t bytes, void* stream) override {
    cuda_check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, as_stream(stream)), "a copy");
  }

  void fill(void* to, unsigned char byte, std::size_t bytes, void* stream) override {
    cuda_check(cudaMemsetAsync(to, byte, bytes, as_stream(stream)), "a fill");
  }

  void make_current() override { cuda_check(cudaSetDevice(gpu_.index), "selecting the card"); }

  Handle create_stream(Stream::Priority priority) override {
    // Both are zero on a card that has no priorities.
    int least = 0, greatest = 0;
    cuda_check(cudaDeviceGetStreamPriorityRange(&least, &greatest), "creating a stream");
    cudaStream_t stream = nullptr;
    cuda_check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking,
                                            priority == Stream::Priority::high ? greatest : least),
               "creating a stream");
    return make_handle(stream, cudaStreamDestroy);
  }

  void synchronize_stream(void* stream) override {
    cuda_check(cudaStreamSynchronize(as_stream(stream)), "work on a stream");
  }

  Handle create_event() override { return make_event(cudaEventDisableTiming); }

  void record(void* event, void* stream) override {
    cuda_check(cudaEventRecord(as_event(event), as_stream(stream)), "recording an event");
  }

  void wait(void* event, void* stream) override {
    cuda_check(cudaStreamWaitEvent(as_stream(stream), as_event(event)), "waiting for an event");
  }

  void synchronize_event(void* event) override {
    cuda_check(cudaEventSynchronize(as_event(event)), "work before an event");
  }

  Handle capture(void* stream, const std::function<void()>& work) override {
    const std::shared_lock recording_here(capture_mutex);
    // Other threads, such as one that waits for a snapshot, may go on using the card meanwhile.
    cuda_check(cudaStreamBeginCapture(as_stream(stream), cudaStreamCaptureModeThreadLocal),
               "recording a graph");
    cudaGraph_t graph = nullptr;
    try {
      work();
    } catch (...) {
      if (cudaStreamEndCapture(as_stream(stream), &graph) == cudaSuccess) cudaGraphDestroy(graph);
      throw;
    }
    cuda_check(cudaStreamEndCapture(as_stream(stream), &graph), "recording a graph");
    const Handle recording = make_handle(graph, cudaGraphDestroy);
    cudaGraphExec_t executable = nullptr;
    cuda_check(
        cudaGraphInstantiateWithFlags(&executable, graph, cudaGraphInstantiateFlagUseNodePriority),
        "preparing a graph");
    return make_handle(executable, cudaGraphExecDestroy);
  }

  void start_last_kernel_early(void* stream) override {
    roil::detail::start_last_kernel_early(as_stream(stream));
  }

  void launch(void* graph, void* stream) override {
    cuda_check(cudaGraphLaunch(static_cast<cudaGraphExec_t>(graph), as_stream(stream)), "a graph");
  }

  void check_launch(const char* name) override { cuda_check(cudaGetLastError(), name); }
  void push_range(const char* name) override { nvtxRangePushA(name); }
  void pop_range() override { nvtxRangePop(); }

  void start_timer(void* stream) override { record(timer_start_.get(), stream); }

  double stop_timer(void* stream) override {
    record(timer_stop_.get(), stream);
    synchronize_event(timer_stop_.get());
    float milliseconds = 0;
    cuda_check(cudaEventElapsedTime(&milliseconds, as_event(timer_start_.get()),
                                    as_event(timer_stop_.get())),
               "timing a kernel");
    return 1e-3 * milliseconds;
  }

 private:
  cudaMemPool_t pool() const { return static_cast<cudaMemPool_t>(pool_.get()); }

  GpuInfo gpu_;
  Handle pool_, timer_start_, timer_stop_;
};

}  // namespace

std::unique_ptr<Backend> make_gpu_backend(int index) {
  const GpuSurvey survey = survey_gpus();
  const int count = static_cast<int>(survey.gpus.size());
  if (count == 0) throw DeviceError(survey.problem);
  const std::string gpu = "GPU " + std::to_string(index);
  if (index < 0 || index >= count) {
    throw DeviceError("there is no " + gpu + "; the last is GPU " + std::to_string(count - 1));
  }
  const GpuInfo& info = survey.gpus[index];
  if (!info.problem.empty()) throw DeviceError(gpu + " (" + info.name + "): " + info.problem);
  return std::make_unique<GpuBackend>(info);
}

}  // namespace roil::detail
