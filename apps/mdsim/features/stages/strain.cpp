#include "roil/mdsim/features/stages/strain.hpp"

#include <fmt/core.h>

#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/log_layout.hpp"
#include "roil/mdsim/setup/values.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key strain_key() {
  return record("strain", "stretch the box at a steady speed",
                {axis_key("axis", "the direction"),
                 quantity("rate", Quantity::rate, "the engineering strain per time")
                     .about("The edge grows by 1 + rate × time, and the atoms go with it. A "
                            "negative rate compresses.")});
}

void read_stage_strain(const Value& stage, const Setup& setup, md::Stage& settings) {
  if (auto* dynamics = std::get_if<md::Dynamics>(&settings.method)) {
    dynamics->strain = read_strain(stage, *dynamics, setup.system);
  }
}

void add_strain_column(const Setup& setup, std::vector<LogColumn>& columns) {
  if (!any_stage_has(setup.deck, "strain")) return;
  columns.push_back(log_column("strain", Quantity::number, setup.deck.units, &Sample::strain));
}

void describe_strain(const Node& stage, driver::Methods& /*methods*/, std::string& sentence) {
  if (const Node& keys = stage["strain"]) {
    sentence += fmt::format(", strained along {} at {}", keys["axis"].text, keys["rate"].text);
  }
}

}  // namespace

std::optional<md::Strain> read_strain(const Value& stage, const md::Dynamics& dynamics,
                                      const MolecularSystem& system) {
  const Value* keys = stage.find("strain");
  if (!keys) return std::nullopt;
  const Value &axis = (*keys)["axis"], &rate = (*keys)["rate"];
  const md::Strain strain{read_axis(axis), rate.number};
  if (!system.periodic[strain.axis]) axis.fail("this axis is not periodic");
  const double duration = dynamics.steps * dynamics.timestep;
  if (1 + strain.rate * duration <= 0) rate.fail("leaves no box before the stage ends");
  return strain;
}

Feature strain_feature() {
  return {.keys = {.stage = {for_dynamics(strain_key())}},
          .read_stage = read_stage_strain,
          .add_columns = add_strain_column,
          .describe_stage = describe_strain};
}

}  // namespace roil::mdsim
