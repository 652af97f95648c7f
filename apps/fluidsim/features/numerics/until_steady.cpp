// `until_steady`: what a stage compares, and how often, to end once its flow is steady.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "roil/fluidsim/features/features.hpp"

namespace roil::fluidsim {
namespace {

deck::Key until_steady_key() {
  return deck::record(
             "until_steady", "end the stage once the flow is steady",
             {number_key("tolerance", "the largest change that may still be to come")
                  .about("It holds for each cell's velocity, over the reference velocity or "
                         "else the highest speed; for its temperature and scalars; and for "
                         "their fluxes at walls.")
                  .positive()
                  .by_default("1e-5"),
              deck::interval("over", "the shortest time between comparisons")
                  .about("On the lattice it is by default the reference length over the "
                         "reference velocity, or the time in which viscosity acts across that "
                         "length if that is shorter. For the spectral solver it is a quarter of "
                         "the longest wave's time of viscous decay.")
                  .optional()})
      .or_single()
      .optional();
}

/// An upper bound on the time in which diffusion lowers the slowest mode by a factor e, which is
/// 1 / (D k^2). `is_fixed(face)` says whether a face has a Dirichlet condition. Each such face adds
/// a quarter of a wave along its axis.
template <class IsFixed>
double diffusion_time(const fluid::Grid& grid, double diffusivity, IsFixed is_fixed) {
  const auto wavenumber_squared = [](int quarter_waves, int cells) {
    return std::pow(quarter_waves * std::numbers::pi / 2 / cells, 2);
  };
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis)
    sum +=
        wavenumber_squared(int{is_fixed(2 * axis)} + int{is_fixed(2 * axis + 1)}, grid.cells[axis]);
  if (sum == 0) sum = wavenumber_squared(1, std::max({grid.cells.x, grid.cells.y, grid.cells.z}));
  return 1 / (diffusivity * sum);
}

/// Watches the velocity, then each scalar, and then each scalar's fluxes through walls.
SteadyCriterion lattice_criterion(const Setup& setup, const deck::Value& keys) {
  const lbm::Settings& flow = setup.flow;
  SteadyCriterion criterion{.keys = &keys, .tolerance = keys["tolerance"].number};
  // L / U, or L^2 / nu if that is shorter.
  const double convective_time = setup.reference.length / setup.reference.velocity / setup.timestep;
  criterion.default_interval = std::max(10.0, convective_time * std::min(1.0, setup.reynolds()));
  const deck::Value* over = keys.find("over");
  criterion.min_interval =
      over ? static_cast<double>(setup.read_interval(*over).steps) : criterion.default_interval;
  criterion.noise = setup.storage == lbm::Storage::half     ? 1e-2
                    : setup.storage == lbm::Storage::single ? 4e-6
                                                            : 1e-13;
  const auto fixes_velocity = [&](int face) {
    return flow.faces[face].type == lbm::Face::Type::wall ||
           flow.faces[face].type == lbm::Face::Type::inlet;
  };
  criterion.fields.push_back(
      {setup.reference_speed(), diffusion_time(flow.grid, flow.viscosity, fixes_velocity)});
  for (const bool is_flux : {false, true}) {
    for (const flow::Scalar& scalar : flow.scalars) {
      const bool is_temperature =
          !is_flux && setup.has_temperature() && &scalar == flow.scalars.data();
      const auto fixes_scalar = [&](int face) { return scalar.on_faces[face].has_value(); };
      criterion.fields.push_back({is_temperature ? setup.reference.temperature_difference : 0,
                                  diffusion_time(flow.grid, scalar.diffusivity, fixes_scalar)});
    }
  }
  return criterion;
}

/// Watches the velocity, and then each scalar.
SteadyCriterion spectral_criterion(const Setup& setup, const deck::Value& keys) {
  const deck::Value* over = keys.find("over");
  if (!over && setup.flow.viscosity == 0)
    keys.fail("with no viscosity, it needs the time between comparisons; add 'over'");
  const spectral::Modes modes = setup.modes();
  double lowest = modes.fundamental.x;
  for (int axis = 1; axis < setup.domain.dimensions(); ++axis)
    lowest = std::min(lowest, modes.fundamental[axis]);
  const auto decay_time = [&](double diffusivity) { return 1 / (diffusivity * lowest * lowest); };

  SteadyCriterion criterion{.keys = &keys, .tolerance = keys["tolerance"].number};
  criterion.min_interval = criterion.default_interval = decay_time(setup.flow.viscosity) / 4;
  if (over) {
    const Interval interval = setup.read_interval(*over);
    criterion.min_interval = interval.time;
    criterion.step_multiple = std::max<std::int64_t>(1, interval.steps);
  }
  // In double precision, the noise is the error of the steps, which varies with their length.
  criterion.noise = setup.spectral->is_double ? 20 * step_error_tolerance : 4e-6;
  const deck::Value* reference = find_in(setup.deck, "reference", "velocity");
  criterion.fields.push_back({reference ? reference->number / setup.velocity_unit() : 0,
                              decay_time(setup.flow.viscosity)});
  for (const flow::Scalar& scalar : setup.flow.scalars)
    criterion.fields.push_back({0, decay_time(scalar.diffusivity)});
  return criterion;
}

void read_until_steady(Setup& setup) {
  for (std::size_t i = 0; i < setup.stages.size(); ++i) {
    const deck::Value* keys = setup.deck["stages"].children[i].find("until_steady");
    if (!keys) continue;
    setup.stages[i].until_steady =
        setup.spectral ? spectral_criterion(setup, *keys) : lattice_criterion(setup, *keys);
    setup.flow.tracks_change = true;
  }
}

}  // namespace

Feature until_steady_feature() {
  return {.keys = {.stage = {until_steady_key()}}, .complete = read_until_steady};
}

}  // namespace roil::fluidsim
