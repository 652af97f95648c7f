// Hyperviscosity: a power of the Laplacian that damps only the highest wavenumbers.

#include <cmath>

#include <fmt/core.h>

#include "roil/fluidsim/features/features.hpp"

namespace roil::fluidsim {
namespace {

deck::Key hyperviscosity_key() {
  return deck::record(
             "hyperviscosity", "a decay of the smallest eddies alone",
             {deck::integer("order", "the power of the Laplacian")
                  .at_least(2)
                  .at_most(8)
                  .by_default("2"),
              deck::quantity("rate", Quantity::rate, "of the decay at the highest wavenumber")
                  .positive()})
      .about("Velocity and scalars decay at `rate` × (k / k_max)^(2 `order`), besides diffusing.")
      .optional();
}

void read_hyperviscosity(Setup& setup) {
  const deck::Value* keys = setup.deck["solver"].find("hyperviscosity");
  if (!keys) return;
  spectral::Settings& settings = *setup.spectral;
  settings.hyper_order = static_cast<int>((*keys)["order"].integer);
  settings.hyperviscosity = (*keys)["rate"].number /
                            std::pow(setup.modes().highest_wavenumber(), 2 * settings.hyper_order);
}

void describe_hyperviscosity(const deck::Node& deck, driver::Methods& methods) {
  if (const deck::Node& order = deck["solver.hyperviscosity.order"])
    methods.say(fmt::format("There was a hyperviscosity of order {}.", order.text));
}

}  // namespace

Feature hyperviscosity_feature() {
  return {.only_for = SolverType::spectral,
          .keys = {.spectral_solver = {hyperviscosity_key()}},
          .read = read_hyperviscosity,
          .describe_methods = describe_hyperviscosity};
}

}  // namespace roil::fluidsim
