#pragma once

#include <vector>

#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil::analysis {

/// Chosen atoms, sorted by the molecule that they are in. Frames have whole molecules.
class MoleculeParts {
 public:
  /// Means over the parts.
  struct Size {
    double gyration_squared;    ///< Weighted by mass.
    double end_to_end_squared;  ///< From the first chosen atom to the last.
  };

  /// Atoms of no mass are left out.
  MoleculeParts(const Topology& topology, const std::vector<int>& atoms);

  bool empty() const { return parts_.empty(); }
  std::vector<Vec3d> centres_of_mass(const Frame& frame) const;
  Size size(const Frame& frame) const;

 private:
  struct Member {
    int atom;
    double share;  ///< Of its part's mass.
  };

  std::vector<std::vector<Member>> parts_;
};

}  // namespace roil::analysis
