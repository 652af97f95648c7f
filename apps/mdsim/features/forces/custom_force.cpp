#include "roil/mdsim/features/forces/custom_force.hpp"

#include <set>
#include <string>

#include <fmt/core.h>

#include "roil/mdsim/setup/log_layout.hpp"

namespace roil::mdsim {
namespace {

void add_custom_forces(const std::vector<CustomForceKind>& kinds, Setup& setup) {
  for (const CustomForceKind& kind : kinds) {
    const deck::Value* record = setup.deck["forces"].find(kind.key.name);
    if (!record) continue;
    // The constructor may refuse its values, which `check` is to report too.
    kind.make(*record);
    setup.system.forces.custom_forces.emplace_back(
        [make = kind.make, record] { return make(*record); });
  }
}

void add_custom_columns(const Setup& setup, std::vector<LogColumn>& columns) {
  std::set<std::string> taken{"step", "time", "stage"};
  for (const LogColumn& column : columns) taken.insert(column.heading.name);
  for (const std::string& name : setup.custom_energy_terms()) {
    if (taken.contains(name)) {
      setup.deck["forces"].fail(
          fmt::format("a force has the term '{}', and the log has a column of that name", name));
    }
    columns.push_back(
        log_column(name, Quantity::energy, setup.deck.units,
                   [name](const Sample& sample) { return sample.seen.custom_energy.at(name); }));
  }
}

}  // namespace

Feature custom_forces_feature(const std::vector<CustomForceKind>& kinds) {
  Feature feature;
  feature.keys.forces.reserve(kinds.size());
  for (const CustomForceKind& kind : kinds) feature.keys.forces.push_back(kind.key.optional());
  feature.complete = [kinds](Setup& setup, const Archive* /*resumed*/) {
    add_custom_forces(kinds, setup);
  };
  feature.add_columns = add_custom_columns;
  return feature;
}

}  // namespace roil::mdsim
