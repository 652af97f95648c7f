// `exchange`: the keys of temperature replica exchange, and its sentence in the report.

#include <fmt/core.h>

#include "roil/mdsim/features/features.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key exchange_key() {
  return record("exchange", "replica exchange between temperatures",
                {list_of(
                     quantity("temperatures", Quantity::temperature, "one for each replica, rising")
                         .positive()),
                 interval("every", "the time between attempts").by_default("500 steps")})
      .about(
          "Write the stages for the first temperature: wherever they have that one, each replica "
          "takes its own.")
      .optional();
}

void describe_exchange(const Node& deck, driver::Methods& methods) {
  const Node& keys = deck["exchange"];
  if (!keys) return;
  methods.say(
      fmt::format("The temperatures {} were joined by replica exchange {}, tried every {}.",
                  joined_text(keys["temperatures"], ", "),
                  methods.cite("Y. Sugita and Y. Okamoto, Chem. Phys. Lett. 314, 141 (1999)"),
                  keys["every"].text));
}

}  // namespace

Feature exchange_feature() {
  return {.keys = {.top = {exchange_key()}}, .describe_run = describe_exchange};
}

}  // namespace roil::mdsim
