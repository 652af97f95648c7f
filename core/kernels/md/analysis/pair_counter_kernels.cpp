#include <algorithm>
#include <memory>

#include "roil/device/backend.hpp"
#include "roil/device/buffer.hpp"
#include "roil/device/loops/atomics.hpp"
#include "roil/device/parallel_for.hpp"
#include "roil/md/analysis/pair_counter.hpp"

namespace roil::analysis {
namespace {

struct CountInHistogram {
  unsigned long long* histogram;

  ROIL_HD void operator()(int bin) const { atomic_add(histogram + bin, 1ULL); }
};

/// Threads add to many copies of the histogram, so that few wait for the same address.
struct CountPairs {
  CellListView cells;
  const CellListAtom* centres;
  int bins, copies;
  unsigned long long* histograms;

  ROIL_HD void operator()(int centre) const {
    bin_distances(cells, centres[centre], bins,
                  CountInHistogram{histograms + centre % copies * bins});
  }
};

}  // namespace

PairCounter make_pair_counter(Device& device) {
  if (!device.is_gpu()) return count_pairs_on_host;
  return [stream = std::make_shared<Stream>(device)](const CellList& grid,
                                                     const std::vector<CellListAtom>& centres,
                                                     Archive::Integers& counts) {
    stream->device().backend().make_current();
    constexpr int max_counters = 1 << 15;
    const int bins = static_cast<int>(counts.size()), copies = std::max(1, max_counters / bins);
    const Buffer<int> starts(*stream, grid.starts());
    const Buffer<CellListAtom> members(*stream, grid.members()),
        centres_on_device(*stream, centres);
    const Buffer<unsigned long long> histograms(*stream, copies * counts.size());
    CellListView cells = grid.view();
    cells.starts = starts.data();
    cells.members = members.data();
    parallel_for(*stream, "count pairs", static_cast<int>(centres.size()),
                 CountPairs{cells, centres_on_device.data(), bins, copies, histograms.data()});
    const std::vector<unsigned long long> found = histograms.download(*stream);
    for (std::size_t i = 0; i < found.size(); ++i) counts[i % bins] += found[i];
  };
}

}  // namespace roil::analysis
