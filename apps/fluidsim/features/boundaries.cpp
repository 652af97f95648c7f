// The boundary conditions on the domain's six faces.

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "roil/fluidsim/features/features.hpp"
#include "roil/fluidsim/setup/expressions.hpp"

namespace roil::fluidsim {
namespace {

deck::Key boundaries_key() {
  const std::vector<deck::Key> keys = {
      deck::choice("type", {"periodic", "wall", "slip", "inlet", "outlet"}, "the kind of boundary")
          .about("`periodic` needs the opposite face to be so too. A `wall` has no slip, and "
                 "`slip` is a plane of symmetry."),
      velocity_key("xyzt", "the wall's velocity")
          .about("It may move only along itself.")
          .optional()
          .only_with("type", {"wall"}),
      velocity_key("xyzt", "the velocity of the inflow").only_with("type", {"inlet"}),
      deck::quantity("pressure", Quantity::pressure, "the pressure on the face")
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
      fixed_temperature_key().only_with("type", {"wall", "inlet"}),
      fixed_scalars_key().only_with("type", {"wall", "inlet"})};
  std::vector<deck::Key> faces;
  faces.reserve(face_names.size());
  for (const char* name : face_names) {
    faces.push_back(deck::record(name, "that face", keys).or_single().by_default("periodic"));
  }
  return deck::record("boundaries", "the domain's faces", faces)
      .about("Every boundary lies exactly on its face.")
      .by_default("{}");
}

using FaceType = lbm::Face::Type;

std::vector<Vec3d> sample_points_on_face(const Domain& domain, int face) {
  const int axis = face / 2;
  std::vector<Vec3d> points = domain.sample_points();
  std::erase_if(points, [&](Vec3d point) { return point[axis] > 1; });
  for (Vec3d& point : points) point[axis] = face % 2 * domain.grid.cells[axis];
  return points;
}

lbm::Motion read_face_motion(Setup& setup, const deck::Value& velocity, int face) {
  const int axis = face / 2;
  const std::vector<Vec3d> points = sample_points_on_face(setup.domain, face);
  lbm::Motion motion = read_motion(setup, velocity, points);
  if (!motion.velocity) return motion;
  if (setup.flow.faces[face].type == FaceType::wall) {
    const Vec3d max_components = record_speed(setup, velocity, motion, points);
    if (max_components[axis] > 1e-9 * norm(max_components)) {
      velocity.children[axis].fail(
          "a wall moves only along itself; make this zero, or make the face an inlet");
    }
  }
  // Rounding may put a point on the face's rim just outside the domain, where a profile with a
  // square root has no value.
  motion.velocity = [field = motion.velocity, end = setup.domain.bounds().max](Vec3d at, double t) {
    for (int a = 0; a < 3; ++a) at[a] = std::clamp(at[a], 0.0, end[a] * (1 - 1e-14));
    return field(at, t);
  };
  return motion;
}

/// The depth in cells.
double read_absorbing_layer(const Setup& setup, const deck::Value& keys, int axis) {
  const double cells = setup.domain.grid.cells[axis];
  const deck::Value* given = keys.find("absorbing_layer");
  if (!given) return cells / 10;
  const double depth = given->number / setup.domain.spacing;
  if (depth >= cells) {
    given->fail(fmt::format("must be less than the domain's {}",
                            setup.deck.units.show(cells * setup.domain.spacing, Quantity::length)));
  }
  return depth;
}

/// Raised viscosity along a wall adds to the pressure drop, and so to every pressure upstream. So
/// if a wall runs through an absorbing layer, viscosity is raised only for a flow with unresolved
/// eddies, which would otherwise blow up at the outlet.
bool raises_viscosity_by_default(const Setup& setup, int outlet) {
  const int axis = outlet / 2;
  bool has_wall = false,
       is_unresolved = setup.flow.smagorinsky_constant > 0 || setup.flow.qr_constant > 0;
  for (int face = 0; face < 6; ++face) {
    has_wall |= face / 2 != axis && setup.face_keys(face)["type"].text == "wall";
  }
  for (const fluid::Solid& solid : setup.solids) {
    const bool is_in_layer = solid.inverted || setup.reaches_absorbing_layer(solid, outlet);
    has_wall |= is_in_layer;
    is_unresolved |= !is_in_layer && setup.cell_reynolds() > lbm::resolved_cell_reynolds;
  }
  return !has_wall || is_unresolved;
}

void check_boundary_keys(const deck::Deck& deck) {
  for (const deck::Value& face : deck["boundaries"].children) {
    if (face["type"].text != "periodic") require_lattice(deck, &face);
  }
}

void read_boundaries(Setup& setup) {
  bool has_outlet = false;
  for (int index = 0; index < 2 * setup.domain.dimensions(); ++index) {
    const deck::Value& keys = setup.face_keys(index);
    lbm::Face& face = setup.flow.faces[index];
    face.type = keys["type"].pick<FaceType>({{"periodic", FaceType::periodic},
                                             {"wall", FaceType::wall},
                                             {"slip", FaceType::slip},
                                             {"inlet", FaceType::inlet},
                                             {"outlet", FaceType::outlet}});
    if (const deck::Value* velocity = keys.find("velocity")) {
      face.motion = read_face_motion(setup, *velocity, index);
    }
    if (face.type == FaceType::inlet && face.motion.time_dependent && !setup.is_legacy)
      setup.flow.holds_mean_pressure = true;
    if (face.type != FaceType::outlet) continue;
    // All pressures are relative to that of the first outlet.
    if (!std::exchange(has_outlet, true)) setup.pressure_offset = keys["pressure"].number;
    face.pressure = (keys["pressure"].number - setup.pressure_offset) / setup.pressure_unit();
    face.absorbing_layer = read_absorbing_layer(setup, keys, index / 2);
    face.raises_viscosity = setup.is_legacy || keys.find("absorbing_layer") ||
                            raises_viscosity_by_default(setup, index);
  }
}

}  // namespace

Feature boundaries_feature() {
  return {.only_for = SolverType::lattice,
          .keys = {.top = {boundaries_key()}},
          .check_keys = check_boundary_keys,
          .read_conditions = read_boundaries};
}

}  // namespace roil::fluidsim
