#include "roil/fluidsim/detail/keys.hpp"

#include "roil/driver/detail/common_keys.hpp"
#include "roil/driver/detail/dataset_output.hpp"
#include "roil/driver/detail/start.hpp"
#include "roil/kernels/detail/lbm/engine.hpp"

namespace roil::fluidsim {
namespace {

using namespace deck;

Key number_key(const std::string& name, const std::string& help) {
  return quantity(name, Quantity::number, help);
}

Key length_key(const std::string& name, const std::string& help) {
  return quantity(name, Quantity::length, help);
}

Key point_key(const std::string& name, const std::string& help) {
  return list_of(length_key(name, help));
}

Key acceleration_key(const std::string& name, const std::string& help) {
  return list_of(quantity(name, "m/s^2", help));
}

Key velocity_key(const std::string& variables, const std::string& help) {
  return list_of(quantity("velocity", Quantity::velocity, help).or_expression_in(variables));
}

Key corners_key(const std::string& name, const std::string& help) {
  return record(name, help,
                {point_key("min", "the lowest corner"), point_key("max", "the highest corner")});
}

Key held_temperature_key() {
  return quantity("temperature", Quantity::temperature, "the temperature that it holds")
      .about("Without one, a wall or a body is insulated, and an inlet has no gradient.")
      .optional();
}

Key gradient_key(std::string_view unit) {
  return list_of(quantity("gradient", unit, "that of a steady background"))
      .about(
          "For the spectral solver. The field is then the periodic deviation from it, as in a "
          "stratified fluid.")
      .optional();
}

Key held_scalars_key() {
  return table_of(number_key("scalars", "the values that it holds")).optional();
}

Key solver_key() {
  const std::vector<Key> lattice = {
      choice("collision", {"bgk", "trt", "cumulant", "regularized"}, "the collision operator")
          .about("Use `trt` for laminar flow, `cumulant` for high Reynolds numbers, and "
                 "`regularized` for speed and memory.")
          .by_default("trt"),
      number_key("mach", "the reference velocity over the lattice's speed of sound")
          .about("It sets the time step, in which that velocity covers `mach`/√3 cells. Errors "
                 "from compressibility go with its square.")
          .positive()
          .by_default("0.1")
          .or_else("timestep")
          .or_else("relaxation_time")
          .not_with("timestep")
          .not_with("relaxation_time"),
      quantity("timestep", Quantity::time, "the time step")
          .about("In place of `mach`.")
          .positive()
          .optional(),
      number_key("relaxation_time", "in steps")
          .about("It takes the place of `mach`, and is above 0.5. Use it for creeping flow, and "
                 "keep it fixed in a convergence study.")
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
                  .at_most(lbm::most_cells_along_axis)));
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

Key boundaries_key() {
  const std::vector<Key> keys = {
      choice("type", {"periodic", "wall", "slip", "inlet", "outlet"}, "the kind of boundary")
          .about("`periodic` needs the opposite face to be so too. A `wall` has no slip, and "
                 "`slip` is a plane of symmetry."),
      velocity_key("xyzt", "the wall's velocity")
          .about("It may move only along itself.")
          .optional()
          .only_with("type", {"wall"}),
      velocity_key("xyzt", "the velocity of the inflow").only_with("type", {"inlet"}),
      quantity("pressure", Quantity::pressure, "the pressure on the face")
          .by_default("0 Pa", "0")
          .only_with("type", {"outlet"}),
      length_key("absorbing_layer", "the depth over which viscosity rises")
          .about("That damps eddies before they reach the face, and the pressure gives way to long "
                 "sound waves. By default it is a tenth of the domain; zero removes both.")
          .at_least(0)
          .optional()
          .only_with("type", {"outlet"}),
      held_temperature_key().only_with("type", {"wall", "inlet"}),
      held_scalars_key().only_with("type", {"wall", "inlet"})};
  std::vector<Key> faces;
  faces.reserve(face_names.size());
  for (const char* name : face_names) {
    faces.push_back(record(name, "that face", keys).or_single().by_default("periodic"));
  }
  return record("boundaries", "the domain's faces", faces)
      .about("Every boundary lies exactly on its face.")
      .by_default("{}");
}

Key bodies_key() {
  const Key radius = length_key("radius", "its radius").positive();
  const Key axis =
      list_of(number_key("axis", "the direction of the axis").about("A flat flow has none."))
          .optional();
  const Key body = record(
      "bodies", "the solids in the flow",
      {text("name", "the body's name in the log"),
       record("sphere", "a sphere or a disc", {point_key("center", "its middle"), radius})
           .or_else("cylinder")
           .or_else("box")
           .or_else("mesh"),
       record("cylinder", "a round cylinder",
              {point_key("from", "the middle of one end"), point_key("to", "that of the other"),
               radius})
           .about("Not in a flat flow.")
           .optional(),
       corners_key("box", "a box").optional(),
       file("mesh", "an STL, OBJ or PLY file").about("A flat flow cuts it at z = 0.").optional(),
       text("mesh_unit", "the mesh's unit of length, such as mm")
           .about("Any length serves, such as `25.4 mm`.")
           .by_default("", "1")
           .only_with("mesh"),
       list_of(record("rotate", "turns",
                      {axis, quantity("angle", "rad", "by the right-hand rule"),
                       point_key("about", "a point on the axis")
                           .about("By default the origin.")
                           .optional()}))
           .or_single()
           .optional(),
       point_key("translate", "a shift, after the turns").optional(),
       flag("hollow", "the fluid is inside the shape").by_default("false"),
       velocity_key("xyzt", "the surface's velocity")
           .about("The body itself stays in place.")
           .optional(),
       record("spin", "the turning of the surface",
              {axis, text("rate", "such as 30 rad/s").about("Or `300 rpm`.")})
           .optional()
           .not_with("velocity"),
       point_key("center", "the point that torques and spin refer to")
           .about("By default the middle of the body's bounds.")
           .optional(),
       text("reference_area", "for the coefficients")
           .about("By default the frontal area. It is a length in a flat flow.")
           .optional(),
       held_temperature_key(), held_scalars_key()});
  return list_of(body).or_empty().optional();
}

Key diffusivity_key() {
  return quantity("diffusivity", Quantity::viscosity, "such as 21 mm^2/s").at_least(0);
}

Key temperature_key() {
  return record(
      "temperature", "a temperature field",
      {diffusivity_key().positive(),
       quantity("heat_capacity", "J/kg/K", "per mass, such as 1005 J/kg/K for air")
           .about("It turns gradients of temperature into heat fluxes.")
           .positive()
           .by_default("", "1"),
       quantity("initial", Quantity::temperature, "the temperature at the start")
           .or_expression_in("xyz"),
       quantity("source", "K/s", "the gain per time").or_expression_in("xyz").optional(),
       gradient_key("K/m"),
       record("buoyancy", "the force on warm fluid",
              {acceleration_key("gravity", "the acceleration of gravity"),
               quantity("expansion", "/K", "the coefficient of thermal expansion"),
               quantity("reference", Quantity::temperature, "the temperature with no buoyancy")})
           .about("The fluid is accelerated by −`gravity` × `expansion` × (T − `reference`).")
           .optional()});
}

Key scalars_key() {
  return table_of(
      record(
          "scalars", "what the flow carries",
          {diffusivity_key(),
           number_key("initial", "the value at the start").or_expression_in("xyz").by_default("0"),
           gradient_key("/m"),
           quantity("source", Quantity::rate, "the gain per time")
               .or_expression_in("xyz")
               .optional()})
          .about("They have no unit, and don't act on the flow."));
}

Key tracers_key() {
  return table_of(
      record("tracers", "sets of particles",
             {integer("count", "their number")
                  .about("They start at random places in the fluid.")
                  .positive()
                  .at_most(1e9)
                  .or_else("points"),
              corners_key("region", "where they start").optional().only_with("count"),
              list_of(point_key("points", "where they start")).optional(),
              quantity("response_time", Quantity::time, "that of Stokes's drag")
                  .about("With zero, they follow the fluid.")
                  .at_least(0)
                  .by_default("0 s", "0"),
              acceleration_key("gravity", "their acceleration, less buoyancy")
                  .about("It needs a `response_time`.")
                  .optional()})
          .about("One that leaves through an inlet or an outlet starts again where it began."));
}

Key steady_key() {
  return record("until_steady", "end the stage once the flow is steady",
                {number_key("tolerance", "the largest change, over the reference velocity")
                     .about("It holds for each cell's velocity, and likewise for the means and "
                            "wall fluxes of all scalars.")
                     .positive()
                     .by_default("1e-5"),
                 interval("over", "the time between comparisons")
                     .about("By default the reference length over the reference velocity, or the "
                            "time in which viscosity acts across that length if that is shorter.")
                     .optional()})
      .or_single()
      .optional();
}

std::vector<Key> output_keys() {
  const Key every = driver::every_key();
  const Key format = driver::format_key();
  const Key write =
      list_of(text("write", "the quantities")
                  .about("They add to `velocity` and `pressure`: `vorticity`, `q_criterion`, "
                         "`mean_velocity`, `mean_pressure`, `solid`, `temperature`, and passive "
                         "scalars by name. By default all scalars."))
          .or_single()
          .or_empty()
          .optional();
  std::vector<Key> planes;
  planes.reserve(axis_names.size());
  for (const char* axis : axis_names) planes.push_back(length_key(axis, "the plane").optional());
  const std::vector<Key> view = {
      every,
      write,
      corners_key("region", "the part to write")
          .about("It takes the cells whose centres lie within.")
          .optional(),
      record("slice", "one layer of cells", planes).about("Such as `{z: 0.2 m}`.").optional(),
      list_of(integer("stride", "write every nth cell").positive().at_most(1e6))
          .or_single()
          .by_default("1"),
      format};
  const Key line =
      record("line", "evenly spaced points",
             {point_key("from", "the first point"), point_key("to", "the last point"),
              integer("count", "the number of points").at_least(2).at_most(1e6).by_default("101")});
  return {record("fields", "the flow on the grid", view).optional(),
          table_of(record("views", "further parts of the flow", view)
                       .about("Each goes to `views/NAME.vtkhdf`, at its own pace."))
              .optional(),
          table_of(record("samples", "the flow at points",
                          {every, list_of(point_key("points", "the places")).or_else("line"),
                           line.optional(), write}))
              .optional(),
          record("surfaces", "the bodies with their loads", {every, format}).optional(),
          record("tracers", "the particles", {every, format}).optional(),
          record("spectra", "the energy and its flux, by wavenumber", {every}).optional(),
          record("means", "the running means",
                 {interval("every", "the time between their samples").by_default("20 steps")})
              .by_default("{}")};
}

}  // namespace

Key deck_keys() {
  return driver::deck_schema(
      {.unit_systems = {"si", "none"},
       .top = {solver_key().by_default("{}"), fluid_key(), domain_key(), reference_key().optional(),
               boundaries_key(), bodies_key(), driver::start_key(),
               initial_key().optional().not_with("start_from"), forcing_key().optional(),
               temperature_key().optional(), scalars_key().optional(), tracers_key().optional()},
       .stage = {steady_key(),
                 number_key("cfl", "the cells that a spectral step may cross")
                     .about("A step is this over the largest sum of |u|/Δ along the axes; inertial "
                            "and internal waves count too. By default it is 0.5. The limit is 1.35 "
                            "for `rk4` and 0.83 for `rk3`.")
                     .positive()
                     .optional(),
                 quantity("timestep", Quantity::time, "a fixed spectral step")
                     .about("In place of `cfl`. Give one if a force changes faster than the flow "
                            "does. The lattice keeps the one step that `solver` sets.")
                     .positive()
                     .optional()},
       .output = output_keys()});
}

}  // namespace roil::fluidsim
