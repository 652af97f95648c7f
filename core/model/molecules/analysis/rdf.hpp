#pragma once

// The radial distribution function g(r), accumulated while a run goes on.

#include <functional>
#include <string>
#include <vector>

#include "roil/model/archive.hpp"
#include "roil/model/molecules/cell_list.hpp"
#include "roil/model/molecules/frame.hpp"

namespace roil::analysis {

/// Calls `count(bin)` for each other atom within the list's range of `centre`. The bins divide that
/// range evenly.
template <class Count>
constexpr void bin_distances(const CellListView& cells, CellListAtom centre, int bins,
                             Count count) {
  cells.for_each_near(centre.position, [&](const Neighbor& other) {
    const int bin = static_cast<int>(norm(other.offset) / cells.range * bins);
    if (other.atom != centre.atom && bin < bins) count(bin);
  });
}

/// Adds the distances around all `centres` to the histogram `counts`, on the host or on a GPU.
using PairCounter =
    std::function<void(const CellList& cell_list, const std::vector<CellListAtom>& centres,
                       Archive::Integers& counts)>;
void count_pairs_on_host(const CellList& cell_list, const std::vector<CellListAtom>& centres,
                         Archive::Integers& counts);

/// The radial distribution function of one set of atoms around another, over many frames.
class RadialDistribution {
 public:
  struct Bin {
    double distance;  ///< The middle of the bin.
    double g;
    double coordination;  ///< The mean number of neighbours up to its outer edge.
  };

  /// Both sets are in ascending order, and may overlap.
  RadialDistribution(std::vector<int> centres, std::vector<int> others, double range, int bins);

  /// The frame must be periodic along all axes.
  void add(const Frame& frame, const PairCounter& count_pairs = count_pairs_on_host);
  /// Empty until a frame has been added.
  std::vector<Bin> result() const;
  void clear();

  void save(Archive& archive, const std::string& group) const;
  void restore(const Archive& archive, const std::string& group);

 private:
  std::vector<int> centres_, others_;
  double range_;
  double pairs_ = 0;  ///< The number of pairs of a centre and a different atom.
  Archive::Integers counts_;
  double frames_ = 0, inverse_volumes_ = 0;
};

}  // namespace roil::analysis
