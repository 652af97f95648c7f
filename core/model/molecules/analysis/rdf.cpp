#include "roil/model/molecules/analysis/rdf.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace roil::analysis {
namespace {

constexpr double sphere = 4 * std::numbers::pi / 3;

/// `near` holds the atom itself too, and more than `count` in all.
double asymmetry(std::vector<Neighbor>& near, int count, std::vector<double>& sums) {
  std::partial_sort(near.begin(), near.begin() + count + 1, near.end(),
                    [](const Neighbor& a, const Neighbor& b) {
                      return norm_squared(a.offset) < norm_squared(b.offset);
                    });
  sums.clear();
  for (int i = 1; i <= count; ++i) {
    for (int j = 1; j < i; ++j) sums.push_back(norm_squared(near[i].offset + near[j].offset));
  }
  std::partial_sort(sums.begin(), sums.begin() + count / 2, sums.end());
  return std::accumulate(sums.begin(), sums.begin() + count / 2, 0.0);
}

}  // namespace

void count_pairs_on_host(const NeighborGrid& grid, const std::vector<Neighbor>& centres,
                         Archive::Integers& counts) {
  for (const Neighbor& centre : centres) {
    bin_distances(grid.cells(), centre, static_cast<int>(counts.size()),
                  [&](int bin) { ++counts[bin]; });
  }
}

RadialDistribution::RadialDistribution(std::vector<int> centres, std::vector<int> others,
                                       double range, int bins)
    : centres_(std::move(centres)), others_(std::move(others)), range_(range), counts_(bins) {
  for (const int atom : centres_) {
    pairs_ += others_.size() - std::binary_search(others_.begin(), others_.end(), atom);
  }
}

void RadialDistribution::add(const Frame& frame, const PairCounter& count_pairs) {
  std::vector<Neighbor> centres;
  centres.reserve(centres_.size());
  for (const int atom : centres_) centres.push_back({atom, frame.positions[atom]});
  count_pairs(NeighborGrid(frame, all_periodic, others_, range_), centres, counts_);
  ++frames_;
  inverse_volumes_ += 1 / frame.box->volume();
}

std::vector<RadialDistribution::Bin> RadialDistribution::result() const {
  std::vector<Bin> bins;
  if (frames_ == 0) return bins;
  const double width = range_ / counts_.size();
  double within = 0;
  for (const std::int64_t count : counts_) {
    const double inner = width * bins.size();
    const double shell = sphere * (std::pow(inner + width, 3) - std::pow(inner, 3));
    within += count;
    bins.push_back({inner + width / 2, count == 0 ? 0 : count / (shell * pairs_ * inverse_volumes_),
                    within / (frames_ * centres_.size())});
  }
  return bins;
}

void RadialDistribution::clear() {
  std::fill(counts_.begin(), counts_.end(), 0);
  frames_ = inverse_volumes_ = 0;
}

void RadialDistribution::save(Archive& archive, const std::string& group) const {
  archive.put(group + "/counts", counts_);
  archive.put(group + "/frames", Archive::Reals{frames_, inverse_volumes_});
}

void RadialDistribution::restore(const Archive& archive, const std::string& group) {
  counts_ = archive.get<Archive::Integers>(group + "/counts", counts_.size());
  const auto& frames = archive.get<Archive::Reals>(group + "/frames", 2);
  frames_ = frames[0];
  inverse_volumes_ = frames[1];
}

std::vector<double> centrosymmetry(const Frame& frame, Periodic periodic,
                                   const std::vector<int>& atoms, int neighbors) {
  std::vector<int> all(frame.positions.size()), left(atoms.size());
  std::iota(all.begin(), all.end(), 0);
  std::iota(left.begin(), left.end(), 0);
  std::vector<double> values(atoms.size()), sums;
  std::vector<Neighbor> near;
  // The first range suits the bulk. Wider ones serve the few atoms at surfaces and in voids.
  const double volume = frame.box.value_or(Box{}).volume();
  double range = 1.2 * std::cbrt((neighbors + 1) * volume / (sphere * all.size()));
  for (int attempt = 0; attempt < 4 && !left.empty(); ++attempt, range *= 1.6) {
    const NeighborGrid grid(frame, periodic, all, range);
    std::erase_if(left, [&](int index) {
      grid.find(frame.positions[atoms[index]], near);
      if (std::ssize(near) <= neighbors) return false;
      values[index] = asymmetry(near, neighbors, sums);
      return true;
    });
  }
  return values;
}

}  // namespace roil::analysis
