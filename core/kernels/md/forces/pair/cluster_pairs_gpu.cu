// The GPU's traversal of cluster pairs. One warp takes a part of one row. The cluster's eight atoms
// sit in shared memory, and each lane takes one partner at a time. Partners are single atoms, so
// fewer pairs lie beyond the cutoff than in a tile of one cluster by another.

#include "roil/device/gpu_limits.hpp"
#include "roil/md/forces/pair/cluster_pairs.hpp"

namespace roil::md {
namespace {

constexpr int warp_size = 32;
constexpr unsigned all_lanes = ~0U;

template <class Real>
struct Cluster {
  Particle<Real> atom[cluster_size];
  const LjCoefficients<Real>* lj_row[cluster_size];
  const ExtraCoefficients<Real>* extra_row[cluster_size];
};

template <class Potential, Tally tally>
struct Traversal {
  using Real = typename Potential::Scalar;

  const Potential& potential;
  const Cluster<Real>& cluster_atoms;
  Vec3<Real> cluster_force[cluster_size] = {};
  PairSums<Real> sums = {};

  /// The interactions of the cluster with one partner, whose force it returns. Only the cluster's
  /// first `LjAtoms` atoms have Lennard-Jones terms.
  template <int LjAtoms, bool Masked>
  __device__ __forceinline__ Vec3<Real> interact(Particle<Real> partner, int type, unsigned mask) {
    Vec3<Real> partner_force{};
    ROIL_UNROLL
    for (int k = 0; k < cluster_size; ++k) {
      const Particle<Real> atom = cluster_atoms.atom[k];
      const Vec3<Real> d = atom.r - partner.r;
      const bool counted = !Masked || (mask >> k & 1) != 0;
      const Real charges = atom.charge * partner.charge;
      const Interaction<Real> pair =
          k < LjAtoms
              ? potential.template evaluate<true>(
                    norm_squared(d), counted, charges, load(cluster_atoms.lj_row[k] + type),
                    Potential::has_extras ? load(cluster_atoms.extra_row[k] + type)
                                          : ExtraCoefficients<Real>{})
              : potential.template evaluate<false>(norm_squared(d), counted, charges, {}, {});
      cluster_force[k] += d * pair.force_over_r;
      partner_force -= d * pair.force_over_r;
      if constexpr (tally != Tally::nothing) sums.virial.add_outer(d, d * pair.force_over_r);
      if constexpr (tally == Tally::everything) {
        sums.lj += pair.lj_energy;
        sums.coulomb += pair.coulomb_energy;
      }
    }
    return partner_force;
  }

