#pragma once

#include <memory>

#include "roil/md/neighbors/pair_list.hpp"
#include "roil/md/state/force_task.hpp"
#include "roil/model/molecules/manybody.hpp"

namespace roil::md {

/// A potential in which an atom's energy depends on all of its neighbours at once.
template <class Real>
class ManybodyForce {
 public:
  virtual ~ManybodyForce() = default;
  virtual void add_forces(Stream& stream, const ForceTask<Real>& task, NeighborListView lists) = 0;
};

template <class Real>
std::unique_ptr<ManybodyForce<Real>> make_manybody(Stream& stream, const Eam& model, int types,
                                                   int slots);
template <class Real>
std::unique_ptr<ManybodyForce<Real>> make_manybody(Stream& stream, const Tersoff& model, int types,
                                                   int slots);
template <class Real>
std::unique_ptr<ManybodyForce<Real>> make_manybody(Stream& stream, const StillingerWeber& model,
                                                   int types, int slots);

}  // namespace roil::md
