// The keys of the spectral solver, and what is doubtful in them.

#include <algorithm>

#include <fmt/core.h>

#include "roil/driver/deck/common_keys.hpp"
#include "roil/fluidsim/features/list.hpp"
#include "roil/fluidsim/setup/expressions.hpp"
#include "roil/fluidsim/solvers/spectral_solver.hpp"

namespace roil::fluidsim {
namespace {

bool is_fast_size(int size) {
  for (const int prime : {2, 3, 5, 7}) {
    while (size % prime == 0) size /= prime;
  }
  return size == 1;
}

void check_cells(Setup& setup) {
  const deck::Value& cells = setup.deck["domain"]["cells"];
  if (setup.domain.grid.size() > spectral::max_cells * setup.ranks)
    cells.fail("the spectral solver takes at most two billion on each rank");
  for (const deck::Value& count : cells.children) {
    const auto size = static_cast<int>(count.integer);
    if (size < 4) count.fail("the spectral solver needs 4 or more, to have any wave");
    int gap = 0;
    while (!is_fast_size(size + gap)) gap = gap > 0 ? -gap : 1 - gap;
    if (gap == 0) continue;
    setup.warnings.push_back(count.located(fmt::format(
        "{} has a large prime factor, which slows the transforms; {} is the nearest fast size",
        size, size + gap)));
  }
}

void read_stages(Setup& setup) {
  for (const deck::Value& stage : driver::stages_of(setup.deck)) {
    const deck::Value* steady = stage.find("until_steady");
    if (steady && !steady->find("over") && setup.deck["fluid"]["viscosity"].number == 0)
      steady->fail("with no viscosity, it needs the time between comparisons; add 'over'");
    const deck::Value *timestep = stage.find("timestep"), *cfl = stage.find("cfl");
    if (timestep && cfl) cfl->fail("give this or a 'timestep', not both");
    // A stage with a duration shortens its steps to land on the times of outputs.
    setup.plans.push_back(
        driver::timed_plan(stage, timestep && stage.find("steps") ? timestep->number : 0));
  }
}

void read_forcing(Setup& setup, const deck::Value& keys, const spectral::Modes& modes) {
  spectral::Settings& settings = *setup.spectral;
  if (const deck::Value* acceleration = keys.find("acceleration")) {
    // With the deck's unit of time, an acceleration scales as a velocity does.
    const lbm::Motion motion = read_motion(setup, *acceleration, setup.domain.spread());
    settings.forcing = motion.velocity;
    settings.forcing_is_time_dependent = motion.time_dependent;
    return;
  }
  const double length = setup.domain.spacing;
  const deck::Value& band = keys["wavenumbers"];
  settings.band = {keys["power"].number / (length * length), band.item(0).number * length,
                   band.item(1).number * length};
  if (settings.band.lowest > settings.band.highest) band.fail("give the lowest first");
  if (const double lowest = spectral::Shells(modes).width;
      settings.band.highest < lowest * (1 - 1e-6)) {
    band.fail(fmt::format("hold no wave; the longest in this box has {:.6g}", lowest / length));
  }
  const deck::Value* initial = setup.deck.root.find("initial");
  if ((!initial || initial->children.empty()) && !setup.deck.root.find("start_from")) {
    keys["power"].fail("amplifies a flow that is there already; give an 'initial.spectrum'");
  }
}

void read_spectrum(Setup& setup, const deck::Value& keys, const spectral::Modes& modes) {
  const double length = setup.domain.spacing, peak = keys["peak"].number * length;
  const double lowest = spectral::Shells(modes).width, highest = modes.highest_wavenumber();
  if (peak < lowest / 2 || peak > highest) {
    keys["peak"].fail(fmt::format("must be among the grid's wavenumbers, from {:.6g} to {:.6g}",
                                  lowest / length, highest / length));
  }
  setup.spectral->initial_modes = spectral::random_velocity(
      modes, keys["energy"].number / (length * length), peak, setup.deck["seed"].integer);
}

/// Tries the expressions at some thousands of places, so that `check` can tell without a transform.
void warn_of_velocity(Setup& setup, const deck::Value& key) {
  const Domain& domain = setup.domain;
  const lbm::Field<Vec3d> velocity = read_motion(setup, key, domain.spread()).velocity;
  if (!velocity) return;
  double divergence = 0, gradient = 0, jump = 0;
  for (const Vec3d place : domain.spread()) {
    double sum = 0;
    for (int axis = 0; axis < domain.dimensions(); ++axis) {
      const auto at = [&](double coordinate) {
        Vec3d moved = place;
        moved[axis] = coordinate;
        return velocity(moved, 0);
      };
      constexpr double nudge = 1e-3;
      const Vec3d slope =
          (at(place[axis] + nudge) - at(place[axis] - nudge)) / (2 * nudge * domain.stretch[axis]);
      sum += slope[axis];
      gradient += norm_squared(slope);
      if (place[axis] < 1) jump = std::max(jump, norm(at(domain.grid.cells[axis]) - at(0)));
    }
    divergence += sum * sum;
  }
  if (divergence > 1e-8 * gradient) {
    setup.warnings.push_back(key.located(fmt::format(
        "has a divergence of {:.2g}% of its gradient, and only the part without one is kept",
        100 * std::sqrt(divergence / gradient))));
  }
  if (jump > 1e-3 * setup.top_speed) {
    setup.warnings.push_back(
        key.located("differs between opposite faces, and the jump will ring through the box"));
  }
}

}  // namespace

void read_spectral(Setup& setup, const driver::Options& options) {
  const deck::Deck& deck = setup.deck;
  if (const deck::Value* bodies = deck.root.find("bodies")) bodies->fail(needs_the_lattice);
  if (options.precision == "half")
    deck["solver"]["type"].fail("has single or double precision; half needs 'lbm'");
  check_cells(setup);
  spectral::Settings& settings = setup.spectral.emplace(
      spectral::Settings{.edges = setup.domain.stretch,
                         .is_double = options.precision == "double",
                         .stages = deck["solver"]["scheme"].text == "rk3" ? 3 : 4});
  read_stages(setup);
  const spectral::Modes modes = modes_of(setup);
  if (const deck::Value* hyper = deck["solver"].find("hyperviscosity")) {
    settings.hyper_order = static_cast<int>((*hyper)["order"].integer);
    settings.hyperviscosity =
        (*hyper)["rate"].number / std::pow(modes.highest_wavenumber(), 2 * settings.hyper_order);
  }
  if (const deck::Value* rotation = deck["fluid"].find("rotation")) {
    if (setup.domain.grid.flat)
      rotation->fail("changes only the pressure of a flat flow; leave it out");
    settings.rotation = setup.domain.vector(*rotation);
  }
}

void read_spectral_forces(Setup& setup) {
  const deck::Deck& deck = setup.deck;
  const spectral::Modes modes = modes_of(setup);
  if (const deck::Value* initial = deck.root.find("initial")) {
    if (const deck::Value* spectrum = initial->find("spectrum"))
      read_spectrum(setup, *spectrum, modes);
    if (const deck::Value* velocity = initial->find("velocity")) warn_of_velocity(setup, *velocity);
  }
  if (const deck::Value* forcing = deck.root.find("forcing")) read_forcing(setup, *forcing, modes);
}

}  // namespace roil::fluidsim
