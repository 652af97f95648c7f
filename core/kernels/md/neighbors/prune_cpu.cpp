#include "roil/md/neighbors/partner_batch.hpp"
#include "roil/md/neighbors/prune.hpp"

namespace roil::md {
namespace {

template <class Real>
ROIL_FOR_EACH_VECTOR_WIDTH int filter_partners(const AtomsView<Real> atoms,
                                               const ClusterAtoms<Real> cluster,
                                               Real radius_squared,
                                               std::span<const Partner> candidates,
                                               std::span<Partner> kept, int total) {
  constexpr int size = PartnerBatch<Real>::size;
  for (std::size_t first = 0; first < candidates.size(); first += size) {
    const int count = lesser<int>(candidates.size() - first, size);
    PartnerBatch<Real> batch;
    batch.load(atoms, &candidates[first], count);
    int in_range[size];
    for (int j = 0; j < size; ++j)
      in_range[j] = cluster.in_range(batch.position(j), radius_squared);
    // Each candidate is stored, and overwritten unless it is in range, which takes no hard branch.
    for (int j = 0; j < count; ++j) {
      if (total < std::ssize(kept)) kept[total] = candidates[first + j];
      total += in_range[j];
    }
  }
  return total;
}

}  // namespace

template <class Real>
int append_in_range_on_cpu(const AtomsView<Real>& atoms, const ClusterAtoms<Real>& cluster,
                           Real radius_squared, std::span<const Partner> candidates,
                           std::span<Partner> kept, int total) {
  return filter_partners(atoms, cluster, radius_squared, candidates, kept, total);
}

template int append_in_range_on_cpu(const AtomsView<float>&, const ClusterAtoms<float>&, float,
                                    std::span<const Partner>, std::span<Partner>, int);
template int append_in_range_on_cpu(const AtomsView<double>&, const ClusterAtoms<double>&, double,
                                    std::span<const Partner>, std::span<Partner>, int);

}  // namespace roil::md
