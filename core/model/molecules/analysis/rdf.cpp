#include "roil/model/molecules/analysis/rdf.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace roil::analysis {

void count_pairs_on_host(const CellList& cell_list, const std::vector<CellListAtom>& centres,
                         Archive::Integers& counts) {
  for (const CellListAtom& centre : centres) {
    bin_distances(cell_list.view(), centre, static_cast<int>(counts.size()),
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
  std::vector<CellListAtom> centres;
  centres.reserve(centres_.size());
  for (const int atom : centres_)
    centres.push_back({.atom = atom, .position = frame.positions[atom]});
  count_pairs(CellList(frame, all_periodic, others_, range_), centres, counts_);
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
    const double shell =
        4 * std::numbers::pi / 3 * (std::pow(inner + width, 3) - std::pow(inner, 3));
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

}  // namespace roil::analysis
