#include "roil/fluidsim/features/list.hpp"
#include "roil/fluidsim/setup/key_helpers.hpp"

namespace roil::fluidsim {
namespace {

using namespace deck;

Key gradient_key(std::string_view unit) {
  return list_of(quantity("gradient", unit, "that of a steady background"))
      .about(
          "For the spectral solver. The field is then the periodic deviation from it, as in a "
          "stratified fluid.")
      .optional();
}

Key diffusivity_key() {
  return quantity("diffusivity", Quantity::viscosity, "such as 21 mm^2/s").at_least(0);
}

}  // namespace

Key temperature_key() {
  return record(
      "temperature", "a temperature field",
      {diffusivity_key().positive(),
       quantity("heat_capacity", "J/kg/K", "per mass, such as 1005 J/kg/K for air")
           .about("It turns gradients of temperature into heat fluxes.")
           .positive()
           .by_default("", "1"),
       quantity("initial", Quantity::temperature, "the temperature at the start")
           .or_expression_in("xyz"),
       quantity("source", "K/s", "the gain per time").or_expression_in("xyz").optional(),
       gradient_key("K/m"),
       record("buoyancy", "the force on warm fluid",
              {acceleration_key("gravity", "the acceleration of gravity"),
               quantity("expansion", "/K", "the coefficient of thermal expansion"),
               quantity("reference", Quantity::temperature, "the temperature with no buoyancy")})
           .about("The fluid is accelerated by −`gravity` × `expansion` × (T − `reference`).")
           .optional()});
}

Key scalars_key() {
  return table_of(
      record(
          "scalars", "what the flow carries",
          {diffusivity_key(),
           number_key("initial", "the value at the start").or_expression_in("xyz").by_default("0"),
           gradient_key("/m"),
           quantity("source", Quantity::rate, "the gain per time")
               .or_expression_in("xyz")
               .optional()})
          .about("They have no unit, and don't act on the flow."));
}

Key tracers_key() {
  return table_of(
      record("tracers", "sets of particles",
             {integer("count", "their number")
                  .about("They start at random places in the fluid. All sets together may have 100 "
                         "million.")
                  .positive()
                  .at_most(most_tracers)
                  .or_else("points"),
              corners_key("region", "where they start").optional().only_with("count"),
              list_of(point_key("points", "where they start")).optional(),
              quantity("response_time", Quantity::time, "that of Stokes's drag")
                  .about("With zero, they follow the fluid.")
                  .at_least(0)
                  .by_default("0 s", "0"),
              acceleration_key("gravity", "their acceleration, less buoyancy")
                  .about("It needs a `response_time`.")
                  .optional()})
          .about("One that leaves through an inlet or an outlet starts again where it began."));
}

}  // namespace roil::fluidsim
