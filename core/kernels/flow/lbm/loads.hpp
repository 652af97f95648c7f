#pragma once

#include <vector>

#include "roil/flow/lbm/flow_field.hpp"
#include "roil/flow/lbm/totals.hpp"
#include "roil/model/archive.hpp"

namespace roil::lbm {

/// The force and torque on each body, by momentum exchange: a link passes c (f_out + f_in) to its
/// wall in each step (Ladd, J. Fluid Mech. 271, 285).
class BodyLoads {
 public:
  BodyLoads(Stream& stream, const fluid::Slab& slab, const Settings& settings, FlowField& field,
            const Boundary& boundary);

  /// Keeps the loads of the step that is about to be taken.
  void record(StepState now) { sum(now, recorded_); }
  /// Over all ranks: the mean of the recorded loads and the next step's.
  std::vector<Totals::Load> measure(StepState now);

  void save(Archive& archive, const std::string& name);
  void restore(const Archive& archive, const std::string& name);

 private:
  void sum(StepState now, Buffer<Totals::Load>& loads);

  Stream& stream_;
  const fluid::Slab& slab_;
  const Settings& settings_;
  FlowField& field_;
  const Boundary& boundary_;
  /// By link.
  Buffer<double> exchanged_;
  /// By body.
  Buffer<Totals::Load> recorded_, next_;
};

/// Archimedes' force on each body of a whole flow, or nothing without a hydrostatic pressure.
std::vector<Totals::Load> hydrostatic_loads(const Settings& settings, Stencil stencil);

}  // namespace roil::lbm
