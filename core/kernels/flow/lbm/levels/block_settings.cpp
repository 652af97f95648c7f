#include "roil/flow/lbm/levels/block_settings.hpp"

#include <algorithm>
#include <iterator>

namespace roil::lbm {
namespace {

/// The same field, of a block's own coordinates and steps.
template <class T>
Field<T> field_in_box(const Field<T>& field, const fluid::LevelBox& box, double factor = 1) {
  if (!field) return {};
  return [field, box, factor](Vec3d point, double step) {
    return field(box.to_domain(point), step / box.scale()) * factor;
  };
}

Motion motion_in_box(const Motion& motion, const fluid::LevelBox& box) {
  return {field_in_box(motion.velocity, box), motion.time_dependent};
}

/// Flags the cells under finer blocks, and leaves out their links.
fluid::Voxelization with_covered_cells(const fluid::Voxelization& placement, const Grid& grid,
                                       const std::vector<fluid::Region>& parts) {
  if (parts.empty()) return placement;
  fluid::Voxelization result{placement.solid.empty() ? fluid::SolidCells(grid) : placement.solid};
  for (const fluid::Region& part : parts) {
    for (std::int64_t k = 0; k < part.size(); ++k)
      result.solid.set_if_fluid(grid.index(part.cell(k)), covered_flag);
  }
  std::ranges::copy_if(
      placement.links, std::back_inserter(result.links),
      [&](const fluid::CutLink& link) { return result.solid[grid.index(link.cell)] == 0; });
  return result;
}

}  // namespace

Settings block_settings(const Settings& whole, int index) {
  const std::vector<fluid::LevelBox> boxes = whole.boxes();
  const fluid::LevelBox& box = boxes[index];
  const double scale = box.scale();
  const fluid::Transform to_block = box.from_domain();

  Settings block{{.grid = box.grid,
                  .viscosity = whole.viscosity * scale,
                  .acceleration = whole.acceleration / scale,
                  .scalars = whole.scalars,
                  .buoyancy = whole.buoyancy,
                  .keeps_means = whole.keeps_means,
                  .tracks_change = whole.tracks_change},
                 whole.collision};
  block.nesting = {.whole = &whole, .index = index, .box = box};
  block.smagorinsky_constant = whole.smagorinsky_constant;
  block.qr_constant = whole.qr_constant;
  block.placement =
      with_covered_cells(whole.placement_in(index), box.grid, covered_parts(boxes, index));
  block.ramp_steps = whole.ramp_steps * scale;
  block.hydrostatic = {whole.hydrostatic.acceleration / scale, to_block(whole.hydrostatic.origin)};
  block.reference_speed = whole.reference_speed;

  for (int index_of_face = 0; index_of_face < 6; ++index_of_face) {
    Face& face = block.faces[index_of_face] = whole.faces[index_of_face];
    face.motion = motion_in_box(face.motion, box);
    if (!box.touches(whole.grid, index_of_face)) face = {Face::Type::coarser};
  }
  for (const Body& body : whole.bodies)
    block.bodies.push_back({motion_in_box(body.motion, box), to_block(body.centre)});

  if (block.buoyancy) block.buoyancy->acceleration *= 1 / scale;
  for (Scalar& scalar : block.scalars) {
    scalar.diffusivity *= scale;
    scalar.source = field_in_box(scalar.source, box, 1 / scale);
    scalar.ambient = field_in_box(scalar.ambient, box);
    for (int face = 0; face < 6; ++face) {
      if (block.faces[face].type == Face::Type::coarser) scalar.on_faces[face].reset();
    }
  }
  inherit_initial_fields(block);
  return block;
}

void inherit_initial_fields(Settings& block) {
  const Settings& whole = block.whole();
  const fluid::LevelBox& box = block.nesting.box;
  block.initial_velocity = field_in_box(whole.initial_velocity, box);
  block.initial_pressure = field_in_box(whole.initial_pressure, box);
  for (std::size_t k = 0; k < block.scalars.size(); ++k)
    block.scalars[k].initial = field_in_box(whole.scalars[k].initial, box);
}

}  // namespace roil::lbm
