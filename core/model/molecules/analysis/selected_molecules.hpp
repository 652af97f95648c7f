#pragma once

// Centres of mass and sizes of molecules.

#include <vector>

#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil::analysis {

/// The atoms of a selection, grouped by molecule. Frames must have whole molecules.
class SelectedMolecules {
 public:
  /// Means over the molecules.
  struct Size {
    double gyration_squared;    ///< The squared radius of gyration, weighted by mass.
    double end_to_end_squared;  ///< From the first selected atom to the last.
  };

  /// Massless atoms are left out.
  SelectedMolecules(const Topology& topology, const std::vector<int>& atoms);

  bool empty() const { return molecules_.empty(); }
  std::vector<Vec3d> centres_of_mass(const Frame& frame) const;
  Size size(const Frame& frame) const;

 private:
  struct Member {
    int atom;
    double mass_fraction;  ///< Relative to the selected atoms of its molecule.
  };

  std::vector<std::vector<Member>> molecules_;
};

}  // namespace roil::analysis
