// `start_from`: the last state of another run, on any grid, as the initial condition.

#include "roil/driver/deck/start_from.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "roil/fluidsim/features/features.hpp"
#include "roil/fluidsim/setup/expressions.hpp"
#include "roil/model/geometry/interpolation.hpp"

namespace roil::fluidsim {
namespace {

/// By box of the earlier flow, and then by cell.
template <class Value>
using BoxValues = std::vector<std::vector<Value>>;

/// A field over the lattice coordinates of `to`, from `values` in the cells of `earlier`. Each
/// point is interpolated in the finest box that contains it.
template <class Result, class Value>
flow::Field<Result> interpolated(BoxValues<Value> values, const Setup& earlier, const Domain& to) {
  return [shared = std::make_shared<const BoxValues<Value>>(std::move(values)),
          boxes = earlier.flow.boxes(), from = earlier.domain, to](Vec3d point, double /*step*/) {
    point = from.to_lattice(to.from_lattice(point));
    const int box = finest_box_at(boxes, point);
    return fluid::interpolate_cells<Result>(boxes[box].grid, boxes[box].from_domain()(point),
                                            [&](std::int64_t index) {
                                              const Value& value = (*shared)[box][index];
                                              if constexpr (std::is_arithmetic_v<Value>) {
                                                return value;
                                              } else {
                                                return value.template as<double>();
                                              }
                                            });
  };
}

fluid::Region layer_of(const fluid::Grid& grid, int z) {
  return {{0, 0, z}, {grid.cells.x, grid.cells.y, 1}};
}

void import_flow(Setup& setup, const Setup& earlier, flow::Readout& engine) {
  const std::vector<fluid::LevelBox> boxes = earlier.flow.boxes();
  const double scale = earlier.velocity_unit() / setup.velocity_unit();
  BoxValues<Vec3<float>> velocities(boxes.size());
  BoxValues<float> pressures(boxes.size());
  for (int box = 0; box < std::ssize(boxes); ++box) {
    const fluid::Grid& grid = boxes[box].grid;
    for (int z = 0; z < grid.cells.z; ++z) {
      for (flow::CellValues& cell : engine.of_box(box).read(layer_of(grid, z))) {
        if (setup.domain.grid.flat) cell.velocity.z = 0;
        velocities[box].push_back((cell.velocity * scale).as<float>());
        const Vec3d point = fluid::Grid::centre(grid.cell(std::ssize(pressures[box])));
        const double pressure = cell.pressure - earlier.hydrostatic.at(boxes[box].to_domain(point));
        pressures[box].push_back(static_cast<float>(pressure * scale * scale));
      }
    }
  }
  lbm::Settings& flow = setup.flow;
  flow.initial_velocity = interpolated<Vec3d>(std::move(velocities), earlier, setup.domain);
  // A spectral checkpoint's pressure lacks the part due to forces, and the spectral solver needs no
  // initial pressure.
  if (earlier.spectral || setup.spectral) return;
  flow.initial_pressure = interpolated<double>(std::move(pressures), earlier, setup.domain);
}

void import_scalars(Setup& setup, const Setup& earlier, flow::Readout& engine) {
  const std::vector<fluid::LevelBox> boxes = earlier.flow.boxes();
  for (int old = 0; old < std::ssize(earlier.scalars); ++old) {
    for (std::size_t index = 0; index < setup.scalars.size(); ++index) {
      if (setup.scalars[index].name != earlier.scalars[old].name) continue;
      const double shift = earlier.scalars[old].offset - setup.scalars[index].offset;
      BoxValues<double> values(boxes.size());
      for (int box = 0; box < std::ssize(boxes); ++box) {
        for (int z = 0; z < boxes[box].grid.cells.z; ++z) {
          for (const double value :
               engine.of_box(box).read_scalar(old, layer_of(boxes[box].grid, z)))
            values[box].push_back(value + shift);
        }
      }
      setup.flow.scalars[index].initial =
          interpolated<double>(std::move(values), earlier, setup.domain);
    }
  }
}

bool is_same_box(const Domain& a, const Domain& b) {
  const auto far = [](const Domain& domain) { return domain.from_lattice(domain.bounds().max); };
  Vec3d low = a.origin - b.origin, high = far(a) - far(b);
  if (a.grid.flat) low.z = high.z = 0;
  return a.grid.flat == b.grid.flat && norm(low) + norm(high) < 1e-6 * a.spacing;
}

/// Between two spectral grids in the same box, the modes that both have are copied exactly.
void import_modes(Setup& setup, const Setup& earlier, const std::shared_ptr<const Archive>& saved) {
  std::vector<spectral::ModeSource>& fields = setup.spectral->initial_modes;
  fields.resize(3 + setup.scalars.size());
  const auto regrid = [&](int field, double scale, double shift) {
    return spectral::regridded(saved, field, earlier.modes(), setup.modes(), scale, shift);
  };
  for (int axis = 0; axis < 3; ++axis)
    fields[axis] = regrid(axis, earlier.velocity_unit() / setup.velocity_unit(), 0);
  for (int old = 0; old < std::ssize(earlier.scalars); ++old) {
    for (std::size_t index = 0; index < setup.scalars.size(); ++index) {
      if (setup.scalars[index].name != earlier.scalars[old].name) continue;
      fields[3 + index] =
          regrid(3 + old, 1, earlier.scalars[old].offset - setup.scalars[index].offset);
    }
  }
}

void import_state(Setup& setup, const Setup& earlier, Archive checkpoint) {
  if (earlier.spectral && setup.spectral && is_same_box(setup.domain, earlier.domain))
    return import_modes(setup, earlier, std::make_shared<const Archive>(std::move(checkpoint)));
  Device host = Device::cpu();
  const auto import_from = [&](const auto& engine) {
    engine->restore(checkpoint);
    import_flow(setup, earlier, *engine);
    import_scalars(setup, earlier, *engine);
  };
  earlier.spectral ? import_from(spectral::Engine::create(host, earlier.flow, *earlier.spectral))
                   : import_from(lbm::Engine::create(host, earlier.flow, lbm::Storage::single));
}

void read_start_from(Setup& setup) {
  std::optional<driver::Start> start = driver::read_start(setup.deck, "fluidsim", Loading::lazy);
  if (!start) return;
  // The earlier run's deck describes its checkpoint. These keys are not needed for that, and may
  // name files that are gone.
  std::erase_if(start->document.children, [](const deck::Node& node) {
    return node.name == "bodies" || node.name == "tracers" || node.name == "start_from" ||
           node.name == "forcing" || node.name == "refine";
  });
  start->key.blame([&] {
    const deck::Key schema = deck_schema();
    const deck::Deck deck = resolve(start->document, schema, {});
    const Setup earlier = make_setup(
        deck,
        {.precision = "double", .simulation_ranks = setup.ranks, .resumed = &start->checkpoint});
    import_state(setup, earlier, std::move(start->checkpoint));
  });
  if (!setup.spectral)
    record_speed(setup, start->key, {setup.flow.initial_velocity}, setup.domain.sample_points());
}

}  // namespace

Feature start_from_feature() {
  return {.keys = {.top = {driver::start_key()}}, .complete = read_start_from};
}

}  // namespace roil::fluidsim
