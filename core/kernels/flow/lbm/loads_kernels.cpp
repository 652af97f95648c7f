#include <cmath>

#include "roil/device/device.hpp"
#include "roil/device/loops/parallel_sum.hpp"
#include "roil/device/ranks/communicator.hpp"
#include "roil/flow/archive_arrays.hpp"
#include "roil/flow/lbm/loads.hpp"

namespace roil::lbm {
namespace {

/// From the point that a body's torque refers to, to the nearest periodic image of `point`.
ROIL_INLINE Vec3d lever_arm(const Grid& grid, Vec3d centre, Vec3d point) {
  Vec3d arm = point - centre;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.periodic[axis])
      arm[axis] -= grid.cells[axis] * std::rint(arm[axis] / grid.cells[axis]);
  }
  if (grid.flat) arm.z = 0;
  return arm;
}

/// Archimedes' force on each body, or nothing without a hydrostatic pressure. In a fluid at rest, a
/// link exchanges a momentum of 6 w p c, where p is the pressure at which it meets the surface.
std::vector<Totals::Load> hydrostatic_loads(const Settings& settings, Stencil stencil) {
  if (settings.hydrostatic.acceleration == Vec3d{}) return {};
  std::vector<Totals::Load> loads(settings.bodies.size());
  for (const fluid::CutLink& link : settings.placement.links) {
    if (!stencil.has(link.step.as<int>())) continue;
    const Vec3d c = link.step.as<double>(), start = Grid::centre(link.cell);
    const double pressure = settings.hydrostatic.at(start + c * link.fraction);
    const Vec3d force = c * (6 * stencil.weight(link.step.as<int>()) * pressure);
    loads[link.body].force += force;
    loads[link.body].torque +=
        cross(lever_arm(settings.grid, settings.bodies[link.body].centre, start), force);
  }
  return loads;
}

/// Sums over the links of one patch.
struct SumLoad {
  Grid grid;
  Vec3<int> origin;
  const Link* links;
  const double* exchanged;
  int patch;
  Vec3d centre;

  ROIL_HD void operator()(int index, Totals::Load& sums) const {
    const Link& link = links[index];
    if (link.patch != patch) return;
    const Vec3d force = link.c().as<double>() * exchanged[index];
    const Vec3d arm = lever_arm(grid, centre, Grid::centre(link.cell.as<int>() + origin));
    sums.force += force;
    sums.torque += cross(arm, force);
  }
};

}  // namespace

BodyLoads::BodyLoads(Stream& stream, const fluid::Slab& slab, const Settings& settings,
                     Stencil stencil, FlowField& field, const Boundary& boundary)
    : stream_(stream),
      slab_(slab),
      settings_(settings),
      field_(field),
      boundary_(boundary),
      exchanged_(stream, settings.bodies.empty() ? 0 : boundary.links().size()),
      recorded_(stream, settings.bodies.size()),
      next_(stream, settings.bodies.size()),
      hydrostatic_(hydrostatic_loads(settings, stencil)) {}

void BodyLoads::sum(StepState now, Buffer<Totals::Load>& loads) {
  if (settings_.bodies.empty()) return;
  const std::span<const Link> links = boundary_.links();
  loads.clear(stream_);
  field_.link_exchange(now, exchanged_.data());
  for (int body = 0; body < static_cast<int>(loads.size()); ++body) {
    parallel_sum(stream_, "sum load", static_cast<int>(links.size()), loads.data() + body,
                 SumLoad{slab_.global, slab_.origin, links.data(), exchanged_.data(),
                         Patch::first_body + body, settings_.bodies[body].centre});
  }
}

std::vector<Totals::Load> BodyLoads::measure(StepState now) {
  sum(now, next_);
  const Communicator& ranks = stream_.device().ranks();
  std::vector<Totals::Load> loads = ranks.sum(recorded_.download(stream_));
  const std::vector<Totals::Load> next = ranks.sum(next_.download(stream_));
  for (std::size_t body = 0; body < loads.size(); ++body) {
    Totals::Load& load = loads[body];
    load = {(load.force + next[body].force) / 2, (load.torque + next[body].torque) / 2};
    if (hydrostatic_.empty()) continue;
    load.force += hydrostatic_[body].force;
    load.torque += hydrostatic_[body].torque;
  }
  return loads;
}

void BodyLoads::save(Archive& archive) {
  flow::save_array(stream_.device().ranks().sum(recorded_.download(stream_)), archive, "lbm/loads");
}

void BodyLoads::restore(const Archive& archive) {
  // The saved loads are sums over all ranks, so only one takes them.
  if (stream_.device().ranks().is_root())
    recorded_.upload(stream_,
                     flow::restore_array<Totals::Load>(archive, "lbm/loads", recorded_.size()));
}

}  // namespace roil::lbm
