// `start_from`: another run's flow, on any grid, as the initial one.

#include "roil/driver/deck/start_from.hpp"

#include <algorithm>
#include <memory>

#include "roil/fluidsim/features/list.hpp"
#include "roil/fluidsim/setup/expressions.hpp"
#include "roil/fluidsim/solvers/spectral_solver.hpp"

namespace roil::fluidsim {
namespace {

/// Trilinear between the centres of the cells of `from`, and constant beyond its faces. It takes
/// the lattice coordinates of `to`.
template <class Wide, class Value>
lbm::Field<Wide> interpolated(std::vector<Value> values, const Domain& from, const Domain& to) {
  return [kept = std::make_shared<const std::vector<Value>>(std::move(values)), from, to](
             Vec3d point, double /*step*/) {
    const fluid::Grid& grid = from.grid;
    point = from.to_lattice(to.from_lattice(point)) - fluid::Grid::centre({});
    const Vec3d corner{std::floor(point.x), std::floor(point.y), std::floor(point.z)};
    Wide sum{};
    for (int k = 0; k < 8; ++k) {
      Vec3<int> cell{};
      double weight = 1;
      for (int axis = 0; axis < 3; ++axis) {
        const double place = corner[axis] + (k >> axis & 1), count = grid.cells[axis];
        weight *= 1 - std::abs(point[axis] - place);
        cell[axis] =
            static_cast<int>(grid.periodic[axis] ? place - count * std::floor(place / count)
                                                 : std::clamp(place, 0.0, count - 1));
      }
      const Value& value = (*kept)[grid.index(cell)];
      if constexpr (std::is_arithmetic_v<Value>) {
        sum += weight * value;
      } else {
        sum += value.template as<double>() * weight;
      }
    }
    return sum;
  };
}

fluid::Region layer_of(const fluid::Grid& grid, int z) {
  return {{0, 0, z}, {grid.cells.x, grid.cells.y, 1}};
}

void take_flow(Setup& setup, const Setup& earlier, flow::Readout& engine) {
  const fluid::Grid& grid = earlier.domain.grid;
  const double scale = earlier.velocity_unit() / setup.velocity_unit();
  std::vector<Vec3<float>> velocities;
  std::vector<float> pressures;
  for (int z = 0; z < grid.cells.z; ++z) {
    for (lbm::CellValues& cell : engine.read(layer_of(grid, z))) {
      if (setup.domain.grid.flat) cell.velocity.z = 0;
      velocities.push_back((cell.velocity * scale).as<float>());
      const Vec3d place = fluid::Grid::centre(grid.cell(std::ssize(pressures)));
      const double pressure = cell.pressure - earlier.hydrostatic.at(place);
      pressures.push_back(static_cast<float>(pressure * scale * scale));
    }
  }
  lbm::Settings& flow = setup.flow;
  flow.initial_velocity = interpolated<Vec3d>(std::move(velocities), earlier.domain, setup.domain);
  // A spectral state's pressure lacks its forces' share, and a spectral solver needs none.
  if (earlier.spectral || setup.spectral) return;
  flow.initial_pressure = interpolated<double>(std::move(pressures), earlier.domain, setup.domain);
}

void take_scalars(Setup& setup, const Setup& earlier, flow::Readout& engine) {
  const fluid::Grid& grid = earlier.domain.grid;
  for (int old = 0; old < std::ssize(earlier.scalars); ++old) {
    for (std::size_t index = 0; index < setup.scalars.size(); ++index) {
      if (setup.scalars[index].name != earlier.scalars[old].name) continue;
      const double shift = earlier.scalars[old].base - setup.scalars[index].base;
      std::vector<double> values;
      for (int z = 0; z < grid.cells.z; ++z) {
        for (const double value : engine.read_scalar(old, layer_of(grid, z)))
          values.push_back(value + shift);
      }
      setup.flow.scalars[index].initial =
          interpolated<double>(std::move(values), earlier.domain, setup.domain);
    }
  }
}

bool is_same_box(const Domain& a, const Domain& b) {
  const auto far = [](const Domain& domain) { return domain.from_lattice(domain.bounds().max); };
  Vec3d low = a.origin - b.origin, high = far(a) - far(b);
  if (a.grid.flat) low.z = high.z = 0;
  return a.grid.flat == b.grid.flat && norm(low) + norm(high) < 1e-6 * a.spacing;
}

/// From one spectral grid to another in the same box, nothing is lost but the modes that don't fit.
void take_modes(Setup& setup, const Setup& earlier, const std::shared_ptr<const Archive>& saved) {
  std::vector<spectral::ModeSource>& fields = setup.spectral->initial_modes;
  fields.resize(3 + setup.scalars.size());
  const auto taken = [&](int field, double scale, double shift) {
    return spectral::regridded(saved, field, modes_of(earlier), modes_of(setup), scale, shift);
  };
  for (int axis = 0; axis < 3; ++axis)
    fields[axis] = taken(axis, earlier.velocity_unit() / setup.velocity_unit(), 0);
  for (int old = 0; old < std::ssize(earlier.scalars); ++old) {
    for (std::size_t index = 0; index < setup.scalars.size(); ++index) {
      if (setup.scalars[index].name != earlier.scalars[old].name) continue;
      fields[3 + index] = taken(3 + old, 1, earlier.scalars[old].base - setup.scalars[index].base);
    }
  }
}

void take_state(Setup& setup, const Setup& earlier, Archive checkpoint) {
  if (earlier.spectral && setup.spectral && is_same_box(setup.domain, earlier.domain))
    return take_modes(setup, earlier, std::make_shared<const Archive>(std::move(checkpoint)));
  Device host = Device::cpu();
  const auto take_from = [&](const auto& engine) {
    engine->restore(checkpoint);
    take_flow(setup, earlier, *engine);
    take_scalars(setup, earlier, *engine);
  };
  earlier.spectral ? take_from(spectral::Engine::create(host, earlier.flow, *earlier.spectral))
                   : take_from(lbm::Engine::create(host, earlier.flow, lbm::Storage::single));
}

}  // namespace

void read_earlier_flow(Setup& setup) {
  std::optional<driver::Start> start = driver::read_start(setup.deck, "fluidsim", Loading::lazy);
  if (!start) return;
  // The files that these name may be gone, and the cells can be read without them.
  std::erase_if(start->document.children, [](const deck::Node& node) {
    return node.name == "bodies" || node.name == "tracers" || node.name == "start_from" ||
           node.name == "forcing";
  });
  start->key.blame([&] {
    const deck::Key schema = deck_keys();
    const deck::Deck deck = resolve(start->document, schema, {});
    const Setup earlier(
        deck,
        {.precision = "double", .simulation_ranks = setup.ranks, .resumed = &start->checkpoint});
    take_state(setup, earlier, std::move(start->checkpoint));
  });
  if (!setup.spectral)
    note_speed(setup, start->key, {setup.flow.initial_velocity}, setup.domain.spread());
}

}  // namespace roil::fluidsim
