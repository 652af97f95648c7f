#include <algorithm>

#include <fmt/core.h>

#include "roil/fluidsim/features/list.hpp"
#include "roil/fluidsim/setup/expressions.hpp"

namespace roil::fluidsim {
namespace {

using FaceType = lbm::Face::Type;

std::vector<Vec3d> places_on(const Domain& domain, int face) {
  const int axis = face / 2;
  std::vector<Vec3d> places = domain.spread();
  std::erase_if(places, [&](Vec3d place) { return place[axis] > 1; });
  for (Vec3d& place : places) place[axis] = face % 2 * domain.grid.cells[axis];
  return places;
}

lbm::Motion read_face_motion(Setup& setup, const deck::Value& velocity, int face) {
  const int axis = face / 2;
  const std::vector<Vec3d> places = places_on(setup.domain, face);
  lbm::Motion motion = read_motion(setup, velocity, places);
  if (!motion.velocity) return motion;
  if (setup.flow.faces[face].type == FaceType::wall) {
    const Vec3d highest = note_speed(setup, velocity, motion, places);
    if (highest[axis] > 1e-9 * norm(highest)) {
      velocity.children[axis].fail(
          "a wall moves only along itself; make this zero, or make the face an inlet");
    }
  }
  // Rounding may put the face's rim just outside, where a profile's root has no value.
  motion.velocity = [field = motion.velocity, end = setup.domain.bounds().max](Vec3d at, double t) {
    for (int a = 0; a < 3; ++a) at[a] = std::clamp(at[a], 0.0, end[a] * (1 - 1e-14));
    return field(at, t);
  };
  return motion;
}

double read_layer(const Setup& setup, const deck::Value& keys, int axis) {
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

/// Viscosity that rises along a wall adds to the pressure drop, and so to every pressure upstream.
/// There it rises by default only for eddies that the grid can't resolve, which would blow up at
/// the outlet.
bool raises_viscosity(const Setup& setup, int outlet) {
  const int axis = outlet / 2;
  bool has_wall = false, has_eddies = setup.flow.smagorinsky_constant > 0;
  for (int face = 0; face < 6; ++face) {
    has_wall |=
        face / 2 != axis && setup.deck["boundaries"][face_names[face]]["type"].text == "wall";
  }
  for (const fluid::Solid& solid : setup.solids) {
    const bool is_in_layer = solid.inverted || reaches_layer(setup, solid, outlet);
    has_wall |= is_in_layer;
    has_eddies |= !is_in_layer && setup.cell_reynolds() > lbm::resolved_cell_reynolds;
  }
  return !has_wall || has_eddies;
}

}  // namespace

bool reaches_layer(const Setup& setup, const fluid::Solid& solid, int face) {
  const fluid::Bounds extent = bounds(solid.shape);
  const int axis = face / 2;
  const double gap = face % 2 ? setup.domain.grid.cells[axis] - extent.max[axis] : extent.min[axis];
  return setup.flow.faces[face].absorbing_layer > 0 && gap < setup.flow.faces[face].absorbing_layer;
}

void read_faces(Setup& setup) {
  bool has_outlet = false;
  for (int index = 0; index < 2 * setup.domain.dimensions(); ++index) {
    const deck::Value& keys = setup.deck["boundaries"][face_names[index]];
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
    if (!std::exchange(has_outlet, true)) setup.base_pressure = keys["pressure"].number;
    face.pressure = (keys["pressure"].number - setup.base_pressure) / setup.pressure_unit();
    face.absorbing_layer = read_layer(setup, keys, index / 2);
    face.raises_viscosity =
        setup.is_legacy || keys.find("absorbing_layer") || raises_viscosity(setup, index);
  }
}

}  // namespace roil::fluidsim
