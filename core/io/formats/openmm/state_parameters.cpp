#include "roil/io/formats/openmm/state_parameters.hpp"

#include <algorithm>
#include <string_view>

#include <fmt/core.h>

#include "roil/io/formats/openmm/custom_forces.hpp"

namespace roil::openmm {

void require_default_parameters(const std::filesystem::path& system,
                                const std::filesystem::path& state) {
  const XmlFile saved(state, "State");
  const Node values = saved.root().child("Parameters");
  // Those of barostats and thermostats are no part of the energy.
  if (std::all_of(values.attributes_begin(), values.attributes_end(), [](const auto& value) {
        const std::string_view name = value.name();
        return name.starts_with("MonteCarlo") || name.starts_with("Andersen");
      })) {
    return;
  }
  const XmlFile xml(system, "System");
  for (const Node force : xml.root().child("Forces")) {
    if (is_empty_custom_force(force)) continue;
    for (const auto& [name, by_default] : read_globals(xml, force)) {
      if (!values.attribute(name.c_str()) || saved.real(values, name) == by_default) continue;
      saved.fail(values,
                 fmt::format("the global parameter '{}' is {} here, but {} at {}; make the "
                             "System's default the value that you mean, and the State's too",
                             printable(name), saved.real(values, name), by_default,
                             xml.location(force).text()));
    }
  }
}

}  // namespace roil::openmm
