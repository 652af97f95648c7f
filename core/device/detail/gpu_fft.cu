#include <algorithm>
#include <cstddef>
#include <string>
#include <type_traits>

#include <cufftXt.h>

#include "roil/device/buffer.hpp"
#include "roil/device/detail/fft.hpp"
#include "roil/device/detail/launch.hpp"

namespace roil::detail {
namespace {

void check(cufftResult status) {
  if (status == CUFFT_SUCCESS) return;
  throw DeviceError(status == CUFFT_ALLOC_FAILED
                        ? "too little GPU memory for an FFT plan"
                        : "cuFFT failed with code " + std::to_string(status));
}

/// A plan whose work area is left to its owner, who takes it from the pool.
struct Plan {
  Plan(Stream& stream, std::array<int, 3> size, int count, cufftType type) : Plan(stream) {
    long long lengths[3] = {size[0], size[1], size[2]};
    const int unused = size[0] > 1 ? 0 : size[1] > 1 ? 1 : 2;
    check(cufftMakePlanMany64(handle, 3 - unused, lengths + unused, nullptr, 1, 0, nullptr, 1, 0,
                              type, count, &work_bytes));
  }
  Plan(Stream& stream, FftColumns columns, cufftType type) : Plan(stream) {
    long long length = columns.length;
    check(cufftMakePlanMany64(handle, 1, &length, &length, columns.stride, 1, &length,
                              columns.stride, 1, type, columns.count, &work_bytes));
  }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() { cufftDestroy(handle); }

  cufftHandle handle = 0;
  std::size_t work_bytes = 0;

 private:
  explicit Plan(Stream& stream) {
    check(cufftCreate(&handle));
    check(cufftSetAutoAllocation(handle, 0));
    check(cufftSetStream(handle, static_cast<cudaStream_t>(stream.native())));
  }
};

template <class Real>
class GpuFft final : public RealFft<Real> {
  static constexpr bool single = std::is_same_v<Real, float>;

 public:
  GpuFft(Stream& stream, std::array<int, 3> size, int count)
      : stream_(stream),
        forward_(stream, size, count, single ? CUFFT_R2C : CUFFT_D2Z),
        inverse_(stream, size, count, single ? CUFFT_C2R : CUFFT_Z2D),
        work_(stream, std::max({forward_.work_bytes, inverse_.work_bytes, std::size_t{1}})) {
    check(cufftSetWorkArea(forward_.handle, work_.data()));
    check(cufftSetWorkArea(inverse_.handle, work_.data()));
  }

  void forward(Real* grid, Complex<Real>* spectrum) override {
    Launch launch(stream_, "forward FFT");
    if constexpr (single) {
      check(cufftExecR2C(forward_.handle, grid, reinterpret_cast<cufftComplex*>(spectrum)));
    } else {
      check(cufftExecD2Z(forward_.handle, grid, reinterpret_cast<cufftDoubleComplex*>(spectrum)));
    }
    launch.finish();
  }

  void inverse(Complex<Real>* spectrum, Real* grid) override {
    Launch launch(stream_, "inverse FFT");
    if constexpr (single) {
      check(cufftExecC2R(inverse_.handle, reinterpret_cast<cufftComplex*>(spectrum), grid));
    } else {
      check(cufftExecZ2D(inverse_.handle, reinterpret_cast<cufftDoubleComplex*>(spectrum), grid));
    }
    launch.finish();
  }

 private:
  Stream& stream_;
  Plan forward_, inverse_;
  Buffer<std::byte> work_;
};

template <class Real>
class GpuColumnFft final : public ColumnFft<Real> {
 public:
  GpuColumnFft(Stream& stream, FftColumns columns)
      : stream_(stream),
        plan_(stream, columns, std::is_same_v<Real, float> ? CUFFT_C2C : CUFFT_Z2Z),
        work_(stream, std::max(plan_.work_bytes, std::size_t{1})) {
    check(cufftSetWorkArea(plan_.handle, work_.data()));
  }

  void forward(Complex<Real>* matrix) override { run("forward columns", matrix, CUFFT_FORWARD); }
  void inverse(Complex<Real>* matrix) override { run("inverse columns", matrix, CUFFT_INVERSE); }

 private:
  void run(const char* name, Complex<Real>* matrix, int direction) {
    Launch launch(stream_, name);
    check(cufftXtExec(plan_.handle, matrix, matrix, direction));
    launch.finish();
  }

  Stream& stream_;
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

}  // namespace roil::detail
