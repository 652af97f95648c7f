#pragma once

#include "roil/md/constraints/update_groups.hpp"
#include "roil/md/state/control.hpp"

namespace roil::md {

/// What the kernels of one step work on.
template <class Real>
struct StepTask {
  AtomsView<Real> atoms;
  UpdateGroupsView groups;
  Control<Real>* control;
  /// The step's place in its graph.
  int offset;
};

/// Random numbers for different purposes, or in different stages, are independent.
enum class Draw { start, bath, rescaling, barostat, count };

inline std::uint32_t random_stream(int stage, Draw draw) {
  return stage * static_cast<int>(Draw::count) + static_cast<int>(draw);
}

}  // namespace roil::md
