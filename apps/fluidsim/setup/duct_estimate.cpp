#include "roil/fluidsim/setup/duct_estimate.hpp"

#include <algorithm>
#include <cmath>

#include "roil/fluidsim/setup/flow_rates.hpp"

namespace roil::fluidsim {
namespace {

/// The open area and the wetted perimeter of one layer of cells.
struct CrossSection {
  double area = 0, perimeter = 0;
};

std::vector<CrossSection> cross_sections(const Setup& setup, int axis) {
  std::vector<CrossSection> sections(setup.domain.grid.cells[axis]);
  // Links give each layer's change in area from the layer before. A prefix sum gives the areas.
  for_each_fluid_cell_on(setup, 2 * axis, [&](Vec3<int>) { ++sections[0].area; });
  for (const fluid::CutLink& link : setup.flow.placement.links) {
    const Vec3<int> step = link.step.as<int>();
    const int layer = link.cell[axis];
    if (norm_squared(step) != 1) continue;
    if (step[axis] == 0) ++sections[layer].perimeter;
    if (step[axis] > 0 && layer + 1 < std::ssize(sections)) --sections[layer + 1].area;
    if (step[axis] < 0 && layer > 0) ++sections[layer].area;
  }
  for (std::size_t k = 1; k < sections.size(); ++k) sections[k].area += sections[k - 1].area;
  for (int face = 0; face < 6; ++face) {
    if (face / 2 == axis || setup.flow.faces[face].type != lbm::Face::Type::wall) continue;
    for_each_fluid_cell_on(setup, face, [&](Vec3<int> cell) { ++sections[cell[axis]].perimeter; });
  }
  return sections;
}

}  // namespace

DuctEstimate estimate_duct(const Setup& setup, int face) {
  std::vector<CrossSection> sections = cross_sections(setup, face / 2);
  // If the opposite face is closed, the flow turns aside and doesn't pass every layer. Only the
  // section at the face itself is then known to carry all of it.
  if (!setup.flow.faces[face ^ 1].is_open())
    std::ranges::fill(sections, CrossSection(face % 2 ? sections.back() : sections.front()));
  DuctEstimate duct;
  double inertance = 0;
  for (const auto& [area, perimeter] : sections) {
    if (area <= 0) continue;
    // Poiseuille's 3 nu P^2 / A^3 is exact between plates, and at most twice too high in a pipe or
    // a square duct.
    duct.resistance += 3 * setup.flow.viscosity * perimeter * perimeter / std::pow(area, 3);
    inertance += 1 / area;
    duct.min_area = duct.min_area > 0 ? std::min(duct.min_area, area) : area;
  }
  if (inertance > 0) duct.damping_rate = duct.resistance / inertance;
  return duct;
}

}  // namespace roil::fluidsim
