#include "roil/device/cuda_check.cuh"
#include "roil/device/launch.hpp"
#include "roil/device/rounding.hpp"
#include "roil/flow/spectral/transforms/fused_fft.hpp"
#include "roil/flow/spectral/transforms/line_fft.cuh"

namespace roil::spectral {
namespace {

using Pair = Points<2>;

extern __shared__ float4 shared_memory[];

/// A view of columns that lie side by side, two at a time. The block's z index is the layer.
struct Columns {
  Amplitude* first;
  std::int64_t step, component_step, layer_step;
  /// Mode n >= 0 lies at `zero + n` in its column, and mode n < 0 at `minus_zero + n`.
  int zero = 0, minus_zero = 0;

  __device__ Pair& at(int column, int component, int place) const {
    return *reinterpret_cast<Pair*>(first + blockIdx.z * layer_step + component * component_step +
                                    place * step + column);
  }
  __device__ Pair& mode(int column, int component, int n) const {
    return at(column, component, n + (n < 0 ? minus_zero : zero));
  }
};

/// Like `Columns::mode`, but evaluates an operand.
struct OperandColumns {
  LocalModes local;
  VectorOperand<float> operand;

  __device__ Pair mode(int column, int component, int k) const {
    const Operand<float>& term = operand.components[component];
    const Vec3<int> n = local.numbers(column, k);
    const int index = (k + local.cutoff()) * local.columns + column;
    return {{term(index, n), term(index + 1, {n.x + 1, n.y, n.z})}};
  }
};

/// The launch bound that leaves each thread of a block this many registers.
template <int Threads, int Registers>
constexpr int blocks_for_registers = bounded_blocks<Threads, (64 << 10) / Registers / Threads>;

template <int Length, int Lanes>
constexpr int column_threads = column_block(Length, Lanes).threads;
template <int Length>
constexpr int row_threads = row_block(Length).threads;

/// Transforms between dealiased modes in `kept` and all points in `whole`. A thread takes two
/// adjacent columns. For an operand, the components of the same columns go to consecutive blocks,
/// so that the cache serves the modes which several of them need.
template <int Length, int Lanes, bool Forward, class Kept>
__global__ void __launch_bounds__(
    (column_threads<Length, Lanes>),
    (blocks_for_registers<column_threads<Length, Lanes>, column_registers>))
    column_kernel(const __grid_constant__ Kept kept, const __grid_constant__ Columns whole,
                  int columns, const Amplitude* twiddles) {
  using Fft = LineFft<Length, 2, Lanes>;
  const Fft fft{static_cast<int>(threadIdx.y), reinterpret_cast<Pair*>(shared_memory) + threadIdx.x,
                twiddles};
  const int block = blockIdx.y * gridDim.x + blockIdx.x;
  constexpr bool shares_modes = std::is_same_v<Kept, OperandColumns>;
  const int component = shares_modes ? block % gridDim.y : blockIdx.y;
  const int wanted = 2 * ((shares_modes ? block / gridDim.y : blockIdx.x) * Lanes + threadIdx.x);
  const int column = min(wanted, columns - 2);
  Pair x[points_per_thread]{};
  if constexpr (Forward) {
    ROIL_UNROLL
    for (int j = 0; j < points_per_thread; ++j)
      x[j] = whole.at(column, component, fft.thread + Fft::threads * j);
  } else {
    fft.each_kept([&](int j, int n) { x[j] = kept.mode(column, component, n); });
  }
  fft.template transform<Forward>(x);
  if (wanted >= columns) return;
  if constexpr (Forward) {
    fft.each_kept([&](int j, int n) { kept.mode(column, component, n) = x[j]; });
  } else {
    ROIL_UNROLL
    for (int j = 0; j < points_per_thread; ++j)
      whole.at(column, component, fft.thread + Fft::threads * j) = x[j];
  }
}

struct RowTask {
  NonlinearProduct<float> product;
  const Amplitude* velocity;
  Amplitude* factor;
  int dimensions, factors, results;
  int pitch, rows;
  /// The base-2 logarithm of the rows in a layer.
  int layer_bits;
};

/// Two real rows of cells, transformed as the real and the imaginary part of one complex line. Both
/// belong to the same field, so neither is lost in the other's rounding.
template <int Length>
struct RowPair {
  using Fft = LineFft<Length, 3, 1>;
  using Vectors = Points<3>[points_per_thread];

  const RowTask& task;
  Fft fft;
  int rows[2];

  __device__ std::int64_t start(int row, int component) const {
    const int layer = rows[row] >> task.layer_bits;
    return std::int64_t{rows[row] + ((2 * layer + component) << task.layer_bits)} * task.pitch;
  }

