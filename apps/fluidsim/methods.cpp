#include "roil/fluidsim/methods.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roil/flow/lbm/collisions/collision.hpp"

namespace roil::fluidsim {
namespace {

using deck::Node;
using driver::Methods;

void describe_lattice(const Node& deck, Methods& methods) {
  const Node& solver = deck["solver"];
  const std::span<const lbm::Collision> collisions = lbm::collisions();
  const auto found = std::ranges::find(collisions, solver["collision"].text, &lbm::Collision::name);
  if (found == collisions.end()) return;
  const std::string equilibrium =
      methods.cite("X. He and L.-S. Luo, J. Stat. Phys. 88, 927 (1997)");
  methods.say(
      fmt::format("The solver was the lattice Boltzmann method, with an incompressible equilibrium "
                  "{} and {} {}{}.",
                  equilibrium, found->description, methods.cite(std::string(found->citation)),
                  solver["mach"] ? ", at a Mach number of " + solver["mach"].text : ""));
  if (const Node& constant = solver["subgrid.constant"]) {
    methods.say(fmt::format("Smagorinsky's model {} had a constant of {}.",
                            methods.cite("J. Smagorinsky, Mon. Weather Rev. 91, 99 (1963)"),
                            constant.text));
  }
  if (!deck["bodies"]) return;
  methods.say(fmt::format(
      "Bodies had interpolated bounce-back {}, and their forces came from the exchange of "
      "momentum.",
      methods.cite("M. Bouzidi, M. Firdaouss and P. Lallemand, Phys. Fluids 13, 3452 (2001)")));
}

void describe_spectral(const Node& deck, Methods& methods) {
  methods.say(fmt::format(
      "The solver was pseudo-spectral, with dealiasing by the two-thirds rule {}, exact viscous "
      "decay, and a Runge-Kutta scheme of {} order.",
      methods.cite("S. A. Orszag, J. Atmos. Sci. 28, 1074 (1971)"),
      deck["solver.scheme"].text == "rk3" ? "third" : "fourth"));
  if (const Node& power = deck["forcing.power"]) {
    methods.say(fmt::format("Wavenumbers from {} were forced at a constant power of {} {}.",
                            joined_text(deck["forcing.wavenumbers"], " to "), power.text,
                            methods.cite("S. Ghosal et al., J. Fluid Mech. 286, 229 (1995)")));
  }
  if (const Node& order = deck["solver.hyperviscosity.order"])
    methods.say(fmt::format("There was a hyperviscosity of order {}.", order.text));
}

}  // namespace

void describe_methods(const Node& deck, Methods& methods) {
  methods.say(
      fmt::format("The incompressible Navier-Stokes equations were solved on {} cells, at a "
                  "kinematic viscosity "
                  "of {}.",
                  joined_text(deck["domain.cells"], " × "), deck["fluid.viscosity"].text));
  const bool is_spectral = deck["solver.type"].text == "spectral";
  is_spectral ? describe_spectral(deck, methods) : describe_lattice(deck, methods);
  if (!is_spectral && (deck["temperature"] || deck["scalars"])) {
    methods.say(fmt::format("Scalars were carried by finite volumes with van Leer's limiter {}.",
                            methods.cite("B. van Leer, J. Comput. Phys. 14, 361 (1974)")));
  }
  if (deck["temperature.buoyancy"]) methods.say("Buoyancy followed Boussinesq's approximation.");
  for (const Node& stage : deck["stages"].children)
    methods.say(Methods::opening_for(stage) + (stage["until_steady"] ? ", or until steady." : "."));
}

}  // namespace roil::fluidsim
