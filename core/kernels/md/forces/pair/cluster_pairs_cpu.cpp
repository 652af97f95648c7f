// The CPU's traversal of cluster pairs. It copies a batch of a row's partners into plain arrays,
// over which the compiler vectorises the same potential that the GPU evaluates.

#include "roil/device/loops/vector_widths.hpp"
#include "roil/md/forces/pair/cluster_pairs.hpp"

namespace roil::md {
namespace {

constexpr int batch_size = 32;

template <class Real>
struct alignas(64) Batch {
  Real x[batch_size], y[batch_size], z[batch_size], charge[batch_size];
  Real force_x[batch_size], force_y[batch_size], force_z[batch_size];
  int type[batch_size];
  unsigned mask[batch_size];

  ROIL_INLINE void load(const PairTask<Real>& task, int cluster, ClusterRow row, int first) {
    for (int j = 0; j < batch_size; ++j) {
      const int k = lesser(first + j, row.total - 1);
      const Partner partner = task.list.partners(row.storage)[k];
      const Particle<Real> particle = task.atoms.shifted(partner);
      x[j] = particle.r.x, y[j] = particle.r.y, z[j] = particle.r.z, charge[j] = particle.charge;
      force_x[j] = force_y[j] = force_z[j] = 0;
      type[j] = task.atoms.type[task.atoms.images.slot(partner)];
      mask[j] = first + j > k ? 0 : k < row.masked ? task.list.masks(cluster)[k] : all_interact;
    }
  }
};

/// Sums with one value for each entry of a batch, so that the inner loop has no reduction.
template <class Real>
struct alignas(64) RowSums {
  Real force[cluster_size][3][batch_size];
  Real lj[batch_size], coulomb[batch_size], virial[6][batch_size];
};

template <class Real>
ROIL_INLINE Real total(const Real (&values)[batch_size]) {
  Real sum = 0;
#pragma omp simd reduction(+ : sum)
  for (const Real value : values) sum += value;
  return sum;
}

/// The interactions of the cluster's atom `k` with a batch of partners.
template <Tally tally, bool WithLj, class Potential, class Real>
ROIL_INLINE void interact(const Potential& potential, int k, Particle<Real> atom,
                          const LjCoefficients<Real>* lj_row, Batch<Real>& batch,
                          RowSums<Real>& sums) {
  alignas(64) Real attraction[batch_size], repulsion[batch_size];
  for (int j = 0; WithLj && j < batch_size; ++j) {
    attraction[j] = lj_row[batch.type[j]].attraction;
    repulsion[j] = lj_row[batch.type[j]].repulsion;
  }
  for (int j = 0; j < batch_size; ++j) {
    const Vec3<Real> d = atom.r - Vec3<Real>{batch.x[j], batch.y[j], batch.z[j]};
    // Bit k of the mask is moved into the sign, since GCC vectorises a test of that.
    const bool counted = static_cast<int>(batch.mask[j] << (31 - k)) < 0;
    const Interaction<Real> pair = potential.template evaluate<WithLj>(
        norm_squared(d), counted, atom.charge * batch.charge[j],
        {WithLj ? attraction[j] : 0, WithLj ? repulsion[j] : 0});
    const Vec3<Real> f = d * pair.force_over_r;
    sums.force[k][0][j] += f.x, sums.force[k][1][j] += f.y, sums.force[k][2][j] += f.z;
    batch.force_x[j] -= f.x, batch.force_y[j] -= f.y, batch.force_z[j] -= f.z;
    if constexpr (tally != Tally::nothing) {
      auto& w = sums.virial;
      w[0][j] += d.x * f.x, w[1][j] += d.y * f.y, w[2][j] += d.z * f.z;
      w[3][j] += d.x * f.y, w[4][j] += d.x * f.z, w[5][j] += d.y * f.z;
    }
    if constexpr (tally == Tally::everything) {
      sums.lj[j] += pair.lj_energy;
      sums.coulomb[j] += pair.coulomb_energy;
    }
  }
}

template <Tally tally, class Potential, class Real>
ROIL_FOR_EACH_VECTOR_WIDTH void traverse_row(const PairTask<Real>& task, const Potential potential,
                                             int cluster) {
  const ClusterRow row = task.list.rows[cluster];
  const int first_slot = cluster * cluster_size;
  const ForceAccumulator<Real> forces = task.atoms.force.for_this_thread();
  RowSums<Real> sums{};
  for (int first = 0; first < row.total; first += batch_size) {
    Batch<Real> batch;
    batch.load(task, cluster, row, first);
    for (int k = 0; k < cluster_size; ++k) {
      const Particle<Real> atom = task.atoms.particle[first_slot + k];
      const auto* lj_row = task.lj_table + task.atoms.type[first_slot + k] * task.type_count;
      if (first < row.with_lj && k < static_cast<int>(row.lj_atoms)) {
        interact<tally, true>(potential, k, atom, lj_row, batch, sums);
      } else {
        interact<tally, false>(potential, k, atom, lj_row, batch, sums);
      }
    }
    for (int j = 0; j < lesser(batch_size, row.total - first); ++j) {
      const int slot = task.atoms.images.slot(task.list.partners(row.storage)[first + j]);
      forces.add(slot, {batch.force_x[j], batch.force_y[j], batch.force_z[j]});
    }
  }
  for (int k = 0; k < cluster_size; ++k) {
    const auto& f = sums.force[k];
    forces.add(first_slot + k, {total(f[0]), total(f[1]), total(f[2])});
  }
  if constexpr (tally != Tally::nothing) {
    const auto& w = sums.virial;
    task.sums[cluster] = {
        total(sums.lj),
        total(sums.coulomb),
        {total(w[0]), total(w[1]), total(w[2]), total(w[3]), total(w[4]), total(w[5])}};
  }
}

template <Tally tally, class Potential, class Real>
void traverse(const PairTask<Real>& task, const Potential& potential) {
#pragma omp parallel for schedule(static, 8) if (task.list.clusters > 16)
  for (int cluster = 0; cluster < task.list.clusters; ++cluster) {
    traverse_row<tally>(task, potential, cluster);
  }
}

}  // namespace

template <class Real>
void traverse_on_cpu(const PairTask<Real>& task, const AnyShortRange<Real>& potential,
                     Tally tally) {
  specialise(potential, tally, [&](const auto& chosen, auto level) {
    traverse<decltype(level)::value>(task, chosen);
  });
}

template void traverse_on_cpu(const PairTask<float>&, const AnyShortRange<float>&, Tally);
template void traverse_on_cpu(const PairTask<double>&, const AnyShortRange<double>&, Tally);

}  // namespace roil::md