  __device__ __forceinline__ void to_cells(const Amplitude* modes, int count, Vectors& x) const {
    ROIL_UNROLL
    for (int component = 0; component < 3; ++component) {
      const Amplitude *first = modes + start(0, component), *second = modes + start(1, component);
      fft.each_kept([&](int j, int n) {
        const int k = j < 4 ? n : -n;
        Amplitude a{}, b{};
        if (component < count) a = first[k], b = second[k];
        if (j == 0 && n == 0) a.imaginary = b.imaginary = 0;
        if (j >= 4) a = conjugate(a), b = conjugate(b);
        x[j].of[component] = {a.real - b.imaginary, a.imaginary + b.real};
      });
    }
    fft.template transform<false>(x);
  }

  __device__ __forceinline__ void to_modes(Vectors& x, int valid_rows) const {
    fft.template transform<true>(x);
    __syncthreads();
    fft.each_kept([&](int j, int n) {
      if (j >= 4 || (j == 0 && n == 0)) fft.shared[-n] = x[j];
    });
    __syncthreads();
    fft.each_kept([&](int j, int n) {
      ROIL_UNROLL
      for (int component = 0; component < 3 && j < 4; ++component) {
        if (component >= task.results) continue;
        const Amplitude own = x[j].of[component], other = conjugate(fft.shared[n].of[component]);
        if (valid_rows > 0) task.factor[start(0, component) + n] = (own + other) * 0.5F;
        if (valid_rows > 1) task.factor[start(1, component) + n] = derivative(own - other, -0.5F);
      }
    });
  }

  /// Starts to load the factor's cache lines, while the velocity is being transformed.
  __device__ void prefetch_factor() const {
    constexpr int line = 128 / sizeof(Amplitude), lines = Fft::cutoff / line + 1;
    for (int k = fft.thread; k < 2 * task.factors * lines; k += Fft::threads) {
      const int row = k / lines;
      const Amplitude* place =
          task.factor + (row % 2 ? start(1, row / 2) : start(0, row / 2)) + k % lines * line;
      asm volatile("prefetch.global.L2 [%0];" ::"l"(place));
    }
  }
};

__device__ __forceinline__ Vec3<float> vector_in(const Points<3>& x, int row) {
  return row == 0 ? Vec3<float>{x.of[0].real, x.of[1].real, x.of[2].real}
                  : Vec3<float>{x.of[0].imaginary, x.of[1].imaginary, x.of[2].imaginary};
}

/// Takes the velocity and the factor to the cells, multiplies them there, and takes the product
/// back to modes.
template <int Length>
__global__ void __launch_bounds__(row_threads<Length>,
                                  (blocks_for_registers<row_threads<Length>, row_registers>))
    row_kernel(const __grid_constant__ RowTask task, const Amplitude* twiddles) {
  using Fft = typename RowPair<Length>::Fft;
  const int first = 2 * (blockIdx.x * blockDim.y + threadIdx.y), valid_rows = task.rows - first;
  const RowPair<Length> pair{
      task,
      {static_cast<int>(threadIdx.x),
       reinterpret_cast<Points<3>*>(shared_memory) + threadIdx.y * Fft::shared_points, twiddles},
      {min(first, task.rows - 1), min(first + 1, task.rows - 1)}};
  Points<3> velocity[points_per_thread]{}, x[points_per_thread]{};
  pair.prefetch_factor();
  pair.to_cells(task.velocity, task.dimensions, velocity);

  const NonlinearProduct<float>& product = task.product;
  if (product.outputs.crossing_rate) {
    // Compared as integers, NaN exceeds every number, and so is not lost.
    unsigned fastest = 0;
    ROIL_UNROLL
    for (int k = 0; k < 2 * points_per_thread; ++k)
      fastest =
          max(fastest, __float_as_uint(product.crossing_rate(vector_in(velocity[k / 2], k % 2))));
    product.outputs.crossing_rate->offer(__uint_as_float(fastest), 0);
  }
  if (product.outputs.tracer_velocity) {
    ROIL_UNROLL
    for (int k = 0; k < 2 * points_per_thread; ++k) {
      if (k % 2 >= valid_rows) continue;
      product.accumulate_tracer_velocity(
          std::int64_t{first + k % 2} * Length + threadIdx.x + Fft::threads * (k / 2),
          vector_in(velocity[k / 2], k % 2));
    }
  }

  pair.to_cells(task.factor, task.factors, x);
  ROIL_UNROLL
  for (int j = 0; j < points_per_thread; ++j) {
    const Vec3<float> a = product(vector_in(velocity[j], 0), vector_in(x[j], 0)),
                      b = product(vector_in(velocity[j], 1), vector_in(x[j], 1));
    x[j] = {{{a.x, b.x}, {a.y, b.y}, {a.z, b.z}}};
  }
  pair.to_modes(x, valid_rows);
}

/// Calls `work` with the length as a compile-time constant.
template <int Length = min_fused_length, class Work>
void with_length(int length, Work work) {
  if constexpr (Length < max_fused_length) {
    if (length > Length) return with_length<2 * Length>(length, work);
  }
  work(Constant<Length>{});
}

template <class Kernel, class... Arguments>
void launch(Stream& stream, const char* name, Kernel* kernel, dim3 blocks, dim3 threads,
            int shared_bytes, const Arguments&... arguments) {
  if (shared_bytes > default_shared_bytes) {
    cuda_check(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes),
        name);
  }
  detail::Launch launch(stream, name);
  kernel<<<blocks, threads, shared_bytes, launch.stream()>>>(arguments...);
  launch.finish();
}

struct Batch {
  int length, columns, components, layers;
};

template <bool Forward, class Kept>
void transform_columns(Stream& stream, const char* name, Batch batch, const Kept& kept,
                       const Columns& whole, const Amplitude* twiddles) {
  with_length(batch.length, [&]<int Length>(Constant<Length>) {
    constexpr int most = max_column_lanes(Length), least = min_column_lanes(Length);
    const int lanes = column_lanes(limits_of(stream.device()), Length);
    auto* kernel = column_kernel<Length, most, Forward, Kept>;
    if (lanes == least) kernel = column_kernel<Length, least, Forward, Kept>;
    launch(stream, name, kernel,
           dim3(ceil_div(batch.columns, 2 * lanes), batch.components, batch.layers),
           dim3(lanes, Length / points_per_thread), column_block(Length, lanes).shared_bytes, kept,
           whole, batch.columns, twiddles);
  });
}

Columns along_layers(const LocalModes& local, Amplitude* pencils) {
  return {pencils, 3 * local.columns, local.columns, 0, 0, local.layers()};
}

Columns kept_along_y(const LocalModes& local, Amplitude* layers) {
  const int cutoff = local.modes.cutoff.y, size = local.all_columns();
  return {layers, local.pitch, size, 3 * size, cutoff, cutoff};
}

Columns whole_along_y(const LocalModes& local, Amplitude* rows) {
  const int size = local.pitch * local.modes.cells.y;
  return {rows, local.pitch, size, 3 * size};
}

}  // namespace

