// The CPU's traversal of cluster pairs. It copies a batch of a row's partners into plain arrays,
// over which the compiler vectorises the same potential that the GPU evaluates.

#include <algorithm>

#include "roil/md/forces/pair/cluster_pairs.hpp"
#include "roil/md/neighbors/partner_batch.hpp"

namespace roil::md {
namespace {

constexpr int batch_size = PartnerBatch<float>::size;

template <class Real>
struct Batch : PartnerBatch<Real> {
  Real force_x[batch_size], force_y[batch_size], force_z[batch_size];
  unsigned mask[batch_size];
  /// The Lennard-Jones terms with one type of the cluster.
  Real attraction[batch_size], repulsion[batch_size], mesh_c6[batch_size], c4[batch_size];

  /// Copies the partners' entries from a row of a table, in which each is two numbers.
  template <class Entry>
  ROIL_INLINE void load_coefficients(const Entry* row, const int* type_of_slot, Real* firsts,
                                     Real* seconds) {
    const auto one = [&](int j) ROIL_INLINED {
      return load_vector<2>(reinterpret_cast<const Real*>(row + type_of_slot[this->slot[j]]));
    };
    const auto two = [&](int j) ROIL_INLINED { return shuffle<0, 1, 2, 3>(one(j), one(j + 1)); };
    for (int j = 0; j < batch_size; j += 8) {
      const auto a = shuffle<0, 1, 2, 3, 4, 5, 6, 7>(two(j), two(j + 4)),
                 b = shuffle<0, 1, 2, 3, 4, 5, 6, 7>(two(j + 2), two(j + 6));
      store_vector(shuffle<0, 2, 8, 10, 4, 6, 12, 14>(a, b), firsts + j);
      store_vector(shuffle<1, 3, 9, 11, 5, 7, 13, 15>(a, b), seconds + j);
    }
  }

  ROIL_INLINE void clear_forces() {
    unrolled<batch_size / 8>([&](auto k) ROIL_INLINED {
      for (Real* forces : {force_x, force_y, force_z}) store_vector(Octet<Real>{}, forces + 8 * k);
    });
  }

  /// The forces on the padding are zero.
  ROIL_INLINE void add_forces(const ForceAccumulator<Real>& forces) const {
    if (forces.quantum > 0) {
      for (int j = 0; j < batch_size; ++j)
        forces.add(this->slot[j], {force_x[j], force_y[j], force_z[j]});
      return;
    }
    for (int first = 0; first < batch_size; first += 8) {
      Octet<Real> rows[4] = {load_vector<8>(force_x + first),
                             load_vector<8>(force_y + first),
                             load_vector<8>(force_z + first),
                             {}};
      transpose_halves<Real>(rows);
      unrolled<8>([&](auto j) ROIL_INLINED {
        constexpr int half = decltype(j)::value / 4 * 4;
        const Octet<Real> row = rows[j % 4];
        Real* sum = &forces.data[this->slot[first + j]].f.x;
        store_vector(load_vector<4>(sum) + shuffle<half, half + 1, half + 2, half + 3>(row, row),
                     sum);
      });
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

/// The interactions of the cluster's atom `k` with a batch of partners. Only those `WithLj` heed
/// the masks.
template <Tally tally, bool WithLj, class Potential, class Real>
ROIL_INLINE void interact(const Potential& potential, int k, Particle<Real> atom,
                          Batch<Real>& batch, RowSums<Real>& sums) {
  // Three short loops keep more vectors in flight than one long chain of dependent operations.
  alignas(64) Real r_squared[batch_size], force_over_r[batch_size];
  for (int j = 0; j < batch_size; ++j) r_squared[j] = norm_squared(atom.r - batch.position(j));
  for (int j = 0; j < batch_size; ++j) {
    // Bit k of the mask is moved into the sign, since GCC vectorises a test of that.
    const bool counted = !WithLj || static_cast<int>(batch.mask[j] << (31 - k)) < 0;
    const Interaction<Real> pair = potential.template evaluate<WithLj>(
        r_squared[j], counted, atom.charge * batch.charge[j],
        {batch.attraction[j], batch.repulsion[j]}, {batch.mesh_c6[j], batch.c4[j]});
    force_over_r[j] = pair.force_over_r;
    if constexpr (tally == Tally::everything) {
      sums.lj[j] += pair.lj_energy;
      sums.coulomb[j] += pair.coulomb_energy;
    }
  }
  for (int j = 0; j < batch_size; ++j) {
    const Vec3<Real> d = atom.r - batch.position(j), f = d * force_over_r[j];
    sums.force[k][0][j] += f.x, sums.force[k][1][j] += f.y, sums.force[k][2][j] += f.z;
    batch.force_x[j] -= f.x, batch.force_y[j] -= f.y, batch.force_z[j] -= f.z;
    if constexpr (tally != Tally::nothing) {
      auto& w = sums.virial;
      w[0][j] += d.x * f.x, w[1][j] += d.y * f.y, w[2][j] += d.z * f.z;
      w[3][j] += d.x * f.y, w[4][j] += d.x * f.z, w[5][j] += d.y * f.z;
    }
  }
}

template <Tally tally, class Potential, class Real>
ROIL_FOR_EACH_VECTOR_WIDTH void traverse_row(const PairTask<Real>& task, const Potential potential,
                                             int cluster) {
  const ClusterRow row = task.list.rows[cluster];
  const int first_slot = cluster * cluster_size;
  const ForceAccumulator<Real> forces = task.atoms.force.for_this_thread();
  const AtomsView<Real> atoms = task.atoms;
  RowSums<Real> sums{};
  Batch<Real> batch{};
  for (int first = 0; first < row.total; first += batch_size) {
    const Partner* partners = task.list.partners(row.storage) + first;
    const int count = lesser(batch_size, row.total - first);
    batch.load(atoms, partners, count);
    batch.clear_forces();
    const int with_lj = first < row.masked ? cluster_size : first < row.with_lj ? row.lj_atoms : 0;
    if (with_lj > 0) {
      std::fill_n(batch.mask, batch_size, all_interact);
      for (int j = 0; j < lesser(count, row.masked - first); ++j)
        batch.mask[j] = task.list.masks(cluster)[first + j];
    }
    for (int k = 0; k < with_lj; ++k) {
      const int* type = atoms.type + first_slot + k;
      if (k == 0 || type[0] != type[-1]) {
        const int table_row = *type * task.type_count;
        batch.load_coefficients(task.lj_table + table_row, atoms.type, batch.attraction,
                                batch.repulsion);
        if constexpr (Potential::has_extras)
          batch.load_coefficients(task.extra_table + table_row, atoms.type, batch.mesh_c6,
                                  batch.c4);
      }
      interact<tally, true>(potential, k, atoms.particle[first_slot + k], batch, sums);
    }
    for (int k = with_lj; k < cluster_size; ++k)
      interact<tally, false>(potential, k, atoms.particle[first_slot + k], batch, sums);
    batch.add_forces(forces);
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
