#pragma once

// What the links do in a step. First each finds its arriving population, from the field as the last
// step left it. Then these are delivered, in the way that the field's form needs.

#include "roil/flow/lbm/fields/sweep.hpp"
#include "roil/flow/lbm/links/link_table.hpp"

namespace roil::lbm {

/// Lets long sound waves out. These would otherwise echo between an inlet and an outlet, and are
/// too long for any layer to damp.
///
/// A plane wave leaves without an echo if the pressure is its velocity times the speed of sound.
/// That velocity is the loss of mass over the outlets' area. An incompressible flow has no such
/// loss.
///
/// In a domain with no outlet it keeps the mass instead, which interpolated walls lose at the order
/// of their error. The links of all bodies and inlets add 6 w times the pressure, which is steered
/// by the loss and by its sum until both are zero.
struct Relief {
  /// Null where something else calls `follow`.
  Surge* surge;
  /// Per mass lost in a step, and the share of the way there that a step goes.
  double pressure_per_loss, rate;
  bool is_closed;
  /// Sound of a lower angular frequency is left out.
  double slowest;

  ROIL_INLINE void follow() const {
    if (!surge) return;
    const Surge now = *surge;
    if (is_closed) {
      // This weight of the sum damps the approach critically.
      const double debt = now.memory + now.loss, urge = std::fma(rate / 4, debt, now.loss);
      *surge = {.pressure = std::fma(rate * pressure_per_loss, urge, now.pressure), .memory = debt};
      return;
    }
    const double fast = std::fma(pressure_per_loss, now.loss, -now.memory);
    const double gap = std::fma(pressure_per_loss, now.loss, -now.memory - now.pressure);
    *surge = {.pressure = std::fma(rate, gap, now.pressure),
              .memory = std::fma(slowest, fast, now.memory)};
  }
};

struct LinksView {
  const Link* links;
  /// At the start of the round and at its end.
  const double* drives[2];
  /// Before the smooth start.
  const double* first_drives;
  double ramp_steps;
  double outlet_pressure[6];
  /// Null for a face that doesn't absorb.
  const Surge* surges[6];
  /// Null unless lost mass is returned. Then bodies return it, and the faces with these bits.
  const Surge* refund;
  unsigned inlets;

  ROIL_INLINE bool refunds(const Link& link) const {
    return link.owner >= Link::first_body || (inlets >> link.owner & 1) != 0;
  }
};

template <class Field, class Real>
ROIL_INLINE Real arriving(const Field& field, const Conditions<Real>& given, const LinksView& view,
                          const Link& link, Real leaving) {
  const Vec3<int> cell = link.cell.as<int>(), step = step_of(link.step);
  const Vec3<int> other = given.grid.wrap(cell + step_of(link.to_other));
  const Real share = link.other_share;
  Real value = (1 - share) * leaving;
  if (share != 0) value += share * field.leaving(other, step_of(link.other_step));
  if (link.is_outlet) {
    const Surge* surge = view.surges[link.owner];
    const double pressure = view.outlet_pressure[link.owner] + (surge ? surge->pressure : 0);
    const Real lacking = Real(3 * pressure) - field.moments(other)[moment::density];
    value += 2 * Lattice{Field::lattice.size}.weight<Real>(step) * lacking;
  }
  if (view.refund && view.refunds(link))
    value += 6 * Lattice{Field::lattice.size}.weight<Real>(step) * Real(view.refund->pressure);
  if (link.drive == Link::still) return value;

  // A population meets the surface halfway through the step.
  const double late = (given.offset + 0.5) / round_steps;
  const double drive = (1 - late) * view.drives[0][link.drive] + late * view.drives[1][link.drive];
  const double time = static_cast<double>(given.step()) + 0.5;
  if (time >= view.ramp_steps) return value + Real(drive);
  // The slope is a raised cosine, which sets off no sound whose period fits twice or more.
  constexpr float turn = 6.2831853F;
  const auto share_done = static_cast<float>(time / view.ramp_steps);
  const double rise = share_done - std::sin(turn * share_done) / turn;
  const double first_drive = view.first_drives[link.drive];
  value += Real(rise * drive + (1 - rise) * first_drive);
  if (link.owner < Link::first_body || first_drive == 0) return value;
  // Fluid runs into a body that is fading in, which is unstable at low viscosity. A wall that lies
  // at the link's far end damps that. One beyond it would be unstable again.
  const Real held = norm_squared(step_of(link.to_other)) == 0 ? share : 0;
  return value +
         Real(1 - rise) * (Real(0.5) - held) / (1 - held) * (field.leaving(cell, -step) - value);
}

/// It sums the mass that the fluid loses, and fills `exchanges` if that isn't null.
template <class Field, class Real>
struct FindArriving {
  Field field;
  Conditions<Real> given;
  LinksView view;
  Real* arrivals;
  double* exchanges;
  /// It exceeds any sum of losses. What is rounded to its last bit adds up exactly, in any order.
  double ceiling;

