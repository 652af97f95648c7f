// PME's transforms and solve in three fused kernels, for grids of up to 100 points a side.
//
// Two points that are neighbours along z count as one complex number, so each transform is complex
// and z has half its length. The solve undoes that by mixing each wave with its opposite. It also
// swaps the two, which makes the forward transforms that follow into inverse ones.

#include <algorithm>

#include "roil/device/gpu_limits.hpp"
#include "roil/device/rounding.hpp"
#include "roil/md/forces/pme/short_fft.cuh"
#include "roil/md/forces/pme/small_grid.hpp"

namespace roil::md {
namespace {

constexpr int plane_threads = 256, pencil_threads = 128;
/// A block solves this many pencils along x, and their opposites.
constexpr int pencils = 8;

/// An odd distance between rows keeps them in different banks of shared memory.
ROIL_INLINE int pitch_of(int columns) { return columns | 1; }

/// A block transforms one plane of [rows][columns], and writes it as [columns][rows].
__global__ void __launch_bounds__(plane_threads)
    plane_kernel(Radices down, Radices across, Amplitude* from, Amplitude* to, bool clear) {
  extern __shared__ Amplitude plane[];
  const int rows = down.length(), columns = across.length(), pitch = pitch_of(columns);
  from += blockIdx.x * rows * columns;
  to += blockIdx.x * rows * columns;

  detail::wait_for_dependencies();
  const auto column = [&](int k) { return Strided{plane + k, pitch}; };
  transform_lines(
      columns, down,
      [&](int k) {
        return Strided{from + k, columns};
      },
      column, column, true);
  const auto row = [&](int k) { return Strided{plane + down.place(k) * pitch, 1}; };
  transform_lines(
      rows, across, row, row,
      [&](int k) {
        return Strided{to + k, rows};
      },
      false);
  for (int k = threadIdx.x; clear && k < rows * columns; k += plane_threads) from[k] = {};
}

__device__ __forceinline__ int opposite(int k, int period) { return k == 0 ? 0 : period - k; }

/// Transforms along x, solves, and transforms back. Both arrays are [x][z][y].
__global__ void __launch_bounds__(pencil_threads)
    pencil_kernel(const __grid_constant__ Influence<float> influence, Radices along,
                  Amplitude* from, Amplitude* to) {
  __shared__ Amplitude waves[2][longest_line][2 * pencils];
  const Vec3<int> size = influence.size;
  const int half = size.z / 2, z = blockIdx.y, first_y = blockIdx.x * pencils;
  const int count = min(pencils, size.y - first_y);
  const auto in_grid = [&](Amplitude* grid) {
    return [=](int line) {
      const int start = line < count
                            ? z * size.y + first_y + line
                            : opposite(z, half) * size.y + opposite(first_y + line - count, size.y);
      return Strided{grid + start, half * size.y};
    };
  };
  const auto before = [&](int line) { return Strided{&waves[0][0][line], 2 * pencils}; };
  const auto after = [&](int line) { return Strided{&waves[1][0][line], 2 * pencils}; };
  detail::wait_for_dependencies();
  transform_lines(2 * count, along, in_grid(from), before, after, false);

  const float angle = 2 * std::numbers::pi_v<float> * z * reciprocal<float>(size.z);
  for (int task = threadIdx.x; task < size.x * count; task += pencil_threads) {
    const int x = Radices::quotient(task, count), line = task - x * count;
    const float low = influence({x, first_y + line, z}),
                high = influence({x, first_y + line, z + half});
    const float same = (low - high) * __sinf(angle), crossed = (low - high) * __cosf(angle);
    const auto mix = [&](Amplitude own, float weight, Amplitude other) {
      return Amplitude{weight * own.real + crossed * other.imaginary,
                       weight * own.imaginary + crossed * other.real};
    };
    Amplitude &wave = after(line)[x], &mirror = after(line + count)[opposite(x, size.x)];
    const Amplitude a = wave, b = mirror;
    mirror = mix(a, low + high - same, b);
    wave = mix(b, low + high + same, a);
  }
  __syncthreads();
  // Where z is its own opposite, each pencil is some block's own.
  transform_lines(opposite(z, half) == z ? count : 2 * count, along, after, after, in_grid(to),
                  false);
}

int plane_bytes(int rows, int columns) { return rows * pitch_of(columns) * sizeof(Amplitude); }

}  // namespace

bool is_small_grid(Vec3<int> size) {
  const int half = size.z / 2;
  const auto splits = [](int length) { return Radices::of(length).first > 0; };
  return splits(size.x) && splits(size.y) && splits(half) &&
         std::max(plane_bytes(size.y, half), plane_bytes(half, size.y)) <= default_shared_bytes;
}

void solve_small_grid(Stream& stream, const Influence<float>& influence, float* charges,
                      Amplitude* work, float* potential) {
  const Vec3<int> size = influence.size;
  const int half = size.z / 2;
  const auto planes = [&](int rows, int columns, Amplitude* from, Amplitude* to, bool clear) {
    detail::Launch launch(stream, "transform planes");
    plane_kernel<<<size.x, plane_threads, plane_bytes(rows, columns), launch.stream()>>>(
        Radices::of(rows), Radices::of(columns), from, to, clear);
    launch.finish_early_starter();
  };
  auto* result = reinterpret_cast<Amplitude*>(potential);

  planes(size.y, half, reinterpret_cast<Amplitude*>(charges), work, true);
  detail::Launch launch(stream, "solve pencils");
  const dim3 blocks(ceil_div(size.y, pencils), half / 2 + 1);
  pencil_kernel<<<blocks, pencil_threads, 0, launch.stream()>>>(influence, Radices::of(size.x),
                                                                work, result);
  launch.finish_early_starter();
  planes(half, size.y, result, result, false);
}

}  // namespace roil::md
