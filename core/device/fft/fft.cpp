#include "roil/device/fft/fft.hpp"

#include <type_traits>

#include <fftw3.h>

#include "roil/device/buffer.hpp"
#include "roil/device/fft/fftw_planner.hpp"
#include "roil/device/launch.hpp"

namespace roil {
namespace {

template <class Real>
struct Fftw;

template <>
struct Fftw<float> {
  using Plan = fftwf_plan;
  using Value = fftwf_complex;
  static constexpr auto init_threads = fftwf_init_threads;
  static constexpr auto set_threads = fftwf_plan_with_nthreads;
  static constexpr auto plan_forward = fftwf_plan_many_dft_r2c;
  static constexpr auto plan_inverse = fftwf_plan_many_dft_c2r;
  static constexpr auto plan_complex = fftwf_plan_many_dft;
  static constexpr auto forward = fftwf_execute_dft_r2c;
  static constexpr auto inverse = fftwf_execute_dft_c2r;
  static constexpr auto complex = fftwf_execute_dft;
  static constexpr auto destroy = fftwf_destroy_plan;
};

template <>
struct Fftw<double> {
  using Plan = fftw_plan;
  using Value = fftw_complex;
  static constexpr auto init_threads = fftw_init_threads;
  static constexpr auto set_threads = fftw_plan_with_nthreads;
  static constexpr auto plan_forward = fftw_plan_many_dft_r2c;
  static constexpr auto plan_inverse = fftw_plan_many_dft_c2r;
  static constexpr auto plan_complex = fftw_plan_many_dft;
  static constexpr auto forward = fftw_execute_dft_r2c;
  static constexpr auto inverse = fftw_execute_dft_c2r;
  static constexpr auto complex = fftw_execute_dft;
  static constexpr auto destroy = fftw_destroy_plan;
};

/// A transform and its inverse.
template <class Real>
class FftwPlans {
  using Api = Fftw<Real>;

 public:
  /// `plan` is called with a sample array for its alignment, the direction, and FFTW's flags.
  template <class Make>
  FftwPlans(Stream& stream, Make plan) : stream_(stream) {
    // FFTW_ESTIMATE reads no array. A measured plan would differ from run to run, and so would the
    // rounding.
    const Buffer<Complex<Real>> sample(stream, 64);
    const std::scoped_lock lock(fftw_planner);
    Api::init_threads();
    Api::set_threads(stream.device().processors());
    forward_ = plan(values(sample.data()), FFTW_FORWARD, FFTW_ESTIMATE);
    inverse_ = plan(values(sample.data()), FFTW_BACKWARD, FFTW_ESTIMATE);
  }

  FftwPlans(const FftwPlans&) = delete;
  FftwPlans& operator=(const FftwPlans&) = delete;

  ~FftwPlans() {
    const std::scoped_lock lock(fftw_planner);
    Api::destroy(forward_);
    Api::destroy(inverse_);
  }

  template <class Execute, class From, class To>
  void run(bool is_forward, Execute execute, From* from, To* to) {
    detail::Launch launch(stream_, is_forward ? "forward FFT" : "inverse FFT");
    execute(is_forward ? forward_ : inverse_, values(from), values(to));
    launch.finish();
  }

 private:
  static Real* values(Real* grid) { return grid; }
  static auto* values(Complex<Real>* spectrum) {
    return reinterpret_cast<typename Api::Value*>(spectrum);
  }

  Stream& stream_;
  typename Api::Plan forward_, inverse_;
};

template <class Real>
class CpuFft final : public RealFft<Real> {
  using Api = Fftw<Real>;

 public:
  CpuFft(Stream& stream, std::array<int, 3> size, int count)
      : plans_(stream, [&](auto* spectrum, int direction, unsigned flags) {
          const int cells = size[0] * size[1] * size[2];
          const int modes = size[0] * size[1] * (size[2] / 2 + 1);
          auto* grid = reinterpret_cast<Real*>(spectrum + 32);
          return direction == FFTW_FORWARD
                     ? Api::plan_forward(3, size.data(), count, grid, nullptr, 1, cells, spectrum,
                                         nullptr, 1, modes, flags)
                     : Api::plan_inverse(3, size.data(), count, spectrum, nullptr, 1, modes, grid,
                                         nullptr, 1, cells, flags);
        }) {}

  void forward(Real* grid, Complex<Real>* spectrum) override {
    plans_.run(true, Api::forward, grid, spectrum);
  }
  void inverse(Complex<Real>* spectrum, Real* grid) override {
    plans_.run(false, Api::inverse, spectrum, grid);
  }

 private:
  FftwPlans<Real> plans_;
};

template <class Real>
class CpuColumnFft final : public ColumnFft<Real> {
  using Api = Fftw<Real>;

 public:
  CpuColumnFft(Stream& stream, FftColumns columns)
      : plans_(stream, [&](auto* matrix, int direction, unsigned flags) {
          return Api::plan_complex(1, &columns.length, columns.count, matrix, nullptr,
                                   columns.stride, 1, matrix, nullptr, columns.stride, 1, direction,
                                   flags);
        }) {}

  void forward(Complex<Real>* matrix) override { plans_.run(true, Api::complex, matrix, matrix); }
  void inverse(Complex<Real>* matrix) override { plans_.run(false, Api::complex, matrix, matrix); }

 private:
  FftwPlans<Real> plans_;
};

}  // namespace

template <class Real>
std::unique_ptr<RealFft<Real>> RealFft<Real>::create(Stream& stream, std::array<int, 3> size,
                                                     int count) {
  if constexpr (ROIL_HAS_CUDA) {
    if (stream.on_gpu()) return make_gpu_fft<Real>(stream, size, count);
  }
  return std::make_unique<CpuFft<Real>>(stream, size, count);
}

template <class Real>
std::unique_ptr<ColumnFft<Real>> ColumnFft<Real>::create(Stream& stream, FftColumns columns) {
  if constexpr (ROIL_HAS_CUDA) {
    if (stream.on_gpu()) return make_gpu_fft<Real>(stream, columns);
  }
  return std::make_unique<CpuColumnFft<Real>>(stream, columns);
}

template class RealFft<float>;
template class RealFft<double>;
template class ColumnFft<float>;
template class ColumnFft<double>;

}  // namespace roil
