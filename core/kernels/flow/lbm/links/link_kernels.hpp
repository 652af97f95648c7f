#pragma once

// The kernels of a step that work on links. The first finds each link's incoming population, from
// the field as the last step left it. The second delivers these, in the way that the field needs.

#include <algorithm>
#include <span>

#include "roil/flow/lbm/fields/storage.hpp"
#include "roil/flow/lbm/links/boundary.hpp"

namespace roil::lbm {

/// Applies each link's rule, and sums the mass that the fluid loses.
template <class Field, class Real = typename Field::Real>
struct FindIncoming {
  Field field;
  StepParameters<Real> params;
  BoundaryView boundary;
  Real* incoming;
  /// Unless null, gets f_out + f_in for each link, of the share that is not coupled.
  double* exchanged;
  /// Larger than any sum of losses. Losses that are rounded to its last bit add up exactly, so
  /// their sum is the same in any order and on any number of ranks.
  double ceiling;
  /// In cells of the domain's grid, in which the loss is counted.
  double cell_volume;

  ROIL_HD void operator()(int index, double& mass_loss) const {
    const Link link = boundary.links[index];
    if (link.coupled_eighths == 8) {
      incoming[index] = Real(boundary.from_other_levels[index]);
      if (exchanged) exchanged[index] = 0;
      return;
    }
    const Vec3<int> cell = link.cell.as<int>();
    const bool only_redirects = BoundaryRules::only_redirects(link);
    const Real outgoing = only_redirects ? 0 : field.outgoing(cell, link.c());

    const Vec3<int> partner = params.grid.wrap(cell + neighbor_offset(link.to_partner));
    const Real weight = link.partner_weight;
    Real interpolated = (1 - weight) * outgoing;
    if (weight != 0)
      interpolated += weight * field.outgoing(partner, neighbor_offset(link.partner_direction));

    const Real value = incoming[index] = boundary.rules.incoming(LinkState<Field>{
        field, params, boundary.walls, boundary.mass_return, link, partner, interpolated});
    const double share = 1 - link.coupled_eighths / 8.0;
    if (link.coupled_eighths > 0)
      incoming[index] = Real(share * value + boundary.from_other_levels[index]);
    if (!only_redirects)
      mass_loss += (double{outgoing - value} * (share * cell_volume) + ceiling) - ceiling;
    if (exchanged) exchanged[index] = share * (outgoing + value);
  }
};

/// The controller's step, which one thread of the delivering kernel takes to save a launch.
struct ControllerStep {
  PressureController controller;
  /// Null if the host takes the step.
  PressureController::State* state;

  ROIL_INLINE void operator()() const {
    if (state) *state = controller.next(*state);
  }
};

/// For a field of populations: before the sweep, puts each f_in where the sweep will look for it.
template <class Field, class Real = typename Field::Real>
struct StoreIncoming {
  Field field;
  StepParameters<Real> params;
  const Link* links;
  const Real* incoming;
  ControllerStep step_controller;

  ROIL_HD void operator()(int index) const {
    if (index == 0) step_controller();
    const Link link = links[index];
    const Vec3<int> cell = link.cell.as<int>(), c = link.c();
    const auto dither =
        Dither<>::of(params.global_index(cell), static_cast<std::uint32_t>(~params.step()));
    field.slot(cell + c, -c) =
        encode<typename Field::Stored>(incoming[index], dither.of_value(link.direction));
  }
};

/// For a field of moments on the CPU: the sweep's `CorrectRow`. The links are in the order of their
/// cells.
template <class Real>
struct CorrectIncoming {
  Stencil stencil;
  std::span<const Link> links;
  const Real* incoming;

  void operator()(int y, int z, Real* const* f) const {
    auto link = std::ranges::partition_point(links, [&](const Link& each) {
      return each.cell.z < z || (each.cell.z == z && each.cell.y < y);
    });
    for (; link != links.end() && link->cell.z == z && link->cell.y == y; ++link)
      f[stencil.direction(-link->c())][link->cell.x] = incoming[link - links.begin()];
  }
};

/// For a field of moments on a GPU: after the sweep, streams and collides the boundary cells again,
/// now with their links' f_in. The first `isolated_workers` threads share the isolated cells, and
/// each further thread takes one of the other cells.
template <class Field, class Operator, class Real = typename Field::Real>
struct UpdateBoundaryCells {
  Field field;
  StepParameters<Real> params;
  const BoundaryCell* cells;
  const Real* incoming;
  ControllerStep step_controller;
  int isolated_cells, isolated_workers;
  Operator collision;

  ROIL_HD void operator()(int worker) const {
    if (worker == 0) step_controller();
    int index = worker < isolated_workers ? worker : worker - isolated_workers + isolated_cells;
    do {
      update(cells[index]);
      index += isolated_workers;
    } while (index < isolated_cells);
  }

  ROIL_INLINE void update(const BoundaryCell boundary) const {
    constexpr int size = Field::stencil.size;
    const Vec3<int> cell = boundary.cell.as<int>();
    int next_link = boundary.first_link;
    Real f[size];
    // Both sides of the choice are loaded, since loads behind branches would wait for each other.
    unrolled<size>([&](auto i) ROIL_INLINED {
      constexpr Vec3<int> c = Stencil{size}.velocity(decltype(i)::value);
      const bool linked = boundary.directions >> neighbor_index(c) & 1;
      const Vec3<int> source = params.grid.wrap(cell + c * int{!linked});
      const Real streamed = field.outgoing(source, -c);
      const Real from_rule = incoming[linked ? next_link : boundary.first_link];
      f[size - 1 - i] = linked ? from_rule : streamed;
      next_link += linked;
    });
    auto* target = field.next.row(cell.y, cell.z) + Field::Memory::start_of(cell.x);
    Field::collide(collision, params, Moments<Real>::of(f), cell, CellTypes::boundary,
                   static_cast<std::uint32_t>(params.step()), target);
  }
};

}  // namespace roil::lbm
