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

// In a fluid at rest, a link exchanges a momentum of 6 w p c, where p is the pressure at which it
// meets the surface. Only a closed surface makes the constant part of p cancel, so all of a body's
// links come from one grid: the finest that has the whole body.
std::vector<Totals::Load> hydrostatic_loads(const Settings& settings, Stencil stencil) {
  if (settings.hydrostatic.acceleration == Vec3d{}) return {};
  const std::vector<fluid::LevelBox> boxes = settings.boxes();
  std::vector<Totals::Load> loads(settings.bodies.size());
  for (int index = 0; index < std::ssize(boxes); ++index) {
    const fluid::LevelBox& box = boxes[index];
    for (const fluid::CutLink& link : settings.placement_in(index).links) {
      const Body& body = settings.bodies[link.body];
      if (body.enclosing_box != index || !stencil.has(link.step.as<int>())) continue;
      const Vec3d c = link.step.as<double>(), start = Grid::centre(link.cell);
      const double pressure = settings.hydrostatic.at(box.to_domain(start + c * link.fraction));
      const Vec3d force = c * (6 * stencil.weight(link.step.as<int>()) * pressure *
                               box.cell_volume() * box.scale());
      loads[link.body].force += force;
      loads[link.body].torque +=
          cross(lever_arm(settings.grid, body.centre, box.to_domain(start)), force);
    }
  }
  return loads;
}

BodyLoads::BodyLoads(Stream& stream, const fluid::Slab& slab, const Settings& settings,
                     FlowField& field, const Boundary& boundary)
    : stream_(stream),
      slab_(slab),
      settings_(settings),
      field_(field),
      boundary_(boundary),
      exchanged_(stream, settings.bodies.empty() ? 0 : boundary.links().size()),
      recorded_(stream, settings.bodies.size()),
      next_(stream, settings.bodies.size()) {}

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
  }
  return loads;
}

void BodyLoads::save(Archive& archive, const std::string& name) {
  flow::save_array(stream_.device().ranks().sum(recorded_.download(stream_)), archive, name);
}

void BodyLoads::restore(const Archive& archive, const std::string& name) {
  // The saved loads are sums over all ranks, so only one takes them.
  if (stream_.device().ranks().is_root())
    recorded_.upload(stream_, flow::restore_array<Totals::Load>(archive, name, recorded_.size()));
}

}  // namespace roil::lbm
