#include "roil/io/formats/common/unit_cell.hpp"

#include <cmath>

#include "roil/model/molecules/elements.hpp"

namespace roil {

Box box_from_cell(const Place& place, Vec3d lengths, Vec3d angles) {
  const Box box = Box::from_lengths_and_angles(lengths, angles * degree);
  if (!(box.a.x > 0 && box.b.y > 0 && box.c.z > 0)) {
    place.fail("these are not the three lengths and the three angles, in degrees, of a box");
  }
  return box.reduced();
}

Vec3d cell_angles(const Box& box) {
  const auto between = [](Vec3d u, Vec3d v) {
    return dot(u, v) == 0 ? 90 : std::atan2(norm(cross(u, v)), dot(u, v)) / degree;
  };
  return {between(box.b, box.c), between(box.a, box.c), between(box.a, box.b)};
}

bool set_box(const Place& place, const std::array<Vec3d, 3>& edges, Periodic periodic,
             Frame& frame) {
  const BoxRotation align(edges[0], edges[1], edges[2]);
  if (!(align.box.volume() > 0)) place.fail("the edges of this box enclose no volume");
  frame.box = align.box.reduced(periodic);
  if (!align.rotates()) return false;
  for (Vec3d& position : frame.positions) position = align(position);
  for (Vec3d& velocity : frame.velocities) velocity = align(velocity);
  return true;
}

Atom atom_of_type(const std::string& name, std::string_view symbol, double stated_mass,
                  const ReadOptions& options) {
  Atom atom{.name = name, .mass = stated_mass};
  if (!options.units.is_reduced()) atom.element = element_from_symbol(symbol);
  if (const auto given = options.masses.find(name); given != options.masses.end()) {
    atom.mass = given->second;
  }
  if (atom.mass == 0) atom.mass = element_mass(atom.element);
  return atom;
}

std::string_view residue_name(const Topology& topology, const Atom& atom) {
  if (topology.residue_names.empty() || topology.residue_names[atom.residue].empty()) return "MOL";
  return topology.residue_names[atom.residue];
}

}  // namespace roil
