#pragma once

#include "roil/md/constraints/update_groups.hpp"
#include "roil/md/state/control.hpp"

namespace roil::md {

/// What the integrator's kernels work on in one step.
template <class Real>
struct StepTask {
  AtomsView<Real> atoms;
  UpdateGroupsView groups;
  Control<Real>* control;
  /// The step's index in its graph.
  int offset;
  NetworksView<Real> networks;
};

}  // namespace roil::md
