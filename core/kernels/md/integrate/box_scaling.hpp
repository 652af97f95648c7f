#pragma once

#include "roil/device/loops/teams.hpp"
#include "roil/md/integrate/step_task.hpp"
#include "roil/model/molecules/settings.hpp"

namespace roil::md {

/// BoxPressure, for kernels.
struct HeldAxes {
  Vec3<int> group{BoxPressure::fixed, BoxPressure::fixed, BoxPressure::fixed};
  Vec3d target{};

  static HeldAxes from(const BoxPressure& pressure) {
    return {{pressure.group[0], pressure.group[1], pressure.group[2]}, pressure.target};
  }

  ROIL_HD bool any() const { return group.x >= 0 || group.y >= 0 || group.z >= 0; }

  /// How many axes scale with this one, itself included. None do if it is fixed.
  ROIL_HD int sharing(int axis) const {
    const int own = group[axis];
    return own == BoxPressure::fixed ? 0 : (group.x == own) + (group.y == own) + (group.z == own);
  }

  /// For each axis, the mean excess of the pressure over the target in its group.
  ROIL_HD Vec3d excess(Vec3d pressure) const {
    Vec3d mean{};
    for (int axis = 0; axis < 3; ++axis) {
      for (int other = 0; other < 3 && sharing(axis) > 0; ++other) {
        if (group[other] == group[axis])
          mean[axis] += (pressure[other] - target[other]) / sharing(axis);
      }
    }
    return mean;
  }
};

/// Has one lane call `decide(control, offset)`, which sets Control::coupling, and then stretches
/// the box as that says. It halts the clock rather than let a periodic height fall below the least.
template <class Real, class Decide>
struct Govern {
  struct Scratch {};

  StepTask<Real> task;
  double least_height;
  Decide decide;

  ROIL_HD void operator()(int /*item*/, Scratch& /*scratch*/) const {
    Control<Real>& control = *task.control;
    bool resized = false;
    if (Team::lane() == 0 && !control.clock.halted(task.offset)) {
      control.coupling = {{}, 1, {1, 1, 1}, {1, 1, 1}};
      decide(control, task.offset);
      control.clear_sums();
      resized = control.coupling.stretch != Vec3d{1, 1, 1} && resize(control);
    }
    if (Team::vote(resized) == 0) return;
    Team::sync();
    const Images<Real>& images = task.atoms.images;
    for (int k = Team::lane(); k < images.count(); k += Team::size())
      images.set_shift(k, control.cell.box);
  }

  ROIL_HD bool resize(Control<Real>& control) const {
    Cell<Real>& cell = control.cell;
    const Vec3d stretch = control.coupling.stretch;
    const Box box{times(cell.box.a, stretch), times(cell.box.b, stretch),
                  times(cell.box.c, stretch)};
    for (int axis = 0; axis < 3; ++axis) {
      if (cell.periodic[axis] && heights_of(box)[axis] < least_height) {
        control.clock.halt(task.offset, Clock::box_too_small);
        return false;
      }
    }
    cell.set(box);
    const Vec3<Real> growth = cell.since_built;
    if (lesser(growth.x, lesser(growth.y, growth.z)) < control.limits.least_scale) {
      control.clock.halt(task.offset + 1, Clock::box_shrank);
    }
    return true;
  }
};

}  // namespace roil::md
