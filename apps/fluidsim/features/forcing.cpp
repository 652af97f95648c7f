// The forcing of a spectral flow: a constant power in a band of wavenumbers, or a given
// acceleration.

#include <fmt/core.h>

#include "roil/fluidsim/features/features.hpp"
#include "roil/fluidsim/setup/expressions.hpp"

namespace roil::fluidsim {
namespace {

deck::Key forcing_key() {
  return deck::record(
      "forcing", "what stirs a spectral flow",
      {deck::quantity("power", "m^2/s^3", "per mass")
           .about("The modes between `wavenumbers` are amplified to gain this. They must have some "
                  "energy at the start.")
           .positive()
           .or_else("acceleration"),
       deck::list_of(
           wavenumber_key("wavenumbers", "the lowest and the highest that get it").at_least(0))
           .of_length(2)
           .only_with("power"),
       deck::list_of(
           deck::quantity("acceleration", "m/s^2", "a force per mass")
               .about("One that uses `t` is evaluated on the host at each stage, which is slow.")
               .or_expression_in("xyzt"))
           .optional()});
}

void read_forcing_acceleration(Setup& setup, const deck::Value& acceleration) {
  // The solver's unit of time is the deck's, so an acceleration converts as a velocity does.
  const lbm::Motion motion = read_motion(setup, acceleration, setup.domain.sample_points());
  setup.spectral->forcing = motion.velocity;
  setup.spectral->forcing_is_time_dependent = motion.time_dependent;
}

void read_forcing_band(Setup& setup, const deck::Value& keys) {
  spectral::Settings& settings = *setup.spectral;
  const double length = setup.domain.spacing;
  const deck::Value& band = keys["wavenumbers"];
  settings.band = {keys["power"].number / (length * length), band.item(0).number * length,
                   band.item(1).number * length};
  if (settings.band.lowest > settings.band.highest) band.fail("give the lowest first");
  if (const double lowest = spectral::Shells(setup.modes()).width;
      settings.band.highest < lowest * (1 - 1e-6)) {
    band.fail(fmt::format("hold no wave; the longest in this box has {:.6g}", lowest / length));
  }
  const deck::Value* initial = setup.deck.root.find("initial");
  if ((!initial || initial->children.empty()) && !setup.deck.root.find("start_from")) {
    keys["power"].fail("amplifies a flow that is there already; give an 'initial.spectrum'");
  }
}

void check_forcing_keys(const deck::Deck& deck) {
  require_spectral(deck, deck.root.find("forcing"));
}

void read_forcing(Setup& setup) {
  const deck::Value* keys = setup.deck.root.find("forcing");
  if (!keys) return;
  if (const deck::Value* acceleration = keys->find("acceleration")) {
    read_forcing_acceleration(setup, *acceleration);
  } else {
    read_forcing_band(setup, *keys);
  }
}

void describe_forcing(const deck::Node& deck, driver::Methods& methods) {
  if (const deck::Node& power = deck["forcing.power"]) {
    methods.say(fmt::format("Wavenumbers from {} were forced at a constant power of {} {}.",
                            joined_text(deck["forcing.wavenumbers"], " to "), power.text,
                            methods.cite("S. Ghosal et al., J. Fluid Mech. 286, 229 (1995)")));
  }
}

}  // namespace

Feature forcing_feature() {
  return {.only_for = SolverType::spectral,
          .keys = {.top = {forcing_key().optional()}},
          .check_keys = check_forcing_keys,
          .complete = read_forcing,
          .describe_methods = describe_forcing};
}

}  // namespace roil::fluidsim
