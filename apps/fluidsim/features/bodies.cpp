// Solid bodies: their voxelization, the motion of their surfaces, their loads in the log, and the
// warnings about their resolution. body_shapes.hpp reads their shapes.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>

#include <fmt/core.h>

#include "roil/fluidsim/features/body_shapes.hpp"
#include "roil/fluidsim/features/features.hpp"
#include "roil/fluidsim/setup/expressions.hpp"
#include "roil/model/geometry/triangle.hpp"
#include "roil/model/geometry/voxelize/clipped_surface.hpp"

namespace roil::fluidsim {
namespace {

/// A body is warned of if it has fewer cells across, or blocks more of the cross-section.
constexpr double min_cells_across = 10, max_blockage = 0.1;

deck::Key bodies_key() {
  std::vector<deck::Key> keys = shape_keys();
  keys.insert(keys.begin(), deck::text("name", "the body's name in the log"));
  keys.insert(keys.end(),
              {deck::flag("hollow", "the fluid is inside the shape").by_default("false"),
               velocity_key("xyzt", "the surface's velocity")
                   .about("The body itself stays in place.")
                   .optional(),
               deck::record("spin", "the turning of the surface",
                            {rotation_axis_key(),
                             deck::text("rate", "such as 30 rad/s").about("Or `300 rpm`.")})
                   .optional()
                   .not_with("velocity"),
               point_key("center", "the point that torques and spin refer to")
                   .about("By default the middle of the body's bounds.")
                   .optional(),
               deck::text("reference_area", "for the coefficients")
                   .about("By default the frontal area. It is a length in a 2D flow.")
                   .optional(),
               fixed_temperature_key(), fixed_scalars_key()});
  return deck::list_of(deck::record("bodies", "the solids in the flow", keys))
      .or_empty()
      .optional();
}

std::string read_body_name(const Setup& setup, const deck::Value& value) {
  require_plain_name(value, value.text);
  const auto has_same_name = [&](const Setup::Body& body) { return body.name == value.text; };
  if (std::any_of(setup.bodies.begin(), setup.bodies.end(), has_same_name) ||
      std::count(face_names.begin(), face_names.end(), value.text) > 0) {
    value.fail(fmt::format("an earlier body or a face is called '{}' too", value.text));
  }
  return value.text;
}

void require_within_domain(const Domain& domain, const deck::Value& keys,
                           const fluid::Bounds& extent) {
  for (int axis = 0; axis < 3; ++axis) {
    if (extent.max[axis] >= 0 && extent.min[axis] <= domain.grid.cells[axis]) continue;
    if (axis == domain.dimensions()) keys.fail("the mesh misses z = 0, where a 2D flow cuts it");
    keys.fail(fmt::format(
        "is outside the domain: it reaches {}, and the domain {}; {}", domain.show(extent),
        domain.show(domain.bounds()),
        keys.find("mesh") ? "check 'mesh_unit', or move it with 'translate'" : "move it"));
  }
}

/// The finest box that has all of a body within the domain, and the cells next to it.
int find_enclosing_box(const Setup& setup, const fluid::Bounds& extent) {
  const std::vector<fluid::LevelBox> boxes = setup.flow.boxes();
  const auto encloses = [&](const fluid::LevelBox& box) {
    fluid::Bounds part{};
    for (int axis = 0; axis < 3; ++axis) {
      part.min[axis] = std::max(extent.min[axis] - 1.0 / box.scale(), 0.0);
      part.max[axis] =
          std::min<double>(extent.max[axis] + 1.0 / box.scale(), setup.domain.grid.cells[axis]);
    }
    return box.contains(part.min) && box.contains(part.max);
  };
  int box = static_cast<int>(boxes.size()) - 1;
  while (box > 0 && !encloses(boxes[box])) --box;
  return box;
}

fluid::LevelBox box_around(const Setup& setup, std::size_t body) {
  return setup.flow.boxes()[setup.bodies[body].enclosing_box];
}

/// For messages: what to change to give a body finer cells.
std::string advise_finer_body(const Setup& setup) {
  return setup.flow.refinements.empty() ? setup.domain.finer_cells_advice()
                                        : "refine the cells around it";
}

void require_wider_than_cell(const Setup& setup, std::size_t body) {
  const Domain& domain = setup.domain;
  const deck::Value& keys = *setup.bodies[body].keys;
  const Vec3d size = bounds(setup.solids[body].shape).size();
  const double largest = std::max({size.x, size.y, domain.grid.flat ? 0 : size.z}),
               cell = 1.0 / box_around(setup, body).scale();
  if (largest >= cell) return;
  keys.fail(fmt::format("is {} across, smaller than a cell of {}; {}{}",
                        domain.units.show(largest * domain.spacing, Quantity::length, 3),
                        domain.units.show(cell * domain.spacing, Quantity::length, 3),
                        keys.find("mesh") ? "check 'mesh_unit', or " : "",
                        advise_finer_body(setup)));
}

fluid::Voxelization voxelize_in_box(const Setup& setup, const fluid::LevelBox& box) {
  try {
    if (box.level == 0) return fluid::voxelize(box.grid, setup.solids);
    std::vector<fluid::Solid> solids;
    solids.reserve(setup.solids.size());
    for (const fluid::Solid& solid : setup.solids)
      solids.push_back({transformed(solid.shape, box.from_domain()), solid.inverted});
    return fluid::voxelize(box.grid, solids);
  } catch (const fluid::OpenMeshError& error) {
    (*setup.bodies[error.body].keys)["mesh"].fail(
        fmt::format("inside and outside are ambiguous at an opening near {}; close the mesh there",
                    setup.domain.show(box.to_domain(error.point))));
  }
}

void voxelize_bodies(Setup& setup) {
  const Domain& domain = setup.domain;
  setup.flow.placement = voxelize_in_box(setup, {.grid = domain.grid});
  for (lbm::Refinement& each : setup.flow.refinements)
    each.placement = voxelize_in_box(setup, each.box);

  std::vector<std::vector<fluid::VoxelCounts>> by_box;
  for (std::size_t box = 0; box <= setup.flow.refinements.size(); ++box)
    by_box.push_back(fluid::count_by_body(setup.flow.placement_in(box), std::ssize(setup.bodies)));
  for (std::size_t i = 0; i < setup.bodies.size(); ++i) {
    const deck::Value& keys = *setup.bodies[i].keys;
    const fluid::VoxelCounts counts = setup.bodies[i].voxels =
        by_box[setup.bodies[i].enclosing_box][i];
    if (counts.links > 0) continue;
    keys.fail(fmt::format(
        "{}: it reaches {}, and the domain {}; {}",
        counts.cells > 0 ? "leaves no fluid next to it"
                         : "is outside the domain, within another body or between the cells",
        domain.show(bounds(setup.solids[i].shape)), domain.show(domain.bounds()),
        keys.find("mesh") ? "check 'mesh_unit' and 'translate'" : "check its size and place"));
  }
}

/// The angular velocity in radians a step. The deck may give it in rad/s or in rpm.
double read_spin_rate(const Setup& setup, const deck::Value& rate) {
  std::string text = rate.text;
  double factor = setup.timestep;
  if (text.ends_with("rpm")) {
    text.replace(text.size() - 3, 3, "/min");
    factor *= 2 * std::numbers::pi;
  } else if (const std::size_t at = text.find("rad/"); at != std::string::npos) {
    text.erase(at, 3);
  }
  return factor *
         parse_quantity(deck::quantity("", Quantity::rate, ""), rate, text, setup.deck.units);
}

/// Up to 2000 points on a body's surface.
std::vector<Vec3d> sample_points_on_body(const Setup& setup, std::size_t body) {
  const std::int64_t stride = setup.bodies[body].voxels.links / 2000 + 1;
  std::vector<Vec3d> points;
  std::int64_t seen = 0;
  const fluid::LevelBox box = box_around(setup, body);
  for (const fluid::CutLink& link :
       setup.flow.placement_in(setup.bodies[body].enclosing_box).links) {
    if (link.body != body || seen++ % stride != 0) continue;
    points.push_back(
        box.to_domain(fluid::Grid::centre(link.cell) + link.step.as<double>() * link.fraction));
  }
  return points;
}

lbm::Body read_surface_motion(Setup& setup, std::size_t index) {
  const Domain& domain = setup.domain;
  const deck::Value& keys = *setup.bodies[index].keys;
  const deck::Value* centre = keys.find("center");
  lbm::Body body{.centre = centre ? domain.to_lattice(domain.read_vector(*centre))
                                  : bounds(setup.solids[index].shape).centre(),
                 .enclosing_box = setup.bodies[index].enclosing_box};
  if (domain.grid.flat) body.centre.z = 0.5;
  if (const deck::Value* velocity = keys.find("velocity")) {
    body.motion = read_motion(setup, *velocity, sample_points_on_body(setup, index));
  }
  if (const deck::Value* spin = keys.find("spin")) {
    const Vec3d omega = read_rotation_axis(domain, *spin) * read_spin_rate(setup, (*spin)["rate"]);
    body.motion.velocity = [omega, about = body.centre](Vec3d point, double) {
      return cross(omega, point - about);
    };
    record_speed(setup, *spin, body.motion, sample_points_on_body(setup, index));
  }
  return body;
}

void measure_areas(const Setup& setup, const fluid::Shape& shape, Setup::Body& body) {
  const fluid::Grid& grid = setup.domain.grid;
  const fluid::LevelBox box = setup.flow.boxes()[body.enclosing_box];
  const fluid::Shape fine_shape = transformed(shape, box.from_domain());
  const double cell_area = box.cell_volume() * box.scale();
  body.frontal_area = body.reference_area =
      frontal_area(box.grid, fine_shape, setup.reference.drag_direction) * cell_area;
  if (const deck::Value* given = body.keys->find("reference_area")) {
    const deck::Key key =
        (grid.flat ? length_key("", "") : deck::quantity("", "m^2", "")).positive();
    body.reference_area =
        parse_quantity(key, *given, given->text, setup.deck.units) / setup.area_unit();
  }
  if (body.reference_area < 1e-6) body.reference_area = 0;
  if (body.keys->find("temperature"))
    body.surface_area = surface_area(clipped_surface(box.grid, fine_shape)) * cell_area;
}

/// The body's smallest extent, among the axes along which it is shorter than the domain.
double cells_across(const Setup& setup, std::size_t body) {
  const Vec3d size = bounds(setup.solids[body].shape).size();
  double smallest = std::max({size.x, size.y, size.z});
  for (int axis = 0; axis < setup.domain.dimensions(); ++axis) {
    if (size[axis] < setup.domain.grid.cells[axis]) smallest = std::min(smallest, size[axis]);
  }
  return smallest * box_around(setup, body).scale();
}

/// The frontal area over the domain's cross-section, both seen along the direction of drag.
double blockage(const Setup& setup, const Setup::Body& body) {
  const fluid::Grid& grid = setup.domain.grid;
  double section = 0;
  for (int axis = 0; axis < 3; ++axis) {
    section += std::abs(setup.reference.drag_direction[axis]) * grid.size() / grid.cells[axis];
  }
  return body.frontal_area / section;
}

void check_body(const Setup& setup, std::size_t index, Warnings& warnings) {
  const Setup::Body& body = setup.bodies[index];
  const auto warn = [&](const std::string& text) { warnings.push_back(body.keys->located(text)); };
  if (const double cells = cells_across(setup, index); cells < min_cells_across - 1e-6) {
    warn(fmt::format(
        "is only {:.3g} cells across, so its forces are rough; {} until it has {} or more", cells,
        advise_finer_body(setup), min_cells_across));
  }
  // A laminar boundary layer is about L / sqrt(Re) thick. One warning serves for all bodies.
  const double boundary_layer = setup.reference.length / setup.domain.spacing *
                                box_around(setup, index).scale() / std::sqrt(setup.reynolds());
  if (index == 0 && boundary_layer < 1) {
    warn(
        fmt::format("the boundary layer is about {:.2g} cells thick, so friction and separation "
                    "depend on the grid; compare two resolutions before trusting the drag",
                    boundary_layer));
  }
  if (setup.solids[index].inverted) return;
  const auto is_inlet = [](const lbm::Face& face) { return face.type == lbm::Face::Type::inlet; };
  if (std::ranges::any_of(setup.flow.faces, is_inlet) && blockage(setup, body) > max_blockage) {
    warn(
        fmt::format("blocks {:.0f}% of the domain, so its drag is above that in open flow; for "
                    "open flow, widen the domain",
                    100 * blockage(setup, body)));
  }
  for (int face = 0; face < 6; ++face) {
    if (setup.flow.faces[face].raises_viscosity &&
        setup.reaches_absorbing_layer(setup.solids[index], face)) {
      warn(
          fmt::format("reaches into the absorbing layer of '{}', where viscosity is raised; "
                      "lengthen the domain or shorten 'absorbing_layer'",
                      face_names[face]));
    }
  }
}

void add_load_columns(const Setup& setup, std::size_t body, LatticeLog& log) {
  const std::string& name = setup.bodies[body].name;
  const bool flat = setup.domain.grid.flat;
  const double force = setup.pressure_unit() * setup.area_unit();
  for (int axis = 0; axis < setup.domain.dimensions(); ++axis) {
    log.add(name + ".force_" + axis_names[axis], flat ? "N/m" : "N", force,
            [=](const lbm::Totals& totals) { return totals.loads[body].force[axis]; });
  }
  for (int axis = flat ? 2 : 0; axis < 3; ++axis) {
    log.add(name + ".torque_" + axis_names[axis], flat ? "N" : "N m", force * setup.domain.spacing,
            [=](const lbm::Totals& totals) { return totals.loads[body].torque[axis]; });
  }
  if (setup.bodies[body].reference_area == 0) return;
  // C = F / (rho U^2 A / 2).
  const auto add_coefficient = [&](const char* suffix, Vec3d direction) {
    const double speed = setup.reference_speed();
    log.add(name + suffix, "", 2 / (speed * speed * setup.bodies[body].reference_area),
            [=](const lbm::Totals& totals) { return dot(totals.loads[body].force, direction); });
  };
  add_coefficient(".drag_coefficient", setup.reference.drag_direction);
  add_coefficient(".lift_coefficient", setup.reference.lift_direction);
}

void check_body_keys(const deck::Deck& deck) { require_lattice(deck, deck.root.find("bodies")); }

void read_bodies(Setup& setup) {
  const deck::Value* list = setup.deck.root.find("bodies");
  if (!list) return;
  if (list->children.size() > lbm::max_bodies) {
    list->fail(fmt::format("there may be {} at most; join them in one mesh", lbm::max_bodies));
  }
  for (const deck::Value& keys : list->children) {
    std::string name = read_body_name(setup, keys["name"]);
    fluid::Shape shape = read_placed_shape(setup, keys);
    require_within_domain(setup.domain, keys, bounds(shape));
    setup.bodies.push_back({.keys = &keys, .name = std::move(name)});
    setup.solids.push_back({std::move(shape), keys["hollow"].flag});
  }
}

void place_bodies(Setup& setup) {
  if (setup.bodies.empty()) return;
  for (std::size_t i = 0; i < setup.bodies.size(); ++i) {
    setup.bodies[i].enclosing_box = find_enclosing_box(setup, bounds(setup.solids[i].shape));
    require_wider_than_cell(setup, i);
  }
  voxelize_bodies(setup);
  for (std::size_t i = 0; i < setup.bodies.size(); ++i)
    measure_areas(setup, setup.solids[i].shape, setup.bodies[i]);
}

void read_surface_motions(Setup& setup) {
  setup.flow.bodies.clear();
  for (std::size_t i = 0; i < setup.bodies.size(); ++i)
    setup.flow.bodies.push_back(read_surface_motion(setup, i));
}

void check_bodies(const Setup& setup, Warnings& warnings) {
  for (std::size_t i = 0; i < setup.bodies.size(); ++i) check_body(setup, i, warnings);
}

void add_body_columns(const Setup& setup, LatticeLog& log) {
  for (std::size_t i = 0; i < setup.bodies.size(); ++i) add_load_columns(setup, i, log);
}

void report_bodies(const Setup& setup, Report& report) {
  const std::string area = setup.unit(setup.domain.grid.flat ? "m" : "m^2");
  for (std::size_t i = 0; i < setup.bodies.size(); ++i) {
    const Setup::Body& body = setup.bodies[i];
    Report& entry = report["bodies"][body.name];
    entry["cells_across"] = cells_across(setup, i);
    entry["solid_cells"] = body.voxels.cells;
    entry["reference_area"] = Report::measure(body.reference_area * setup.area_unit(), area);
    if (!setup.solids[i].inverted) entry["blockage"] = blockage(setup, body);
  }
}

void describe_bodies(const deck::Node& deck, driver::Methods& methods) {
  if (!deck["bodies"]) return;
  methods.say(fmt::format(
      "Bodies had interpolated bounce-back {}, and their forces came from the exchange of "
      "momentum.",
      methods.cite("M. Bouzidi, M. Firdaouss and P. Lallemand, Phys. Fluids 13, 3452 (2001)")));
}

}  // namespace

// The levels of a refined grid are laid between these two: they need the shapes, and the voxels
// need them.
Feature body_shapes_feature() {
  return {.only_for = SolverType::lattice,
          .keys = {.top = {bodies_key()}},
          .check_keys = check_body_keys,
          .read = read_bodies};
}

Feature bodies_feature() {
  return {.only_for = SolverType::lattice,
          .read = place_bodies,
          .read_conditions = read_surface_motions,
          .check = check_bodies,
          .add_lattice_columns = add_body_columns,
          .report_sizes = report_bodies,
          .describe_methods = describe_bodies};
}

}  // namespace roil::fluidsim
