// PME's spreading and gathering on the GPU.
//
// A thread block takes a block of atoms, two threads to an atom. The part of the grid that they
// touch is a tile in shared memory, which moves from and to the grid four points at a time.

#include <climits>

#include "roil/md/forces/pme/pme.hpp"
#include "roil/md/forces/pme/stencil.cuh"

namespace roil::md {
namespace {

constexpr int warp_size = 32, threads_per_atom = 2, threads = block_size * threads_per_atom;
constexpr unsigned all_lanes = ~0U;

__device__ __forceinline__ int warp_minimum(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(all_lanes, value);
#else
  for (int lane_mask = 1; lane_mask < warp_size; lane_mask *= 2) {
    value = min(value, __shfl_xor_sync(all_lanes, value, lane_mask));
  }
  return value;
#endif
}

struct TileMemory {
  static constexpr int capacity = 5632;
  /// For each warp: the least x, y and z, and then the greatest, negated.
  int extent[threads / warp_size][6];
  /// Shared memory adds integers atomically in hardware, so spreading uses fixed point. For
  /// gathering, these are the bits of floats.
  alignas(16) int value[capacity];
};

/// The bounding box of the grid points that a block's atoms touch. A quad is four points along z.
struct Tile {
  Vec3<int> origin, shape;

  /// All threads of the block call this together. A thread that is not `charged` touches no point.
  __device__ __forceinline__ Tile(TileMemory& memory, bool charged, Vec3<int> first, int order) {
    ROIL_UNROLL
    for (int k = 0; k < 6; ++k) {
      const int least = warp_minimum(!charged ? INT_MAX / 4 : k < 3 ? first[k] : -first[k - 3]);
      if (threadIdx.x % warp_size == 0) memory.extent[threadIdx.x / warp_size][k] = least;
    }
    __syncthreads();
    const auto least = [&](int k) {
      return min(min(memory.extent[0][k], memory.extent[1][k]),
                 min(memory.extent[2][k], memory.extent[3][k]));
    };
    origin = {least(0), least(1), least(2) & ~3};
    shape = Vec3<int>{order - least(3), order - least(4), order - least(5)} - origin;
    shape.z = (shape.z + 3) & ~3;
  }

  __device__ bool empty() const { return shape.x < 0; }
  /// Sparse atoms or a fine grid make a tile too large, and the block then works in global memory.
  __device__ bool fits(Vec3<int> size) const {
    return static_cast<float>(shape.x) * rows() * pitch() <= TileMemory::capacity &&
           shape.x <= size.x && shape.y <= size.y && shape.z <= size.z;
  }

  /// In shared memory a plane has an odd number of rows, and a row an odd number of quads. That
  /// spreads the points of a warp over all banks.
  __device__ int rows() const { return shape.y | 1; }
  __device__ int pitch() const { return shape.z | 4; }
  __device__ int stored_quads() const { return shape.x * rows() * pitch() / 4; }
  __device__ int place(Vec3<int> point) const {
    const Vec3<int> at = point - origin;
    return (at.x * rows() + at.y) * pitch() + at.z;
  }

