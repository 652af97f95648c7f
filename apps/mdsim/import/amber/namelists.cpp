#include "roil/mdsim/import/amber/namelists.hpp"

#include <fmt/format.h>

#include "roil/io/text/fields.hpp"

namespace roil::mdsim::importer {

MdinFile read_mdin(const std::string& path, Problems& problems) {
  amber::NamelistFile file = amber::read_namelists(path);
  MdinFile mdin{.lines = std::move(file.lines)};
  for (const amber::Namelist& namelist : file.namelists) {
    mdin.namelists.push_back({namelist.name, namelist.place, {namelist.place, problems}});
    for (const auto& [place, name, value] : namelist.assignments) {
      if (name.empty()) {
        problems.add(fmt::format("{}: expected 'name = value', not '{}'", place, printable(value)));
      } else {
        mdin.namelists.back().settings.add(name, value, place);
      }
    }
  }
  return mdin;
}

}  // namespace roil::mdsim::importer
