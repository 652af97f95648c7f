#include "roil/fluidsim/setup/key_helpers.hpp"

namespace roil::fluidsim {
namespace {

using namespace deck;

Key held_temperature_key() {
  return quantity("temperature", Quantity::temperature, "the temperature that it holds")
      .about(
          "Without one, a wall or a body is insulated, and an inlet lets in fluid at the initial "
          "temperature.")
      .optional();
}

Key held_scalars_key() {
  return table_of(number_key("scalars", "the values that it holds")).optional();
}

}  // namespace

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
          .about("Under a body force, a lone outlet has it at its middle, and is hydrostatic.")
          .by_default("0 Pa", "0")
          .only_with("type", {"outlet"}),
      length_key("absorbing_layer", "the depth over which viscosity rises")
          .about("That damps eddies before they reach the face, and the pressure gives way to long "
                 "sound waves. By default it is a tenth of the domain, and along a wall viscosity "
                 "rises only if the flow is unresolved. Zero removes both.")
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

}  // namespace roil::fluidsim