  /// Shares out the calls `visit(quad, index)`, with each quad's number in shared memory and the
  /// index in the grid of its start.
  template <class Visit>
  __device__ __forceinline__ void for_each_quad(Vec3<int> size, Visit visit) const {
    const Vec3<int> start{wrap_index(origin.x, size.x), wrap_index(origin.y, size.y),
                          wrap_index(origin.z, size.z)};
    const auto wrap_once = [](unsigned index, unsigned period) {
      return min(index, index - period);
    };
    const int per_row = shape.z / 4, quads = shape.x * shape.y * per_row;
    const float per_quad = reciprocal<float>(per_row), per_line = reciprocal<float>(shape.y);
#pragma unroll 2
    for (int quad = threadIdx.x; quad < quads; quad += threads) {
      const int row = static_cast<int>((quad + 0.5F) * per_quad), z = 4 * (quad - row * per_row);
      const int x = static_cast<int>((row + 0.5F) * per_line), y = row - x * shape.y;
      const int line = wrap_once(start.x + x, size.x) * size.y + wrap_once(start.y + y, size.y);
      visit(place(origin + Vec3<int>{x, y, z}) / 4, line * size.z + wrap_once(start.z + z, size.z));
    }
  }
};

template <class Real>
__device__ __forceinline__ void add_to_grid(int index, Real share, const MeshTask<Real>& task) {
  Real* point = task.charge_grid + index;
  if (task.quantum == 0) {
    atomicAdd(point, share);
    return;
  }
  share = rint(share * reciprocal(task.quantum)) * task.quantum;
  if (abs(atomicAdd(point, share) + share) >= task.capacity())
    task.clock->halt(task.offset, Clock::mesh_overflow);
}

__device__ __forceinline__ void add_to_grid(int index, float4 shares, const MeshTask<float>& task) {
#if __CUDA_ARCH__ >= 900
  auto* quad = reinterpret_cast<float4*>(task.charge_grid + index);
  if (task.quantum == 0) {
    atomicAdd(quad, shares);
    return;
  }
  float* parts = &shares.x;
  ROIL_UNROLL
  for (int k = 0; k < 4; ++k) parts[k] = rint(parts[k] * reciprocal(task.quantum)) * task.quantum;
  const float4 before = atomicAdd(quad, shares);
  const float largest = max(max(abs(before.x + shares.x), abs(before.y + shares.y)),
                            max(abs(before.z + shares.z), abs(before.w + shares.w)));
  if (largest >= task.capacity()) task.clock->halt(task.offset, Clock::mesh_overflow);
#else
  const float parts[] = {shares.x, shares.y, shares.z, shares.w};
  for (int k = 0; k < 4; ++k) add_to_grid(index + k, parts[k], task);
#endif
}

/// An uncharged atom is put at the origin, so that a padding slot's coordinates overflow no index.
template <class Real>
__device__ __forceinline__ Particle<Real> particle_of_thread(const MeshTask<Real>& task) {
  const Particle<Real> particle =
      task.particle(blockIdx.x * block_size + threadIdx.x / threads_per_atom);
  return particle.charge != 0 ? particle : Particle<Real>{};
}

template <class Real, int Order>
__global__ void __launch_bounds__(threads)
    spread_kernel(const __grid_constant__ MeshTask<Real> task) {
  detail::wait_for_dependencies();
  const Particle<Real> particle = particle_of_thread(task);
  const Stencil<Real, Order> stencil(grid_coordinates(particle.r, *task.cell, task.size));
  const int first_plane = particle.charge != 0 ? threadIdx.x % threads_per_atom : Order;

  if constexpr (std::is_same_v<Real, float>) {
    __shared__ TileMemory memory;
    const Tile tile(memory, particle.charge != 0, stencil.first(), Order);
    if (tile.empty()) return;
    if (tile.fits(task.size)) {
      auto* quads = reinterpret_cast<int4*>(memory.value);
      for (int quad = threadIdx.x; quad < tile.stored_quads(); quad += threads) quads[quad] = {};
      __syncthreads();
      // No weight exceeds 0.3, so adding 1.5 * 2^23 leaves the rounded share in the low bits.
      constexpr float rounder = 0x1.8p23F, steps_per_charge = 0x1p23F;
      const float unit = task.largest_charge / steps_per_charge,
                  scaled = particle.charge * reciprocal(unit);
      for (int i = first_plane; i < Order; i += threads_per_atom) {
        int* corner = memory.value + tile.place(stencil.first() + Vec3<int>{i, 0, 0});
        stencil.spread_plane(i, scaled, [&](int j, int k, float share) {
          atomicAdd(corner + j * tile.pitch() + k,
                    __float_as_int(share + rounder) - __float_as_int(rounder));
        });
      }
      __syncthreads();
      tile.for_each_quad(task.size, [&](int quad, int index) {
        const int4 sums = quads[quad];
        if ((sums.x | sums.y | sums.z | sums.w) == 0) return;
        add_to_grid(index, make_float4(sums.x * unit, sums.y * unit, sums.z * unit, sums.w * unit),
                    task);
      });
      return;
    }
  }
  for (int i = first_plane; i < Order; i += threads_per_atom) {
    const GridPlane<Order> plane(stencil.first(), i, task.size);
    stencil.spread_plane(i, particle.charge,
                         [&](int j, int k, Real share) { add_to_grid(plane(j, k), share, task); });
  }
}

template <class Real, int Order>
__global__ void __launch_bounds__(threads)
    gather_kernel(const __grid_constant__ MeshTask<Real> task) {
  const Particle<Real> particle = particle_of_thread(task);
  const Stencil<Real, Order> stencil(grid_coordinates(particle.r, *task.cell, task.size));
  int i = particle.charge != 0 ? threadIdx.x % threads_per_atom : Order;
  Vec3<Real> gradient{};

  // The atoms were final before the spreading began, so only the potential has to be waited for.
  if constexpr (std::is_same_v<Real, float>) {
    __shared__ TileMemory memory;
    const Tile tile(memory, particle.charge != 0, stencil.first(), Order);
    detail::wait_for_dependencies();
    if (tile.empty()) return;
    if (tile.fits(task.size)) {
      tile.for_each_quad(task.size, [&](int quad, int index) {
        reinterpret_cast<int4*>(memory.value)[quad] =
            __ldcg(reinterpret_cast<const int4*>(task.potential_grid + index));
      });
      __syncthreads();
      for (; i < Order; i += threads_per_atom) {
        const int* corner = memory.value + tile.place(stencil.first() + Vec3<int>{i, 0, 0});
        gradient += stencil.gradient_in_plane(
            i, [&](int j, int k) { return __int_as_float(corner[j * tile.pitch() + k]); });
      }
    }
  } else {
    detail::wait_for_dependencies();
  }
  for (; i < Order; i += threads_per_atom) {
    const GridPlane<Order> plane(stencil.first(), i, task.size);
    gradient += stencil.gradient_in_plane(
        i, [&](int j, int k) { return task.potential_grid[plane(j, k)]; });
  }
  ROIL_UNROLL
  for (int axis = 0; axis < 3; ++axis)
    gradient[axis] += __shfl_xor_sync(all_lanes, gradient[axis], 1);
  if (particle.charge == 0 || threadIdx.x % threads_per_atom != 0) return;
  task.atoms.force.add(blockIdx.x * block_size + threadIdx.x / threads_per_atom,
                       mesh_force(gradient, particle.charge, *task.cell, task.size));
}

}  // namespace

template <class Real>
void GpuMesh<Real>::spread(Stream& stream, const MeshTask<Real>& task) {
  detail::Launch launch(stream, "spread");
  with_order(task.order, [&](auto order) {
    spread_kernel<Real, decltype(order)::value>
        <<<task.atoms.slots / block_size, threads, 0, launch.stream()>>>(task);
  });
  // Starting early would hold up the branches that fork beside this one.
  launch.finish();
}

template <class Real>
void GpuMesh<Real>::gather(Stream& stream, const MeshTask<Real>& task) {
  detail::Launch launch(stream, "gather");
  with_order(task.order, [&](auto order) {
    gather_kernel<Real, decltype(order)::value>
        <<<task.atoms.slots / block_size, threads, 0, launch.stream()>>>(task);
  });
  launch.finish_early_starter();
}

template struct GpuMesh<float>;
template struct GpuMesh<double>;

}  // namespace roil::md
