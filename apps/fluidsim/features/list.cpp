#include "roil/fluidsim/features/list.hpp"

#include <fmt/core.h>

#include "roil/driver/deck/common_keys.hpp"
#include "roil/driver/deck/start_from.hpp"
#include "roil/fluidsim/setup/key_helpers.hpp"
#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {
namespace {

using namespace deck;

Key solver_key() {
  const std::vector<Key> lattice = {
      choice("collision", lbm::collision_names(), "the collision operator")
          .about("Use `trt` for laminar flow, `cumulant` for high Reynolds numbers, and "
                 "`regularized` for speed and memory.")
          .by_default("trt"),
      number_key("mach", "the reference velocity over the lattice's speed of sound")
          .about("It sets the time step, in which that velocity covers `mach`/√3 cells. Errors "
                 "from compressibility go with its square. Left out, it is lowered as far as "
                 "viscosity, pressures and changes in time demand.")
          .positive()
          .by_default(fmt::format("{}", default_mach))
          .or_else("timestep")
          .or_else("relaxation_time")
          .not_with("timestep")
          .not_with("relaxation_time"),
      quantity("timestep", Quantity::time, "the time step")
          .about("In place of `mach`.")
          .positive()
          .optional(),
      number_key("relaxation_time", "in steps")
          .about("It takes the place of `mach`, and is above 0.5. Keep it fixed in a convergence "
                 "study.")
          .optional(),
      record("subgrid", "the model of eddies smaller than a cell",
             {choice("type", {"none", "smagorinsky"}, "the model"),
              number_key("constant", "Smagorinsky's constant")
                  .positive()
                  .at_most(1)
                  .by_default("0.1")
                  .only_with("type", {"smagorinsky"})})
          .or_single()
          .by_default("none"),
      quantity("smooth_start", Quantity::time,
               "the time over which inlets and surfaces take up their own velocity")
          .about("So they set off no sound. With an inlet, it is by default the time in which "
                 "sound crosses the domain eight times; otherwise zero.")
          .at_least(0)
          .optional()};
  const std::vector<Key> spectral = {
      choice("scheme", {"rk4", "rk3"}, "the Runge-Kutta scheme")
          .about("The classical one, or Heun's of third order.")
          .by_default("rk4"),
      record(
          "hyperviscosity", "a decay of the smallest eddies alone",
          {integer("order", "the power of the Laplacian").at_least(2).at_most(8).by_default("2"),
           quantity("rate", Quantity::rate, "of the decay at the highest wavenumber").positive()})
          .about(
              "Velocity and scalars decay at `rate` × (k / k_max)^(2 `order`), besides diffusing.")
          .optional()};
  std::vector<Key> keys = {
      choice("type", {"lbm", "spectral"}, "the kind of solver")
          .about("Lattice Boltzmann, or Fourier modes in an empty, periodic box.")
          .by_default("lbm")};
  for (const Key& key : lattice) keys.push_back(key.only_with("type", {"lbm"}));
  for (const Key& key : spectral) keys.push_back(key.only_with("type", {"spectral"}));
  return record("solver", "the method", keys);
}

Key wavenumber_key(const std::string& name, const std::string& help) {
  return quantity(name, "/m", help);
}

Key forcing_key() {
  return record(
      "forcing", "what stirs a spectral flow",
      {quantity("power", "m^2/s^3", "per mass")
           .about("The modes between `wavenumbers` are amplified to gain this. They must have some "
                  "energy at the start.")
           .positive()
           .or_else("acceleration"),
       list_of(wavenumber_key("wavenumbers", "the lowest and the highest that get it").at_least(0))
           .of_length(2)
           .only_with("power"),
       list_of(
           quantity("acceleration", "m/s^2", "a force per mass")
               .about("One that uses `t` is evaluated on the host at each stage, which is slow.")
               .or_expression_in("xyzt"))
           .optional()});
}

Key initial_key() {
  return record("initial", "the state at the start",
                {velocity_key("xyz", "the velocity at the start")
                     .about("It is zero by default. On the lattice it gets the pressure and the "
                            "stress that belong to it. The spectral solver removes its divergence, "
                            "and warns if it has any or if it differs between opposite faces.")
                     .optional(),
                 record("spectrum", "a random velocity",
                        {quantity("energy", "m^2/s^2", "its kinetic energy per mass").positive(),
                         wavenumber_key("peak", "the wavenumber with the most").positive()})
                     .about("For the spectral solver. Its spectrum goes as k⁴ exp(−2k²/`peak`²). A "
                            "`seed` gives the same flow on any grid that resolves it.")
                     .optional()
                     .not_with("velocity")});
}

Key fluid_key() {
  return record("fluid", "its viscosity and density",
                {quantity("density", Quantity::density, "such as 1.2 kg/m^3")
                     .about("It scales pressures, forces and heat.")
                     .positive()
                     .by_default("", "1"),
                 quantity("viscosity", Quantity::viscosity, "the kinematic viscosity").at_least(0),
                 list_of(quantity("rotation", Quantity::rate, "the angular velocity of the frame")
                             .about("For the spectral solver, and not in a flat flow."))
                     .optional(),
                 acceleration_key("acceleration", "a body force per mass")
                     .about("It is uniform, and can drive a periodic flow.")
                     .optional()});
}

Key domain_key() {
  Key key = corners_key("domain", "its corners and its cells");
  key.parts.push_back(
      list_of(integer("cells", "along each axis")
                  .about("Two numbers make a flat flow, in which every point and vector has two "
                         "values too. The lattice's cells must come out as cubes.")
                  .positive()
                  .at_most(lbm::max_cells_per_axis)));
  return key;
}

Key reference_key() {
  return record("reference", "a typical velocity and length",
                {quantity("velocity", Quantity::velocity, "a typical speed")
                     .about("For the Mach and Reynolds numbers and the coefficients.")
                     .positive(),
                 length_key("length", "a typical size")
                     .about("For the Reynolds and Nusselt numbers. By default the domain's "
                            "shortest side.")
                     .positive()
                     .optional(),
                 quantity("temperature_difference", Quantity::temperature, "for Nusselt numbers")
                     .about("By default, the spread of the temperatures that faces and bodies "
                            "hold; if that is zero, with the initial ones too.")
                     .positive()
                     .optional(),
                 list_of(number_key("drag_direction", "that of drag")
                             .about("By default +x. The frontal area is seen from there."))
                     .optional(),
                 list_of(number_key("lift_direction", "that of lift")
                             .about("By default +y in a flat flow, and +z otherwise."))
                     .optional()})
      .about("The lattice needs it.");
}

Key steady_key() {
  return record("until_steady", "end the stage once the flow is steady",
                {number_key("tolerance", "the largest change that may still be to come")
                     .about("It holds for each cell's velocity, over the reference velocity or "
                            "else the highest speed; for its temperature and scalars; and for "
                            "their fluxes at walls.")
                     .positive()
                     .by_default("1e-5"),
                 interval("over", "the shortest time between comparisons")
                     .about("On the lattice it is by default the reference length over the "
                            "reference velocity, or the time in which viscosity acts across that "
                            "length if that is shorter. For the spectral solver it is a quarter of "
                            "the longest wave's time of viscous decay.")
                     .optional()})
      .or_single()
      .optional();
}

}  // namespace

Key deck_keys() {
  return driver::deck_schema(
      {.unit_systems = {"si", "none"},
       .top = {solver_key().by_default("{}"), fluid_key(), domain_key(), reference_key().optional(),
               boundaries_key(), bodies_key(), driver::start_key(),
               initial_key().optional().not_with("start_from"), forcing_key().optional(),
               temperature_key().optional(), scalars_key().optional(), tracers_key().optional()},
       .stage =
           {steady_key(),
            number_key("cfl", "the cells that a spectral step may cross")
                .about(
                    "A step is at most this over the largest sum of |u|/Δ along the axes; inertial "
                    "and internal waves count too. Steps that their error limits scale with it as "
                    "well, up to 1.35 for `rk4` and 0.83 for `rk3`. By default it is 0.5.")
                .positive()
                .optional(),
            quantity("timestep", Quantity::time, "a fixed spectral step")
                .about("In place of `cfl`. The lattice keeps the one step that `solver` sets.")
                .positive()
                .optional()},
       .output = output_keys()});
}

}  // namespace roil::fluidsim
