#include "roil/fluidsim/setup/duct_estimate.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include "roil/fluidsim/features/list.hpp"

namespace roil::fluidsim {
namespace {

/// Calls `visit(cell)` for each fluid cell that touches a face.
template <class Visit>
void each_cell_on(const Setup& setup, int face, Visit visit) {
  const fluid::Grid& grid = setup.domain.grid;
  fluid::Region layer{{}, grid.cells};
  layer.first[face / 2] = face % 2 * (grid.cells[face / 2] - 1);
  layer.count[face / 2] = 1;
  for (std::int64_t k = 0; k < layer.size(); ++k) {
    if (setup.flow.placement.solid[grid.index(layer.cell(k))] == 0) visit(layer.cell(k));
  }
}

/// One layer of cells: its open area, and the length of its walls.
struct Section {
  double area = 0, perimeter = 0;
};

std::vector<Section> sections_across(const Setup& setup, int axis) {
  std::vector<Section> sections(setup.domain.grid.cells[axis]);
  // Each area is at first its gain over the one before.
  each_cell_on(setup, 2 * axis, [&](Vec3<int>) { ++sections[0].area; });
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
    each_cell_on(setup, face, [&](Vec3<int> cell) { ++sections[cell[axis]].perimeter; });
  }
  return sections;
}

/// By body, through the faces of its cells.
std::vector<Flux> surface_fluxes(const Setup& setup, double step) {
  std::vector<Flux> fluxes(setup.bodies.size());
  for (const fluid::CutLink& link : setup.flow.placement.links) {
    const lbm::Field<Vec3d>& velocity = setup.flow.bodies[link.body].motion.velocity;
    if (!velocity || norm_squared(link.step.as<int>()) != 1) continue;
    const Vec3d inwards = link.step.as<double>();
    const Vec3d own = velocity(fluid::Grid::centre(link.cell) + inwards * 0.5, step);
    fluxes[link.body].net -= dot(inwards, own);
    fluxes[link.body].gross += std::abs(dot(inwards, own));
  }
  return fluxes;
}

}  // namespace

Passage passage_from(const Setup& setup, int face) {
  std::vector<Section> sections = sections_across(setup, face / 2);
  // Where the flow turns aside, not all of it passes each layer.
  if (!setup.flow.faces[face ^ 1].is_open())
    std::ranges::fill(sections, Section(face % 2 ? sections.back() : sections.front()));
  Passage passage;
  double inertia = 0;
  for (const auto& [area, perimeter] : sections) {
    if (area <= 0) continue;
    // It is exact between plates, and at most twice too high in a pipe or a square duct.
    passage.resistance += 3 * setup.flow.viscosity * perimeter * perimeter / std::pow(area, 3);
    inertia += 1 / area;
    passage.throat = passage.throat > 0 ? std::min(passage.throat, area) : area;
  }
  if (inertia > 0) passage.damping = passage.resistance / inertia;
  return passage;
}

Flux inlet_flux(const Setup& setup, int face, double step) {
  const lbm::Face& inlet = setup.flow.faces[face];
  Flux flux;
  if (inlet.type != lbm::Face::Type::inlet || !inlet.motion.velocity) return flux;
  const int axis = face / 2;
  const double inwards = face % 2 ? -1 : 1;
  each_cell_on(setup, face, [&](Vec3<int> cell) {
    Vec3d place = fluid::Grid::centre(cell);
    place[axis] -= inwards / 2;
    const double speed = inwards * inlet.motion.velocity(place, step)[axis];
    flux.net += speed;
    flux.gross += std::abs(speed);
  });
  return flux;
}

std::vector<double> flux_times(const Setup& setup, bool changes) {
  constexpr int count = 17;
  std::vector<double> times = {0};
  for (int k = 1; changes && k < count; ++k)
    times.push_back(setup.run_length() * std::fmod(k * std::numbers::phi, 1.0));
  return times;
}

void require_balanced_flux(const Setup& setup) {
  const auto is_outlet = [](const lbm::Face& face) { return face.type == lbm::Face::Type::outlet; };
  if (std::ranges::any_of(setup.flow.faces, is_outlet)) return;
  double excess = 0, gross = 0, strongest = 0;
  const deck::Value* culprit = nullptr;
  for (const double step : flux_times(setup, !setup.drives.empty())) {
    Flux sum;
    const auto add = [&](Flux flux, const deck::Value& key) {
      sum = {sum.net + flux.net, sum.gross + flux.gross};
      if (std::abs(flux.net) > strongest) strongest = std::abs(flux.net), culprit = &key;
    };
    for (int face = 0; face < 6; ++face)
      add(inlet_flux(setup, face, step), setup.deck["boundaries"][face_names[face]]);
    const std::vector<Flux> surfaces = surface_fluxes(setup, step);
    for (std::size_t body = 0; body < surfaces.size(); ++body)
      add(surfaces[body], *setup.bodies[body].keys);
    excess = std::max(excess, std::abs(sum.net));
    gross = std::max(gross, sum.gross);
  }
  // Profiles that balance exactly do so on the cells only roughly. The lattice evens out the rest.
  if (excess <= 0.02 * gross + 1e-9 * setup.top_speed) return;
  culprit->fail(
      "what flows in can't leave, or the reverse, and the fluid is incompressible; make another "
      "face an outlet, as in 'x+: outlet'");
}

}  // namespace roil::fluidsim
