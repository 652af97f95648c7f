// The fluid: density, viscosity, a uniform body force and the rotation of the frame. The log gets
// the totals that every flow has.

#include <utility>

#include <fmt/core.h>

#include "roil/fluidsim/features/features.hpp"

namespace roil::fluidsim {
namespace {

deck::Key fluid_key() {
  return deck::record(
      "fluid", "its viscosity and density",
      {deck::quantity("density", Quantity::density, "such as 1.2 kg/m^3")
           .about("It scales pressures, forces and heat.")
           .positive()
           .by_default("", "1"),
       deck::quantity("viscosity", Quantity::viscosity, "the kinematic viscosity").at_least(0),
       deck::list_of(deck::quantity("rotation", Quantity::rate, "the angular velocity of the frame")
                         .about("For the spectral solver, and not in a 2D flow."))
           .optional(),
       acceleration_key("acceleration", "a body force per mass")
           .about("It is uniform, and can drive a periodic flow.")
           .optional()});
}

template <class Totals>
void add_totals(const Setup& setup, LogLayout<Totals>& log,
                typename LogLayout<Totals>::Reader mass) {
  const double speed = setup.velocity_unit(), rate = 1 / setup.timestep;
  log.add("kinetic_energy", "m^2/s^2", speed * speed, &Totals::kinetic_energy);
  log.add("dissipation", "m^2/s^3", speed * speed * rate, &Totals::dissipation);
  log.add("enstrophy", "/s^2", rate * rate, &Totals::enstrophy);
  log.add("mass", setup.domain.grid.flat ? "kg/m" : "kg", setup.mass_unit(), std::move(mass));
  log.add("max_speed", "m/s", speed, &Totals::max_speed);
}

void check_fluid_keys(const deck::Deck& deck) {
  require_spectral(deck, deck["fluid"].find("rotation"));
}

void read_density(Setup& setup) { setup.density = setup.deck["fluid"]["density"].number; }

void read_viscosity_and_forces(Setup& setup) {
  const deck::Value& keys = setup.deck["fluid"];
  setup.flow.viscosity = keys["viscosity"].number / setup.viscosity_unit();
  const deck::Value* acceleration = keys.find("acceleration");
  setup.flow.acceleration =
      acceleration ? setup.domain.read_vector(*acceleration) / setup.acceleration_unit() : Vec3d{};
  if (const deck::Value* rotation = keys.find("rotation")) {
    if (setup.domain.grid.flat)
      rotation->fail("changes only the pressure of a 2D flow; leave it out");
    setup.spectral->rotation = setup.domain.read_vector(*rotation);
  }
}

void add_lattice_totals(const Setup& setup, LatticeLog& log) {
  add_totals(setup, log, &lbm::Totals::mass);
}

void add_spectral_totals(const Setup& setup, SpectralLog& log) {
  const Domain& domain = setup.domain;
  const double volume = static_cast<double>(domain.grid.size()) * domain.aspect.y * domain.aspect.z;
  add_totals(setup, log, [volume](const spectral::Totals&) { return volume; });
}

void describe_fluid(const deck::Node& deck, driver::Methods& methods) {
  methods.say(
      fmt::format("The incompressible Navier-Stokes equations were solved on {}, at a "
                  "kinematic viscosity of {}.",
                  deck["domain.cells"] ? joined_text(deck["domain.cells"], " × ") + " cells"
                                       : "cells of " + deck["domain.cell_size"].text,
                  deck["fluid.viscosity"].text));
}

}  // namespace

Feature fluid_feature() {
  return {.keys = {.top = {fluid_key()}},
          .check_keys = check_fluid_keys,
          .read = read_density,
          .read_conditions = read_viscosity_and_forces,
          .add_lattice_columns = add_lattice_totals,
          .add_spectral_columns = add_spectral_totals,
          .describe_methods = describe_fluid};
}

}  // namespace roil::fluidsim
