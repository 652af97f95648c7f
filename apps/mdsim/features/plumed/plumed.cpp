// `plumed`: a stage under a user's PLUMED input.

#include "roil/mdsim/features/plumed/plumed.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "roil/mdsim/features/bias/variables.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/features/plumed/plumed_bias.hpp"
#include "roil/mdsim/setup/outputs.hpp"
#include "roil/mdsim/setup/values.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

double thermostat_temperature(const md::Dynamics& dynamics) {
  return dynamics.thermostat ? dynamics.thermostat->temperature : 0;
}

/// Whether the stage before has the same input, time step and temperature.
bool continues_plumed(const Value& input, const Setup& setup, const md::Dynamics& dynamics) {
  if (setup.stages.empty()) return false;
  const Value* before = setup.stage_keys(setup.stages.size() - 1).find("plumed");
  if (!before || before->text != input.text) return false;
  const auto& earlier = std::get<md::Dynamics>(setup.stages.back().method);
  return earlier.timestep == dynamics.timestep &&
         thermostat_temperature(earlier) == thermostat_temperature(dynamics);
}

void read_plumed(const Value& stage, const Setup& setup, md::Stage& settings) {
  const Value* input = stage.find("plumed");
  if (!input) return;
  if (setup.deck.root.find("exchange"))
    input->fail("follows one trajectory, so it does not go with 'exchange'");
  const auto& dynamics = std::get<md::Dynamics>(settings.method);
  if (continues_plumed(*input, setup, dynamics)) {
    edit_biasing(settings).host_bias = setup.stages.back().biasing->host_bias;
    return;
  }
  require_plain_name(stage["name"], stage["name"].text);
  const Topology& topology = setup.system.topology;
  PlumedSettings plumed{.timestep = dynamics.timestep,
                        .thermal_energy = topology.boltzmann * thermostat_temperature(dynamics),
                        .is_reduced = setup.deck.units.is_reduced(),
                        .periodic = setup.system.periodic};
  for (const Atom& atom : topology.atoms) {
    plumed.masses.push_back(atom.mass);
    plumed.charges.push_back(atom.charge);
  }
  const auto bias =
      std::make_shared<PlumedBias>(*input, "plumed_" + stage["name"].text, std::move(plumed));
  bias->check();
  edit_biasing(settings).host_bias = bias;
}

void add_plumed_column(const Setup& setup, std::vector<LogColumn>& columns) {
  if (!has_new_column_for(setup.deck, "plumed", columns)) return;
  columns.push_back(log_column(
      "plumed", Quantity::energy, setup.deck.units,
      [](const Sample& sample) { return value_or_zero(sample.seen.custom_energy, "plumed"); }));
}

/// PLUMED writes its own files. This only tells it where.
class PlumedOutput : public driver::Output {
 public:
  explicit PlumedOutput(const Setup& setup) : setup_(setup) {}

  void open(const std::filesystem::path& folder, std::int64_t /*kept*/) override {
    set_plumed_folder(setup_, folder);
  }
  std::function<void()> capture(std::int64_t /*step*/, double /*time*/) override {
    return [] {};
  }
  void sync() override {}
  void finish() override {}

 private:
  const Setup& setup_;
};

void add_plumed_output(const Setup& setup, std::vector<OutputRequest>& outputs) {
  if (!any_stage_has(setup.deck, "plumed")) return;
  OutputRequest& request = outputs.emplace_back();
  request.plan.name = "plumed";
  request.make = [&setup](const Running&) { return std::make_unique<PlumedOutput>(setup); };
}

void describe_plumed(const Node& stage, driver::Methods& methods, std::string& sentence) {
  if (!stage["plumed"]) return;
  sentence += fmt::format(
      ", with PLUMED {} and its input {}",
      methods.cite("G. A. Tribello, M. Bonomi, D. Branduardi, C. Camilloni and G. Bussi, Comput. "
                   "Phys. Commun. 185, 604 (2014)"),
      std::filesystem::path(stage["plumed"].text).filename().string());
}

}  // namespace

void set_plumed_folder(const Setup& setup, const std::filesystem::path& output_folder) {
  for (const md::Stage& stage : setup.stages) {
    if (auto* bias =
            stage.biasing ? dynamic_cast<PlumedBias*>(stage.biasing->host_bias.get()) : nullptr)
      bias->work_in(output_folder);
  }
}

Feature plumed_feature() {
  const Key key = file("plumed", "an input for PLUMED, which is loaded at run time")
                      .about("See [PLUMED](enhanced-sampling.md#plumed).");
  return {.keys = {.stage = {for_dynamics(key)}},
          .read_stage = read_plumed,
          .add_columns = add_plumed_column,
          .add_outputs = add_plumed_output,
          .describe_stage = describe_plumed};
}

}  // namespace roil::mdsim