  ROIL_HD void operator()(int index, double& loss) const {
    const Link link = view.links[index];
    // Across a slip face or the seam, two links only trade their populations.
    const bool trades = link.owner < Link::first_body && link.other_share == 1 && !link.is_outlet;
    const Real leaving = trades ? 0 : field.leaving(link.cell.as<int>(), step_of(link.step));
    const Real value = arrivals[index] = arriving(field, given, view, link, leaving);
    if (!trades) loss += (double{leaving - value} + ceiling) - ceiling;
    if (exchanges) exchanges[index] = leaving + value;
  }
};

/// Before the sweep, puts a population where the sweep will look for it.
template <class Field, class Real>
struct PlaceArriving {
  Field field;
  Conditions<Real> given;
  const Link* links;
  const Real* arrivals;
  Relief relief;

  ROIL_HD void operator()(int index) const {
    if (index == 0) relief.follow();
    const Link link = links[index];
    const Vec3<int> cell = link.cell.as<int>(), step = step_of(link.step);
    const auto dither =
        Dither<>::of(given.short_index(cell), static_cast<std::uint32_t>(~given.step()));
    field.slot(cell + step, -step) =
        encode<typename Field::Stored>(arrivals[index], dither.of_value(link.step));
  }
};

/// After the sweep, does the cells with links again. The first few workers share the lone cells,
/// and each of the others takes one cell.
template <class Field, class Real>
struct RedoEdge {
  Field field;
  Conditions<Real> given;
  const EdgeCell* edges;
  const Real* arrivals;
  Relief relief;
  int lone, lone_workers;

  ROIL_HD void operator()(int worker) const {
    if (worker == 0) relief.follow();
    int index = worker < lone_workers ? worker : worker - lone_workers + lone;
    do {
      redo(edges[index]);
      index += lone_workers;
    } while (index < lone);
  }

  ROIL_INLINE void redo(const EdgeCell edge) const {
    constexpr int size = Field::lattice.size;
    const Vec3<int> cell = edge.cell.as<int>();
    int next = edge.first;
    Real f[size];
    // Both sides of the choice are loaded, as loads behind branches would wait for each other.
    unrolled<size>([&](auto i) ROIL_INLINED {
      constexpr Vec3<int> step = Lattice{size}.step(decltype(i)::value);
      const bool linked = edge.steps >> number_of(step) & 1;
      const Vec3<int> source = given.grid.wrap(cell + step * int{!linked});
      const Real streamed = field.moments(source).template population<size>(-step);
      const Real arrived = arrivals[linked ? next : edge.first];
      f[size - 1 - i] = linked ? arrived : streamed;
      next += linked;
    });
    auto* target = field.next.row(cell.y, cell.z) + Field::Memory::start_of(cell.x);
    Field::collide(given, Moments<Real>::of(f), cell, Kinds::edge,
                   static_cast<std::uint32_t>(given.step()), target);
  }
};

}  // namespace roil::lbm
