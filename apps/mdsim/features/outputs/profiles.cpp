// `output.profiles`: density, velocity, temperature and stress along an axis, averaged over a
// stage.

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "roil/md/sampling/requirements.hpp"
#include "roil/md/state/cell.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/features/outputs/analysis.hpp"
#include "roil/mdsim/features/outputs/sampling.hpp"
#include "roil/mdsim/setup/values.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key profiles_key() {
  return table_of(record(
      "profiles", "averages in slabs across an axis, by name",
      {axis_key("axis", "the direction along which the slabs lie side by side"),
       integer("bins", "the number of slabs")
           .positive()
           .at_most(md::max_profile_bins)
           .by_default("50"),
       list_of(
           quantity("range", Quantity::length, "where the slabs begin and end")
               .about("By default they cover a periodic axis, and on any other the atoms' input "
                      "positions."))
           .of_length(2)
           .optional(),
       interval("every", "the time between samples").by_default("10 steps"),
       selection_key("the atoms that count"), sampled_stages_key()}));
}

/// In units of the box's height.
std::array<double, 2> read_profile_range(const Value& keys, const PreparedSystem& system) {
  const int axis = read_axis(keys["axis"]);
  const Box& box = *system.frame.box;
  const double height = md::heights_of(box)[axis];
  if (const Value* range = keys.find("range")) {
    const double low = range->item(0).number / height, high = range->item(1).number / height;
    if (low >= high) range->fail("must rise");
    if (system.periodic[axis] && high - low > 1 + 1e-9) range->fail("is longer than the box");
    return {low, high};
  }
  if (system.periodic[axis]) return {0, 1};
  std::vector<double> places;
  places.reserve(system.frame.positions.size());
  for (const Vec3d r : system.frame.positions) places.push_back(box.fractional(r)[axis]);
  const auto [low, high] = std::ranges::minmax(places);
  // Half of the atoms' mean spacing keeps the outermost layers in as they vibrate.
  const double margin = std::cbrt(box.volume() / static_cast<double>(places.size())) / 2 / height;
  return {low - margin, high + margin};
}

const std::vector<Value>& profiles_of(const Setup& setup) {
  static const std::vector<Value> none;
  const Value* table = setup.deck["output"].find("profiles");
  return table && setup.purpose == Setup::Purpose::dynamics ? table->children : none;
}

void add_profiles_to_stages(Setup& setup, const Archive* /*resumed*/) {
  const PreparedSystem& system = setup.system;
  for (const Value& keys : profiles_of(setup)) {
    require_plain_name(keys, keys.name);
    if (!system.has_physical_box) keys.fail("needs a box, and this system has none");
    md::ProfileSettings profile{.atoms = read_selection(keys["select"], system.topology),
                                .axis = read_axis(keys["axis"]),
                                .bins = static_cast<int>(keys["bins"].integer),
                                .range = read_profile_range(keys, system)};
    for (const int stage : read_sampled_stages(keys, setup)) {
      profile.every = steps_in(keys["every"], setup.stages[stage]);
      setup.stages[stage].profiles.push_back(profile);
    }
  }
}

/// The columns, in the order of `values_of`.
std::vector<std::pair<std::string, Quantity>> profile_quantities(bool has_stress) {
  std::vector<std::pair<std::string, Quantity>> all = {
      {"position", Quantity::length},     {"atoms", Quantity::number},
      {"density", Quantity::density},     {"number_density", Quantity::number_density},
      {"velocity_x", Quantity::velocity}, {"velocity_y", Quantity::velocity},
      {"velocity_z", Quantity::velocity}, {"temperature", Quantity::temperature}};
  if (!has_stress) return all;
  for (const std::string component : {"xx", "yy", "zz", "xy", "xz", "yz"})
    all.emplace_back("stress_" + component, Quantity::pressure);
  return all;
}

std::vector<double> values_of(const md::ProfileBin& bin) {
  std::vector<double> values = {bin.position,       bin.atoms,      bin.mass_density,
                                bin.number_density, bin.velocity.x, bin.velocity.y,
                                bin.velocity.z,     bin.temperature};
  values.insert(values.end(), bin.stress.begin(), bin.stress.end());
  return values;
}

void add_profiles(const Setup& setup, std::vector<OutputRequest>& outputs) {
  std::vector<int> profiles_in_stage(setup.stages.size());
  for (const Value& keys : profiles_of(setup)) {
    // For each stage that has this profile, its index among that stage's.
    std::map<int, int> indices;
    for (const int stage : read_sampled_stages(keys, setup))
      indices[stage] = profiles_in_stage[stage]++;

    SampledTable table{"profile_" + keys.name};
    std::vector<double> scales;
    for (const auto& [name, quantity] :
         profile_quantities(md::has_atom_stresses(setup.system.topology, setup.system.forces))) {
      table.columns.push_back(analysis_column(name, quantity, setup.deck.units));
      scales.push_back(setup.deck.units.scale(quantity));
    }
    table.rows = [indices, scales](const md::Samples& samples, int stage) {
      SampledTable::Rows rows;
      if (!indices.contains(stage)) return rows;
      for (const md::ProfileBin& bin : samples.profiles[indices.at(stage)]) {
        std::vector<double>& row = rows.emplace_back(values_of(bin));
        row.resize(scales.size());
        std::ranges::transform(row, scales, row.begin(), std::multiplies());
      }
      return rows;
    };
    outputs.push_back(request_table(std::move(table), setup));
  }
}

void describe_profiles(const Node& deck, driver::Methods& methods) {
  for (const Node& keys : deck["output.profiles"].children) {
    methods.say(fmt::format(
        "The profile '{}' was averaged in {} slabs along {}, from samples every {}, with the "
        "temperature taken about each slab's mean velocity.",
        keys.name, keys["bins"].text, keys["axis"].text, keys["every"].text));
  }
}

}  // namespace

Feature profiles_feature() {
  return {.keys = {.output = {profiles_key().optional()}},
          .complete = add_profiles_to_stages,
          .add_outputs = add_profiles,
          .describe_run = describe_profiles};
}

}  // namespace roil::mdsim
