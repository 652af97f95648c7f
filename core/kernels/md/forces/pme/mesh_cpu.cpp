// PME's spreading and gathering on the CPU. A row of a stencil, along z, is one vector.

#include <array>

#include "roil/device/loops/unrolled.hpp"
#include "roil/device/loops/vector_widths.hpp"
#include "roil/md/forces/pme/pme.hpp"
#include "roil/md/forces/pme/spline.hpp"

namespace roil::md {
namespace {

/// No order is higher than this, and no grid is shorter.
constexpr int row_points = 8;

/// An atom's splines, with the three axes in the lanes of a vector.
template <class Real, int Order>
struct Splines {
  using Axes = typename VectorOf<Real, 4>::Type;
  using Row = typename VectorOf<Real, row_points>::Type;

  /// The first grid point, which is not wrapped.
  Vec3<int> first;
  Axes weight[Order], slope[Order];

  ROIL_INLINE explicit Splines(Vec3<Real> at) {
    const Vec3<Real> whole{std::floor(at.x), std::floor(at.y), std::floor(at.z)}, t = at - whole;
    first = whole.template as<int>();
    evaluate_spline<Real>(Axes{t.x, t.y, t.z}, weight, slope);
  }

  /// Calls `visit(column, weights, slopes)` with the vector of points from `column` on that holds
  /// the spline along z. Where that wraps around the grid, it takes two vectors.
  template <class Visit>
  ROIL_INLINE void for_each_vector(int size, Visit visit) const {
    const int start = wrap_index(first.z, size);
    for (int column = lesser(start, size - row_points), shift = start - column;;
         column = 0, shift = start - size) {
      const Row point = Row{0, 1, 2, 3, 4, 5, 6, 7} - Real(shift);
      Row weights{}, slopes{};
      unrolled<Order>([&](auto k) ROIL_INLINED {
        weights = point == Real(k) ? weight[k][2] - Row{} : weights;
        slopes = point == Real(k) ? slope[k][2] - Row{} : slopes;
      });
      visit(column, weights, slopes);
      if (shift + Order <= row_points) return;
    }
  }
};

/// The indices of a spline's points, times `stride`.
template <int Order>
ROIL_INLINE std::array<int, Order> offsets_from(int first, int size, int stride) {
  std::array<int, Order> offsets{};
  for (int k = 0, index = wrap_index(first, size); k < Order; ++k, index = next_index(index, size))
    offsets[k] = index * stride;
  return offsets;
}

/// Adds to the planes of x from `begin` to `end` only, so that no two threads add to one point.
template <int Order, class Real>
ROIL_FOR_AVX2_TOO void spread_slab(const MeshTask<Real> task, int begin, int end) {
  const Vec3<int> size = task.size;
  const int plane_points = size.y * size.z;
  const Cell<Real> cell = *task.cell;
  for (int slot = 0; slot < task.atoms.slots; ++slot) {
    const Particle<Real> particle = task.particle(slot);
    if (particle.charge == 0) continue;
    const auto first = static_cast<int>(dot(cell.reciprocal[0], particle.r) * size.x);
    // A quick test for atoms that miss the slab. It spares a plane on each side, since `first` was
    // truncated and not rounded down.
    if (wrap_index(first + Order - begin, size.x) > end - begin + Order) continue;
    const Splines<Real, Order> splines(grid_coordinates(particle.r, cell, size));
    const auto planes = offsets_from<Order>(splines.first.x, size.x, plane_points);
    const auto rows = offsets_from<Order>(splines.first.y, size.y, size.z);
    splines.for_each_vector(size.z, [&](int column, auto weights, auto /*slopes*/) ROIL_INLINED {
      for (int i = 0; i < Order; ++i) {
        if (planes[i] < begin * plane_points || planes[i] >= end * plane_points) continue;
        const auto in_plane = weights * (particle.charge * splines.weight[i][0]);
        for (int j = 0; j < Order; ++j) {
          Real* points = task.charge_grid + planes[i] + column + rows[j];
          store_vector(load_vector<row_points>(points) + in_plane * splines.weight[j][1], points);
        }
      }
    });
  }
}

template <int Order, class Real>
ROIL_FOR_AVX2_TOO void gather_block(const MeshTask<Real>& task, int block) {
  const Vec3<int> size = task.size;
  const Cell<Real>& cell = *task.cell;
  const ForceAccumulator<Real> forces = task.atoms.force.for_this_thread();
  for (int slot = block * block_size; slot < (block + 1) * block_size; ++slot) {
    const Particle<Real> particle = task.particle(slot);
    if (particle.charge == 0) continue;
    const Splines<Real, Order> splines(grid_coordinates(particle.r, cell, size));
    const auto planes = offsets_from<Order>(splines.first.x, size.x, size.y * size.z);
    const auto rows = offsets_from<Order>(splines.first.y, size.y, size.z);
    Vec3<Real> gradient{};
    splines.for_each_vector(size.z, [&](int column, auto weights, auto slopes) ROIL_INLINED {
      // Sums over x and y: with the slopes along x, with those along y, and with weights alone.
      decltype(weights) by_x{}, by_y{}, plain{};
      for (int i = 0; i < Order; ++i) {
        decltype(weights) value{}, slope{};
        for (int j = 0; j < Order; ++j) {
          const auto here =
              load_vector<row_points>(task.potential_grid + planes[i] + column + rows[j]);
          value += here * splines.weight[j][1];
          slope += here * splines.slope[j][1];
        }
        by_x += value * splines.slope[i][0];
        by_y += slope * splines.weight[i][0];
        plain += value * splines.weight[i][0];
      }
      const auto total = [](auto v) ROIL_INLINED {
        const auto four = shuffle<0, 1, 2, 3>(v, v) + shuffle<4, 5, 6, 7>(v, v);
        return (four[0] + four[2]) + (four[1] + four[3]);
      };
      gradient += {total(by_x * weights), total(by_y * weights), total(plain * slopes)};
    });
    forces.add(slot, mesh_force(gradient, particle.charge, cell, size));
  }
}

}  // namespace

template <class Real>
void CpuMesh<Real>::spread(Stream& stream, const MeshTask<Real>& task) {
  detail::Launch launch(stream, "spread");
#pragma omp parallel
  {
    const int thread = omp_get_thread_num(), threads = omp_get_num_threads();
    with_order(task.order, [&](auto order) {
      spread_slab<order()>(task, task.size.x * thread / threads,
                           task.size.x * (thread + 1) / threads);
    });
  }
  launch.finish();
}

template <class Real>
void CpuMesh<Real>::gather(Stream& stream, const MeshTask<Real>& task) {
  detail::Launch launch(stream, "gather");
  const int blocks = task.atoms.slots / block_size;
#pragma omp parallel for schedule(static) if (blocks > 4)
  for (int block = 0; block < blocks; ++block)
    with_order(task.order, [&](auto order) { gather_block<order()>(task, block); });
  launch.finish();
}

template struct CpuMesh<float>;
template struct CpuMesh<double>;

}  // namespace roil::md
