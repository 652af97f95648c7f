#include <algorithm>

#include "roil/device/rounding.hpp"
#include "roil/flow/lbm/collisions/regularized.hpp"
#include "roil/flow/lbm/fields/moment_sweep_gpu.cuh"
#include "roil/flow/lbm/fields/sweep.hpp"

namespace roil::lbm {
namespace {

// All constants in this file were tuned on an H100 or an H200.

constexpr int marching_rows = 4, max_blocks_along_z = 65535;
template <class Field>
constexpr int threads = Field::marches ? 128 : 64;

template <class Field>
constexpr int pack_cells = gpu_pack(sizeof(typename Field::Stored) * Field::buffers);

/// The threads that a multiprocessor must be able to hold, which limits the registers of each.
template <class Field>
constexpr int resident_threads = sizeof(typename Field::Real) == sizeof(double) ? 256
                                 : pack_cells<Field> == 2                       ? 512
                                 : Field::stencil.size == 27                    ? 256
                                                                                : 384;
template <class Field>
constexpr int resident_blocks = resident_threads<Field> / threads<Field>;

/// In layers. A collision that computes little keeps the memory busier, and its blocks drift
/// sooner.
template <class Field, class Operator>
constexpr int longest_march =
    sizeof(typename Field::Stored) == 2 ? 32
    : sizeof(typename Field::Stored) == 4 && std::is_same_v<Operator, RegularizedCollision<float>>
        ? 8
        : 16;

/// A thread takes one pack, in `depth` layers if the field marches along z. A marching block takes
/// several rows, which then share their neighbours in the cache.
template <class Field, class Operator, class Real>
__global__ void __launch_bounds__(threads<Field>, resident_blocks<Field>)
    sweep_kernel(const __grid_constant__ Field field,
                 const __grid_constant__ StepParameters<Real> params, SweepRange range, int depth,
                 int marches, const __grid_constant__ Operator collision) {
  const int packs = field.rows.packs();
  int pack = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int march = blockIdx.z;
  if constexpr (Field::marches) {
    const int band = march / marches;
    march -= band * marches;
    y += band * gridDim.y * blockDim.y;
  } else {
    y = pack / packs;
    pack -= y * packs;
    depth = 1;
  }
  y += range.first_y;
  if (pack >= packs || y >= range.end_y) return;
  const int z = range.first_z + march * depth, end_z = min(z + depth, range.end_z);
  if constexpr (!Field::stores_moments) {
    field.template stream_collide<Real, pack_cells<Field>>(collision, params, pack, y, z);
  } else {
    MomentMarch<Field, Operator, Lanes<Real, pack_cells<Field>>>::run(field, collision, params,
                                                                      pack, y, z, end_z);
  }
}

/// The number of layers for each block to march through. A short march wastes more on the two extra
/// layers at its ends, and a long one may leave the card half empty. Beyond `longest`, neighbouring
/// blocks drift too far apart to share the cache.
int march_length(int columns, int layers, int blocks_at_once, int longest) {
  const auto cost = [&](int length) {
    return ceil_div(std::int64_t{columns} * ceil_div(layers, length), blocks_at_once) *
           (length + 1.5);
  };
  int best = 1;
  for (int length = 2; length <= longest; ++length)
    best = cost(length) < cost(best) ? length : best;
  return best;
}

template <class Field, class Operator, class Real>
void launch_sweep(Stream& stream, const Field& field, const Operator& collision,
                  const StepParameters<Real>& params, SweepRange range) {
  const Vec3<int> cells{0, range.end_y - range.first_y, range.end_z - range.first_z};
  const int packs = field.rows.packs();
  dim3 block(threads<Field>), blocks(ceil_div(packs * cells.y, threads<Field>), 1, cells.z);
  int depth = 1, marches = 1;
  if (Field::marches) {
    block = dim3(threads<Field> / marching_rows, marching_rows);
    blocks = dim3(ceil_div(packs, block.x), ceil_div(cells.y, block.y));
    const int at_once = resident_blocks<Field> * stream.device().processors();
    depth = march_length(blocks.x * blocks.y, cells.z, at_once, longest_march<Field, Operator>);
    marches = ceil_div(cells.z, depth);
    // The rows are swept in bands that each fill the card once. A march then starts as the one
    // below it ends, and finds the layers that they share in the cache.
    const int bands = std::clamp<int>((blocks.x * blocks.y + at_once / 2) / at_once, 1,
                                      std::min<int>(blocks.y, max_blocks_along_z / marches));
    blocks.y = ceil_div(blocks.y, bands);
    blocks.z = marches * bands;
  }
  sweep_kernel<<<blocks, block, 0, static_cast<cudaStream_t>(stream.native())>>>(
      field, params, range, depth, marches, collision);
}

}  // namespace

template <class Stored>
void sweep_on_gpu(Stream& stream, const Sweep<Stored>& sweep) {
  sweep.dispatch([&](const auto&... arguments) { launch_sweep(stream, arguments...); });
}

template void sweep_on_gpu(Stream&, const Sweep<Half>&);
template void sweep_on_gpu(Stream&, const Sweep<float>&);
template void sweep_on_gpu(Stream&, const Sweep<double>&);

}  // namespace roil::lbm
