#pragma once

// Decides which forces act on a system, in which order, and on which stream.

#include <memory>
#include <string>
#include <vector>

#include "roil/md/forces/force.hpp"
#include "roil/md/forces/variables/variable_force.hpp"
#include "roil/md/neighbors/pair_list.hpp"
#include "roil/md/state/force_task.hpp"
#include "roil/md/stepping/layout.hpp"

namespace roil::md {

class AlchemicalForce;

template <class Real>
struct ForceList {
  struct Entry {
    std::unique_ptr<Force> force;
    Branch branch;
    /// The prefix of a custom force's entries in a checkpoint. A built-in force has none.
    std::string archive_group;

    bool is_custom() const { return !archive_group.empty(); }
  };

  /// In the order in which they are enqueued.
  std::vector<Entry> entries;
  /// One of the entries. Null unless the stage has collective variables.
  const VariableForce* variables = nullptr;
  /// One of the entries, or null.
  AlchemicalForce* alchemy = nullptr;
  /// The part of the Coulomb energy that doesn't depend on the positions, and that no kernel adds.
  double constant_coulomb_energy = 0;
};

/// `system` and `list` outlive the result. Pair forces stop growing inside the distance `core`.
template <class Real>
ForceList<Real> make_forces(Stream& stream, const System& system, const Layout& layout,
                            const PairList<Real>& list, double core);

/// The parameters of the custom forces and of alchemy, with their initial values. Throws InputError
/// if two forces disagree on a value, or if one takes a name of the integrator's.
NamedValues custom_parameters(const ForceSettings& settings);

}  // namespace roil::md
