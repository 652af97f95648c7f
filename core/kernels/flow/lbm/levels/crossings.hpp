#pragma once

// The links that cross the interface between a block and its parent, and how they pair up.
//
// A coarse population is taken as eight particles, one in each eighth of its cell, which fly for
// two fine steps. Each particle that enters the fine block does so along one fine link, and a
// particle that leaves along that link takes the same way back. So whatever one level sends, the
// other receives, and mass and momentum are conserved (Rohde et al., Int. J. Numer. Meth. Fluids
// 51, 439). Halfway through its flight, a population has the same value on any level, whatever the
// collision, so nothing is rescaled.
//
// A fine link has two particles, one for each fine step, and gets their mean in both. A particle's
// value includes the coarse population's slope, which makes the scheme of second order (Chen et
// al., Physica A 362, 158). A particle whose way a wall blocks on either level bounces back.

#include <cstdint>
#include <vector>

#include "roil/flow/lbm/lattice/stencil.hpp"
#include "roil/flow/lbm/setup/settings.hpp"

namespace roil::lbm {

struct Crossings {
  static constexpr int none = -1;

  struct Slopes {
    /// By axis: a coarse link's like in the cells below and above, or itself where there is none.
    int ends[3][2];
  };
  /// A particle that enters along a fine link. Its value is
  ///
  ///   f(coarse_link) + Σ weights[a] (f(ends[a][1]) - f(ends[a][0])) / (8 particles)
  ///
  /// The weights of a coarse link's particles add up to zero.
  struct Particle {
    int coarse_link = none;
    Vec3<std::int8_t> weights{};
    /// Those of its coarse link.
    std::uint8_t particles = 0;
  };
  struct Particles {
    Particle of_step[2];
  };
  /// The fine link that each of a coarse link's particles takes, or `none`. In a flat grid, they
  /// come in equal pairs.
  struct Ways {
    int fine_links[8];
  };

  /// These two are in the order of their keys, and in the cells of their own block.
  std::vector<CoupledLink> coarse_links, fine_links;
  /// By coarse link.
  std::vector<Slopes> slopes;
  std::vector<Ways> ways;
  /// By fine link.
  std::vector<Particles> particles;
};

/// For the block with this index among `whole.boxes()`, which is not the first.
Crossings find_crossings(const Settings& whole, int block, Stencil stencil);

/// Those along the axes alone that are coupled: the sides that cells of the two levels share.
Crossings sides_among(const Crossings& crossings);

}  // namespace roil::lbm
