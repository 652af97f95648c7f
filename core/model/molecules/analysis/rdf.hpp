#pragma once

#include <functional>
#include <string>
#include <vector>

#include "roil/model/archive.hpp"
#include "roil/model/molecules/cell_list.hpp"
#include "roil/model/molecules/frame.hpp"

// Measures of how atoms lie around each other.
namespace roil::analysis {

/// Calls `count` with the bin of each other atom within range of `centre`, whose offset is its
/// position. The bins divide the range evenly.
template <class Count>
constexpr void bin_distances(const CellList& cells, Neighbor centre, int bins, Count count) {
  cells.for_each_near(centre.offset, [&](const Neighbor& other) {
    const int bin = static_cast<int>(norm(other.offset) / cells.range * bins);
    if (other.atom != centre.atom && bin < bins) count(bin);
  });
}

/// Does that for all centres, and adds to `counts`.
using PairCounter = std::function<void(
    const NeighborGrid& grid, const std::vector<Neighbor>& centres, Archive::Integers& counts)>;
void count_pairs_on_host(const NeighborGrid& grid, const std::vector<Neighbor>& centres,
                         Archive::Integers& counts);

/// The radial distribution function of one set of atoms around another, over many frames.
class RadialDistribution {
 public:
  struct Bin {
    double distance;  ///< Of its middle.
    double g;
    double coordination;  ///< The mean number of neighbours up to its outer edge.
  };

  /// Both sets are in ascending order, and may overlap.
  RadialDistribution(std::vector<int> centres, std::vector<int> others, double range, int bins);

  /// The frame is periodic along all axes.
  void add(const Frame& frame, const PairCounter& count_pairs = count_pairs_on_host);
  /// Nothing before the first frame.
  std::vector<Bin> result() const;
  void clear();

  void save(Archive& archive, const std::string& group) const;
  void restore(const Archive& archive, const std::string& group);

 private:
  std::vector<int> centres_, others_;
  double range_;
  double pairs_ = 0;  ///< Of a centre and another atom.
  Archive::Integers counts_;
  double frames_ = 0, inverse_volumes_ = 0;
};

/// The centrosymmetry parameter of each of `atoms` (Kelchner, Plimpton and Hamilton, 1998): among
/// the pairs of its `neighbors` nearest atoms, the sum of the `neighbors` / 2 least |r1 + r2|^2.
/// It is zero for an atom so remote that it has too few.
std::vector<double> centrosymmetry(const Frame& frame, Periodic periodic,
                                   const std::vector<int>& atoms, int neighbors);

}  // namespace roil::analysis
