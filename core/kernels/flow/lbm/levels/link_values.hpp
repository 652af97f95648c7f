#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "roil/device/transfers/buffer_exchange.hpp"
#include "roil/flow/lbm/levels/crossings.hpp"
#include "roil/model/geometry/slab.hpp"

namespace roil::lbm {

/// A number on the device for each coupled link on one side of an interface. Each rank fills in
/// those of its slab, and gets from the other ranks those that its slab of the other block needs.
/// Links are ordered by layer, so both are ranges.
class LinkValues {
 public:
  struct Range {
    int first = 0, end = 0;

    int size() const { return end > first ? end - first : 0; }
    /// Widens the range to hold an index.
    void include(int index) {
      *this = size() == 0 ? Range{index, index + 1}
                          : Range{std::min(first, index), std::max(end, index + 1)};
    }
  };

  /// The links that a slab owns.
  static Range owned_by(const fluid::Slab& slab, const std::vector<CoupledLink>& links);

  /// All ranks call these together.
  static LinkValues of_coarse_links(Stream& stream, const Crossings& crossings,
                                    const fluid::Slab& coarse, const fluid::Slab& fine);
  static LinkValues of_fine_links(Stream& stream, const Crossings& crossings,
                                  const fluid::Slab& coarse, const fluid::Slab& fine);

  Range owned() const { return owned_; }
  /// These three point to device memory. The populations are the owned links', in the slab's cells.
  std::span<const Population> populations() const {
    return {populations_.data(), populations_.size()};
  }
  double* owned_values() const { return values_.data() + owned_.first; }
  const double* values() const { return values_.data(); }

  /// The owned links' part of an array by link.
  template <class T>
  Buffer<T> upload_owned(Stream& stream, const std::vector<T>& all) const {
    Buffer<T> part(stream, owned_.size());
    part.upload(stream, std::span(all).subspan(owned_.first, owned_.size()));
    return part;
  }

  /// Trades values with the other ranks.
  void share();

 private:
  LinkValues(Stream& stream, const fluid::Slab& slab, const std::vector<CoupledLink>& links,
             Range needed);

  Range owned_;
  Buffer<Population> populations_;
  Buffer<double> values_;
  BufferExchange exchange_;
  BufferExchange::Messages sent_, received_;
};

}  // namespace roil::lbm
