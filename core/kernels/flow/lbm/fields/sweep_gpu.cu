#include <algorithm>

#include "roil/device/rounding.hpp"
#include "roil/flow/lbm/fields/sweep.hpp"

namespace roil::lbm {
namespace {

// All tuned on an H100.
constexpr int rows_that_march = 8;
template <class Field>
constexpr int threads = Field::marches ? 128 : 64;

/// The threads that a multiprocessor must hold, which limits the registers.
template <class Field>
constexpr int resident_threads = sizeof(typename Field::Real) == sizeof(double)        ? 256
                                 : gpu_pack<Field> == 2                                ? 512
                                 : Field::count * sizeof(typename Field::Stored) > 100 ? 256
                                                                                       : 384;
template <class Field>
constexpr int resident = resident_threads<Field> / threads<Field>;

/// A thread takes one pack. A block that marches takes several rows, which then share a cache.
template <class Field, class Real>
__global__ void __launch_bounds__(threads<Field>, resident<Field>)
    sweep_kernel(const __grid_constant__ Field field,
                 const __grid_constant__ Conditions<Real> given, Window window, int depth) {
  const int packs = field.rows.packs();
  int pack = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if constexpr (!Field::marches) {
    y = pack / packs;
    pack -= y * packs;
    depth = 1;
  }
  y += window.first_y;
  if (pack >= packs || y >= window.end_y) return;
  const int z = window.first_z + blockIdx.z * depth, end = min(z + depth, window.end_z);
  if constexpr (Field::buffers == 1) {
    field.template advance<Real, gpu_pack<Field>>(given, pack, y, z, end);
  } else {
    field.template advance<Lanes<Real, gpu_pack<Field>>>(given, pack, y, z, end);
  }
}

/// A short march spends more on the two layers at its ends, and a long one may leave the card half
/// empty. Past `longest`, neighbouring blocks drift too far apart to share the cache.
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

template <class Field, class Real>
void launch_sweep(Stream& stream, const Field& field, const Conditions<Real>& given,
                  Window window) {
  const Vec3<int> cells{0, window.end_y - window.first_y, window.end_z - window.first_z};
  const int packs = field.rows.packs();
  dim3 block(threads<Field>), blocks(ceil_div(packs * cells.y, threads<Field>), 1, cells.z);
  int depth = 1;
  if (Field::marches) {
    block = dim3(threads<Field> / rows_that_march, rows_that_march);
    blocks = dim3(ceil_div(packs, block.x), ceil_div(cells.y, block.y));
    depth =
        march_length(blocks.x * blocks.y, cells.z, resident<Field> * stream.device().processors(),
                     sizeof(typename Field::Stored) == 2 ? 32 : 8);
    blocks.z = ceil_div(cells.z, depth);
  }
  sweep_kernel<<<blocks, block, 0, static_cast<cudaStream_t>(stream.native())>>>(field, given,
                                                                                 window, depth);
}

}  // namespace

template <class Stored>
void sweep_on_gpu(Stream& stream, const AnyField<Stored>& field,
                  const Conditions<Arithmetic<Stored>>& given, Window window) {
  std::visit([&](const auto& chosen) { launch_sweep(stream, chosen, given, window); }, field);
}

template void sweep_on_gpu<Half>(Stream&, const AnyField<Half>&, const Conditions<float>&, Window);
template void sweep_on_gpu<float>(Stream&, const AnyField<float>&, const Conditions<float>&,
                                  Window);
template void sweep_on_gpu<double>(Stream&, const AnyField<double>&, const Conditions<double>&,
                                   Window);

}  // namespace roil::lbm