FusedFft::FusedFft(Stream& stream) : stream_(stream), twiddles_(stream, twiddle_table()) {}

void FusedFft::to_layers(const LocalModes& local, const VectorOperand<float>& operand,
                         Mode* pencils) {
  transform_columns<false>(
      stream_, "modes to layers", {local.layers(), local.columns, operand.count, 1},
      OperandColumns{local, operand}, along_layers(local, pencils), twiddles_.data());
}

void FusedFft::to_modes(const LocalModes& local, int components, Mode* pencils) {
  transform_columns<true>(
      stream_, "layers to modes", {local.layers(), local.columns, components, 1},
      along_layers(local, pencils), along_layers(local, pencils), twiddles_.data());
}

void FusedFft::to_rows(const LocalModes& local, int components, Layers layers) {
  transform_columns<false>(
      stream_, "layers to rows", {local.modes.cells.y, local.pitch, components, layers.count},
      kept_along_y(local, layers.columns), whole_along_y(local, layers.rows), twiddles_.data());
}

void FusedFft::to_columns(const LocalModes& local, int components, Layers layers) {
  transform_columns<true>(
      stream_, "rows to layers", {local.modes.cells.y, local.pitch, components, layers.count},
      kept_along_y(local, layers.columns), whole_along_y(local, layers.rows), twiddles_.data());
}

void FusedFft::multiply(const LocalModes& local, const NonlinearProduct<float>& product,
                        const Mode* velocity, Mode* factor, int layers) {
  const int layer_bits = local.flat ? 0 : __builtin_ctz(local.modes.cells.y);
  const RowTask task{product,           velocity,          factor,      local.flat ? 2 : 3,
                     product.factors(), product.results(), local.pitch, layers << layer_bits,
                     layer_bits};
  with_length(local.modes.cells.x, [&]<int Length>(Constant<Length>) {
    using Fft = typename RowPair<Length>::Fft;
    constexpr int pairs = row_threads<Length> / Fft::threads;
    launch(stream_, "multiply rows", row_kernel<Length>, ceil_div(task.rows, 2 * pairs),
           dim3(Fft::threads, pairs), row_block(Length).shared_bytes, task,
           static_cast<const Amplitude*>(twiddles_.data()));
  });
}

}  // namespace roil::spectral
