#pragma once

#include "roil/flow/lbm/levels/crossings.hpp"
#include "roil/flow/lbm/levels/link_values.hpp"
#include "roil/flow/lbm/links/boundary.hpp"

namespace roil::lbm {

/// Carries populations between a block and its parent, as crossings.hpp describes. It keeps no
/// state from one step of the parent to the next.
class Interface {
 public:
  /// This rank's part of one of the two blocks.
  struct Side {
    const fluid::Slab& slab;
    const Boundary& boundary;
  };

  /// All ranks call this together.
  Interface(Stream& stream, const Crossings& crossings, Side coarse, Side fine);

  /// An estimate of the memory that one takes, with what it adds to its blocks' links.
  static std::size_t device_bytes(const fluid::LevelBox& box, const Grid& domain, Stencil stencil);

  /// To be filled with the populations that leave the parent in its next step.
  const LinkValues& leaving_coarse() const { return coarse_; }
  /// To be filled with the sums of those that leave the fine block in its two steps.
  const LinkValues& leaving_fine() const { return fine_; }

  /// Gives the fine links their incoming populations for the next two steps.
  void explode();
  /// Gives the coarse links theirs for the next step.
  void coalesce();

 private:
  Stream& stream_;
  const Boundary &coarse_boundary_, &fine_boundary_;
  LinkValues coarse_, fine_;
  Buffer<Crossings::Slopes> slopes_;
  /// These four are by owned link. A target is its index among its block's links.
  Buffer<Crossings::Ways> ways_;
  Buffer<Crossings::Particles> particles_;
  Buffer<int> coarse_targets_, fine_targets_;
};

}  // namespace roil::lbm
