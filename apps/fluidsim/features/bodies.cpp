#include <algorithm>
#include <cctype>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/fluidsim/features/list.hpp"
#include "roil/fluidsim/setup/expressions.hpp"
#include "roil/io/deck/scalars.hpp"
#include "roil/io/formats/mesh/mesh_file.hpp"
#include "roil/model/geometry/voxelize/clipped_surface.hpp"

namespace roil::fluidsim {
namespace {

using fluid::Transform;

/// Reads `text`, which stands for a value whose unit depends on other keys, as `key` says.
double read_as(const deck::Key& key, const deck::Value& value, const std::string& text,
               const UnitSystem& units) {
  deck::Value reading{.key = &key, .text = text};
  value.blame([&] { deck::read_scalar(reading, units, {}); });
  return reading.number;
}

deck::Key some_length() { return deck::quantity("", Quantity::length, "").positive(); }

fluid::Shape read_mesh_body(Setup& setup, const deck::Value& keys) {
  const deck::Value &file = keys["mesh"], &unit = keys["mesh_unit"];
  const bool is_bare = !std::isdigit(static_cast<unsigned char>(unit.text[0])) &&
                       unit.text.find_first_of(".-+") != 0;
  const double size =
      read_as(some_length(), unit, is_bare ? "1 " + unit.text : unit.text, setup.deck.units);
  MeshFile read = file.blame([&] { return read_mesh(file.text); });
  std::vector<std::string> faults;
  for (const auto& [count, fault] :
       {std::pair{read.defects.duplicate_triangles, "doubled triangles dropped"},
        {read.defects.flipped_triangles, "triangles turned over"},
        {read.defects.filled_holes, "holes closed"},
        {read.defects.open_edges, "edges left open"}}) {
    if (count > 0) faults.push_back(fmt::format("{}: {}", fault, count));
  }
  if (!faults.empty()) {
    setup.warnings.push_back(
        file.located(fmt::format("the mesh is not clean ({})", fmt::join(faults, "; "))));
  }
  return transformed(std::move(read.mesh), Transform::scaling(size));
}

fluid::Shape read_shape(Setup& setup, const deck::Value& keys) {
  const Domain& domain = setup.domain;
  if (const deck::Value* sphere = keys.find("sphere")) {
    return fluid::Sphere{domain.vector((*sphere)["center"]), (*sphere)["radius"].number};
  }
  if (const deck::Value* cylinder = keys.find("cylinder")) {
    if (domain.grid.flat) cylinder->fail("in a flat flow, give a 'sphere', which is a disc");
    const Vec3d from = domain.vector((*cylinder)["from"]), to = domain.vector((*cylinder)["to"]);
    if (from == to) (*cylinder)["to"].fail("must differ from 'from'");
    return fluid::Cylinder{from, to, (*cylinder)["radius"].number};
  }
  if (const deck::Value* box = keys.find("box")) {
    const fluid::Bounds corners = domain.corners(*box);
    const Vec3d depth{0, 0, domain.grid.flat ? domain.spacing : 0};
    return fluid::Box::between(corners.min - depth, corners.max + depth);
  }
  return read_mesh_body(setup, keys);
}

/// The `axis` of a turn or a spin.
Vec3d read_axis(const Domain& domain, const deck::Value& keys) {
  const deck::Value* axis = keys.find("axis");
  if (domain.grid.flat && axis) axis->fail("a flat flow turns about z; leave this key out");
  if (!domain.grid.flat && !axis) keys.fail("needs an 'axis', such as [0, 0, 1]");
  return axis ? domain.direction(*axis) : Vec3d{0, 0, 1};
}

/// From the shape as it is given to lattice coordinates.
Transform read_transform(const Domain& domain, const deck::Value& keys) {
  Transform transform;
  if (const deck::Value* turns = keys.find("rotate")) {
    for (const deck::Value& turn : turns->children) {
      const deck::Value* about = turn.find("about");
      transform = transform.then(Transform::rotation(read_axis(domain, turn), turn["angle"].number,
                                                     about ? domain.vector(*about) : Vec3d{}));
    }
  }
  if (const deck::Value* shift = keys.find("translate")) {
    transform = transform.then(Transform::translation(domain.vector(*shift)));
  }
  return transform.then(Transform::translation(-domain.origin))
      .then(Transform::scaling(1 / domain.spacing));
}

std::string read_name(const Setup& setup, const deck::Value& value) {
  check_name(value, value.text);
  const auto is_namesake = [&](const Setup::Body& body) { return body.name == value.text; };
  if (std::any_of(setup.bodies.begin(), setup.bodies.end(), is_namesake) ||
      std::count(face_names.begin(), face_names.end(), value.text) > 0) {
    value.fail(fmt::format("an earlier body or a face is called '{}' too", value.text));
  }
  return value.text;
}

/// Refuses a body that the grid can't hold or can't resolve.
void check_extent(const Setup& setup, const deck::Value& keys, const fluid::Bounds& extent) {
  const Domain& domain = setup.domain;
  const bool is_mesh = keys.find("mesh") != nullptr;
  double largest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (axis < domain.dimensions()) largest = std::max(largest, extent.size()[axis]);
    if (extent.max[axis] >= 0 && extent.min[axis] <= domain.grid.cells[axis]) continue;
    if (axis == domain.dimensions()) keys.fail("the mesh misses z = 0, where a flat flow cuts it");
    keys.fail(fmt::format("is outside the domain: it reaches {}, and the domain {}; {}",
                          domain.show(extent), domain.show(domain.bounds()),
                          is_mesh ? "check 'mesh_unit', or move it with 'translate'" : "move it"));
  }
  if (largest >= 1) return;
  keys.fail(fmt::format("is {} across, smaller than a cell of {}; {}raise 'domain.cells'",
                        domain.units.show(largest * domain.spacing, Quantity::length, 3),
                        domain.units.show(domain.spacing, Quantity::length, 3),
                        is_mesh ? "check 'mesh_unit', or " : ""));
}

void place_bodies(Setup& setup) {
  const Domain& domain = setup.domain;
  try {
    setup.flow.placement = fluid::voxelize(domain.grid, setup.solids);
  } catch (const fluid::OpenMeshError& open) {
    (*setup.bodies[open.body].keys)["mesh"].fail(
        fmt::format("inside and outside are ambiguous at an opening near {}; close the mesh there",
                    domain.show(open.point)));
  }
  const auto footprints = fluid::count_by_body(setup.flow.placement, std::ssize(setup.bodies));
  for (std::size_t i = 0; i < footprints.size(); ++i) {
    const deck::Value& keys = *setup.bodies[i].keys;
    setup.bodies[i].footprint = footprints[i];
    if (footprints[i].links > 0) continue;
    keys.fail(fmt::format(
        "{}: it reaches {}, and the domain {}; {}",
        footprints[i].cells > 0 ? "leaves no fluid next to it"
                                : "is outside the domain, within another body or between the cells",
        domain.show(bounds(setup.solids[i].shape)), domain.show(domain.bounds()),
        keys.find("mesh") ? "check 'mesh_unit' and 'translate'" : "check its size and place"));
  }
}

/// In radians a step.
double read_spin_rate(const Setup& setup, const deck::Value& rate) {
  std::string text = rate.text;
  double factor = setup.timestep;
  if (text.ends_with("rpm")) {
    text.replace(text.size() - 3, 3, "/min");
    factor *= 2 * std::numbers::pi;
  } else if (const std::size_t at = text.find("rad/"); at != std::string::npos) {
    text.erase(at, 3);
  }
  return factor * read_as(deck::quantity("", Quantity::rate, ""), rate, text, setup.deck.units);
}

/// Some thousand points of a body's surface.
std::vector<Vec3d> places_on_body(const Setup& setup, std::size_t body) {
  const std::int64_t stride = setup.bodies[body].footprint.links / 2000 + 1;
  std::vector<Vec3d> places;
  std::int64_t seen = 0;
  for (const fluid::CutLink& link : setup.flow.placement.links) {
    if (link.body != body || seen++ % stride != 0) continue;
    places.push_back(fluid::Grid::centre(link.cell) + link.step.as<double>() * link.fraction);
  }
  return places;
}

lbm::Body read_surface_motion(Setup& setup, std::size_t index) {
  const Domain& domain = setup.domain;
  const deck::Value& keys = *setup.bodies[index].keys;
  const deck::Value* centre = keys.find("center");
  lbm::Body body{.centre = centre ? domain.to_lattice(domain.vector(*centre))
                                  : bounds(setup.solids[index].shape).centre()};
  if (domain.grid.flat) body.centre.z = 0.5;
  if (const deck::Value* velocity = keys.find("velocity")) {
    body.motion = read_motion(setup, *velocity, places_on_body(setup, index));
  }
  if (const deck::Value* spin = keys.find("spin")) {
    const Vec3d turn = read_axis(domain, *spin) * read_spin_rate(setup, (*spin)["rate"]);
    body.motion.velocity = [turn, about = body.centre](Vec3d point, double) {
      return cross(turn, point - about);
    };
    note_speed(setup, *spin, body.motion, places_on_body(setup, index));
  }
  return body;
}

double area_of(const fluid::Mesh& mesh) {
  double area = 0;
  for (const auto& [a, b, c] : mesh.triangles) {
    area += norm(cross(mesh.points[b] - mesh.points[a], mesh.points[c] - mesh.points[a])) / 2;
  }
  return area;
}

void measure_areas(const Setup& setup, const fluid::Shape& shape, Setup::Body& body) {
  const fluid::Grid& grid = setup.domain.grid;
  body.frontal_area = body.reference_area = frontal_area(grid, shape, setup.reference.drag);
  if (const deck::Value* given = body.keys->find("reference_area")) {
    const deck::Key key = grid.flat ? some_length() : deck::quantity("", "m^2", "").positive();
    body.reference_area = read_as(key, *given, given->text, setup.deck.units) / setup.area_unit();
  }
  if (body.reference_area < 1e-6) body.reference_area = 0;
  if (body.keys->find("temperature")) body.surface_area = area_of(clipped_surface(grid, shape));
}

}  // namespace

void read_bodies(Setup& setup) {
  const deck::Value* list = setup.deck.root.find("bodies");
  if (!list) return;
  if (list->children.size() > lbm::max_bodies) {
    list->fail(fmt::format("there may be {} at most; join them in one mesh", lbm::max_bodies));
  }
  for (const deck::Value& keys : list->children) {
    setup.bodies.push_back({.keys = &keys, .name = read_name(setup, keys["name"])});
    setup.solids.push_back(
        {transformed(read_shape(setup, keys), read_transform(setup.domain, keys)),
         keys["hollow"].flag});
    check_extent(setup, keys, bounds(setup.solids.back().shape));
  }
  place_bodies(setup);
  for (std::size_t i = 0; i < setup.bodies.size(); ++i)
    measure_areas(setup, setup.solids[i].shape, setup.bodies[i]);
}

void read_body_motions(Setup& setup) {
  setup.flow.bodies.clear();
  for (std::size_t i = 0; i < setup.bodies.size(); ++i)
    setup.flow.bodies.push_back(read_surface_motion(setup, i));
}

}  // namespace roil::fluidsim
