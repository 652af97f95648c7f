#include <algorithm>
#include <cstddef>
#include <mutex>
#include <string>
#include <type_traits>

#include <cufftXt.h>

#include "roil/device/buffer.hpp"
#include "roil/device/fft/fft.hpp"
#include "roil/device/launch.hpp"

namespace roil {
namespace {

void cuda_check(cufftResult status) {
  if (status == CUFFT_SUCCESS) return;
  throw DeviceError(status == CUFFT_ALLOC_FAILED
                        ? "too little GPU memory for an FFT plan"
                        : "cuFFT failed with code " + std::to_string(status));
}

/// Plans share tables and kernels inside cuFFT, so the threads of an ensemble take turns with it.
std::mutex library;

/// A cuFFT plan without a work area. Its owner allocates that from the device's pool.
class Plan {
 public:
  Plan(Stream& stream, std::array<int, 3> size, int count, cufftType type) : Plan(stream) {
    long long lengths[3] = {size[0], size[1], size[2]};
    const int unused = size[0] > 1 ? 0 : size[1] > 1 ? 1 : 2;
    make(3 - unused, lengths + unused, nullptr, 1, 0, count, type);
  }
  Plan(Stream& stream, FftColumns columns, cufftType type) : Plan(stream) {
    long long length = columns.length;
    make(1, &length, &length, columns.stride, 1, columns.count, type);
  }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() {
    const std::scoped_lock turn(library);
    cufftDestroy(handle_);
  }

  std::size_t work_bytes() const { return std::max(work_bytes_, std::size_t{1}); }

  void work_in(Buffer<std::byte>& area) {
    const std::scoped_lock turn(library);
    cuda_check(cufftSetWorkArea(handle_, area.data()));
  }

  void run(const char* name, void* input, void* output, int direction) {
    detail::Launch launch(stream_, name);
    {
      const std::scoped_lock turn(library);
      cuda_check(cufftXtExec(handle_, input, output, direction));
    }
    launch.finish();
  }

 private:
  explicit Plan(Stream& stream) : stream_(stream) {
    const std::scoped_lock turn(library);
    cuda_check(cufftCreate(&handle_));
    cuda_check(cufftSetAutoAllocation(handle_, 0));
    cuda_check(cufftSetStream(handle_, static_cast<cudaStream_t>(stream.native())));
  }

  void make(int rank, long long* lengths, long long* stored, long long stride, long long distance,
            long long count, cufftType type) {
    const std::scoped_lock turn(library);
    cuda_check(cufftMakePlanMany64(handle_, rank, lengths, stored, stride, distance, stored, stride,
                                   distance, type, count, &work_bytes_));
    // cuFFT uploads its tables on the default stream, for which Roil's streams don't wait.
    if (cudaStreamSynchronize(cudaStreamLegacy) != cudaSuccess) cuda_check(CUFFT_SETUP_FAILED);
  }

  Stream& stream_;
  cufftHandle handle_ = 0;
  std::size_t work_bytes_ = 0;
};

template <class Real>
class GpuFft final : public RealFft<Real> {
  static constexpr bool single = std::is_same_v<Real, float>;

 public:
  GpuFft(Stream& stream, std::array<int, 3> size, int count)
      : forward_(stream, size, count, single ? CUFFT_R2C : CUFFT_D2Z),
        inverse_(stream, size, count, single ? CUFFT_C2R : CUFFT_Z2D),
        work_(stream, std::max(forward_.work_bytes(), inverse_.work_bytes())) {
    forward_.work_in(work_);
    inverse_.work_in(work_);
  }

  void forward(Real* grid, Complex<Real>* spectrum) override {
    forward_.run("forward FFT", grid, spectrum, CUFFT_FORWARD);
  }
  void inverse(Complex<Real>* spectrum, Real* grid) override {
    inverse_.run("inverse FFT", spectrum, grid, CUFFT_INVERSE);
  }

 private:
  Plan forward_, inverse_;
  Buffer<std::byte> work_;
};

template <class Real>
class GpuColumnFft final : public ColumnFft<Real> {
 public:
  GpuColumnFft(Stream& stream, FftColumns columns)
      : plan_(stream, columns, std::is_same_v<Real, float> ? CUFFT_C2C : CUFFT_Z2Z),
        work_(stream, plan_.work_bytes()) {
    plan_.work_in(work_);
  }

  void forward(Complex<Real>* matrix) override {
    plan_.run("forward columns", matrix, matrix, CUFFT_FORWARD);
  }
  void inverse(Complex<Real>* matrix) override {
    plan_.run("inverse columns", matrix, matrix, CUFFT_INVERSE);
  }

 private:
  Plan plan_;
  Buffer<std::byte> work_;
};

}  // namespace

template <class Real>
std::unique_ptr<RealFft<Real>> make_gpu_fft(Stream& stream, std::array<int, 3> size, int count) {
  return std::make_unique<GpuFft<Real>>(stream, size, count);
}

template <class Real>
std::unique_ptr<ColumnFft<Real>> make_gpu_fft(Stream& stream, FftColumns columns) {
  return std::make_unique<GpuColumnFft<Real>>(stream, columns);
}

template std::unique_ptr<RealFft<float>> make_gpu_fft(Stream&, std::array<int, 3>, int);
template std::unique_ptr<RealFft<double>> make_gpu_fft(Stream&, std::array<int, 3>, int);
template std::unique_ptr<ColumnFft<float>> make_gpu_fft(Stream&, FftColumns);
template std::unique_ptr<ColumnFft<double>> make_gpu_fft(Stream&, FftColumns);

}  // namespace roil