  template <class Coefficients>
  __device__ __forceinline__ static Coefficients load(const Coefficients* entry) {
    using Pair = std::conditional_t<std::is_same_v<Real, float>, float2, double2>;
    const Pair pair = __ldg(reinterpret_cast<const Pair*>(entry));
    return {pair.x, pair.y};
  }
};

template <class Real>
__device__ __forceinline__ Vec3<Real> shuffle_xor(Vec3<Real> v, int lane_mask) {
  return {__shfl_xor_sync(all_lanes, v.x, lane_mask), __shfl_xor_sync(all_lanes, v.y, lane_mask),
          __shfl_xor_sync(all_lanes, v.z, lane_mask)};
}

/// Sums each atom's force over the warp, and gives a lane that of atom `lane % 8`. In each round,
/// two lanes swap halves of their atoms, which takes 27 shuffles where plain sums take 120.
template <class Real>
__device__ __forceinline__ Vec3<Real> sum_by_atom(Vec3<Real> (&force)[cluster_size]) {
  ROIL_UNROLL
  for (int half = cluster_size / 2; half > 0; half /= 2) {
    const bool upper = (threadIdx.x & half) != 0;
    ROIL_UNROLL
    for (int k = 0; k < half; ++k) {
      const Vec3<Real> low = force[k], high = force[k + half];
      force[k] = (upper ? high : low) + shuffle_xor(upper ? low : high, half);
    }
  }
  ROIL_UNROLL
  for (int lane_mask = cluster_size; lane_mask < warp_size; lane_mask *= 2)
    force[0] += shuffle_xor(force[0], lane_mask);
  return force[0];
}

template <class Real>
__device__ __forceinline__ void store_sums(PairSums<Real> sums, PairSums<Real>* target) {
  Real* values = reinterpret_cast<Real*>(&sums);
  ROIL_UNROLL
  for (int k = 0; k < static_cast<int>(sizeof sums / sizeof(Real)); ++k) {
    ROIL_UNROLL
    for (int lane_mask = 1; lane_mask < warp_size; lane_mask *= 2) {
      values[k] += __shfl_xor_sync(all_lanes, values[k], lane_mask);
    }
  }
  if (threadIdx.x == 0) *target = sums;
}

/// Tuned on an H100: it allows 72 registers in single precision, and twice that in double. A card
/// that holds fewer blocks leaves each of them more.
template <class Real>
constexpr int resident_warps = bounded_blocks<warp_size, sizeof(Real) == sizeof(float) ? 28 : 14>;

template <class Potential, Tally tally, class Real = typename Potential::Scalar>
__global__ void __launch_bounds__(warp_size, resident_warps<Real>)
    pair_kernel(const __grid_constant__ PairTask<Real> task,
                const __grid_constant__ Potential potential) {
  const int cluster = blockIdx.x, lane = threadIdx.x;
  const int stride = gridDim.y * warp_size;
  const Partner* partners = task.list.partners(cluster) + lane;
  int first = blockIdx.y * warp_size;
  // The first partner is loaded before the row's length and place are known, so that the two loads
  // overlap. It is loaded again in the rare case that the row lies elsewhere.
  Partner next = partners[lesser(first, task.list.capacity.inner - warp_size)];
  const ClusterRow row = task.list.rows[cluster];
  if (row.storage != cluster || first >= task.list.capacity.inner) {
    partners = task.list.partners(row.storage) + lane;
    if (first < row.total) next = partners[first];
  }

  __shared__ Cluster<Real> cluster_atoms;
  if (lane < cluster_size) {
    const int slot = cluster * cluster_size + lane;
    cluster_atoms.atom[lane] = task.atoms.particle[slot];
    const int table_row = task.atoms.type[slot] * task.type_count;
    cluster_atoms.lj_row[lane] = task.lj_table + table_row;
    if constexpr (Potential::has_extras)
      cluster_atoms.extra_row[lane] = task.extra_table + table_row;
  }
  __syncwarp();
  if (tally == Tally::nothing && first >= row.total) return;

  Traversal<Potential, tally> traversal{potential, cluster_atoms};
  for (; first < row.total; first += stride) {
    const bool active = first + lane < row.total;
    const Partner current = active ? next : Partner{};
    if (first + stride < row.total) next = partners[first + stride];
    const int slot = task.atoms.images.slot(current);
    Particle<Real> partner = task.atoms.shifted(current);
    if (!active) partner.r.x = -far_away;

    Vec3<Real> force;
    if (first >= row.with_lj) {
      force = traversal.template interact<0, false>(partner, no_lennard_jones, all_interact);
    } else {
      const int type = task.atoms.type[slot];
      if (first >= row.masked && row.lj_atoms <= cluster_size / 2) {
        force = traversal.template interact<cluster_size / 2, false>(partner, type, all_interact);
      } else if (Potential::has_force_switch && first >= row.masked) {
        // CHARMM's water has these terms on all its atoms, so most partners come here. Without the
        // switch, this case is too rare to pay for its code.
        force = traversal.template interact<cluster_size, false>(partner, type, all_interact);
      } else {
        const int k = first + lane;
        const unsigned mask = k < row.masked ? task.list.masks(cluster)[k] : all_interact;
        force = traversal.template interact<cluster_size, true>(partner, type, mask);
      }
    }
    if (active) task.atoms.force.add(slot, force);
  }

  const Vec3<Real> force = sum_by_atom(traversal.cluster_force);
  if (lane < cluster_size) task.atoms.force.add(cluster * cluster_size + lane, force);
  if constexpr (tally != Tally::nothing) {
    store_sums(traversal.sums, task.sums + blockIdx.y * gridDim.x + cluster);
  }
}

}  // namespace

template <class Real>
void traverse_on_gpu(void* stream, const PairTask<Real>& task, const AnyShortRange<Real>& potential,
                     Tally tally) {
  specialise(potential, tally, [&]<class Potential, class Level>(const Potential& chosen, Level) {
    const dim3 blocks(task.list.clusters, task.parts);
    pair_kernel<Potential, Level::value>
        <<<blocks, warp_size, 0, static_cast<cudaStream_t>(stream)>>>(task, chosen);
  });
}

template void traverse_on_gpu(void*, const PairTask<float>&, const AnyShortRange<float>&, Tally);
template void traverse_on_gpu(void*, const PairTask<double>&, const AnyShortRange<double>&, Tally);

}  // namespace roil::md
