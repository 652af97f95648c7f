#include "roil/fluidsim/features/body_shapes.hpp"

#include <cctype>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/fluidsim/setup/key_helpers.hpp"
#include "roil/io/formats/mesh/mesh_file.hpp"

namespace roil::fluidsim {
namespace {

using fluid::Transform;

fluid::Shape read_mesh_shape(Setup& setup, const deck::Value& keys) {
  const deck::Value &file = keys["mesh"], &unit = keys["mesh_unit"];
  const bool lacks_number = !std::isdigit(static_cast<unsigned char>(unit.text[0])) &&
                            unit.text.find_first_of(".-+") != 0;
  const double scale =
      parse_quantity(length_key("", "").positive(), unit,
                     lacks_number ? "1 " + unit.text : unit.text, setup.deck.units);
  MeshFile loaded = file.blame([&] { return read_mesh(file.text); });
  std::vector<std::string> defects;
  for (const auto& [count, defect] :
       {std::pair{loaded.defects.duplicate_triangles, "doubled triangles dropped"},
        {loaded.defects.flipped_triangles, "triangles turned over"},
        {loaded.defects.filled_holes, "holes closed"},
        {loaded.defects.open_edges, "edges left open"}}) {
    if (count > 0) defects.push_back(fmt::format("{}: {}", defect, count));
  }
  if (!defects.empty()) {
    setup.warnings.push_back(
        file.located(fmt::format("the mesh is not clean ({})", fmt::join(defects, "; "))));
  }
  return transformed(std::move(loaded.mesh), Transform::scaling(scale));
}

fluid::Shape read_shape(Setup& setup, const deck::Value& keys) {
  const Domain& domain = setup.domain;
  if (const deck::Value* sphere = keys.find("sphere")) {
    return fluid::Sphere{domain.read_vector((*sphere)["center"]), (*sphere)["radius"].number};
  }
  if (const deck::Value* cylinder = keys.find("cylinder")) {
    if (domain.grid.flat) cylinder->fail("in a 2D flow, give a 'sphere', which is a disc");
    const Vec3d from = domain.read_vector((*cylinder)["from"]),
                to = domain.read_vector((*cylinder)["to"]);
    if (from == to) (*cylinder)["to"].fail("must differ from 'from'");
    return fluid::Cylinder{from, to, (*cylinder)["radius"].number};
  }
  if (const deck::Value* box = keys.find("box")) {
    const fluid::Bounds corners = domain.read_corners(*box);
    const Vec3d depth{0, 0, domain.grid.flat ? domain.spacing : 0};
    return fluid::Box::between(corners.min - depth, corners.max + depth);
  }
  return read_mesh_shape(setup, keys);
}

/// Applies the body's rotations in order and its translation, and converts to lattice coordinates.
Transform read_transform(const Domain& domain, const deck::Value& keys) {
  Transform transform;
  if (const deck::Value* rotations = keys.find("rotate")) {
    for (const deck::Value& rotation : rotations->children) {
      const deck::Value* about = rotation.find("about");
      transform = transform.then(Transform::rotation(read_rotation_axis(domain, rotation),
                                                     rotation["angle"].number,
                                                     about ? domain.read_vector(*about) : Vec3d{}));
    }
  }
  if (const deck::Value* shift = keys.find("translate")) {
    transform = transform.then(Transform::translation(domain.read_vector(*shift)));
  }
  return transform.then(Transform::translation(-domain.origin))
      .then(Transform::scaling(1 / domain.spacing));
}

}  // namespace

deck::Key rotation_axis_key() {
  return deck::list_of(number_key("axis", "the direction of the axis").about("A 2D flow has none."))
      .optional();
}

std::vector<deck::Key> shape_keys() {
  const deck::Key radius = length_key("radius", "its radius").positive();
  return {
      deck::record("sphere", "a sphere or a disc", {point_key("center", "its middle"), radius})
          .or_else("cylinder")
          .or_else("box")
          .or_else("mesh"),
      deck::record("cylinder", "a round cylinder",
                   {point_key("from", "the middle of one end"),
                    point_key("to", "that of the other"), radius})
          .about("Not in a 2D flow.")
          .optional(),
      corners_key("box", "a box").optional(),
      deck::file("mesh", "an STL, OBJ or PLY file").about("A 2D flow cuts it at z = 0.").optional(),
      deck::text("mesh_unit", "the mesh's unit of length, such as mm")
          .about("Any length serves, such as `25.4 mm`.")
          .by_default("", "1")
          .only_with("mesh"),
      deck::list_of(deck::record("rotate", "turns",
                                 {rotation_axis_key(),
                                  deck::quantity("angle", "rad", "by the right-hand rule"),
                                  point_key("about", "a point on the axis")
                                      .about("By default the origin.")
                                      .optional()}))
          .or_single()
          .optional(),
      point_key("translate", "a shift, after the turns").optional()};
}

fluid::Shape read_placed_shape(Setup& setup, const deck::Value& keys) {
  const Transform transform = read_transform(setup.domain, keys);
  return transformed(read_shape(setup, keys), transform);
}

Vec3d read_rotation_axis(const Domain& domain, const deck::Value& keys) {
  const deck::Value* axis = keys.find("axis");
  if (domain.grid.flat && axis) axis->fail("a 2D flow turns about z; leave this key out");
  if (!domain.grid.flat && !axis) keys.fail("needs an 'axis', such as [0, 0, 1]");
  return axis ? domain.read_direction(*axis) : Vec3d{0, 0, 1};
}

}  // namespace roil::fluidsim
