#pragma once

// The namelists of an mdin file, as settings.

#include <list>

#include "roil/io/formats/amber/namelists.hpp"
#include "roil/mdsim/import/common/settings.hpp"

namespace roil::mdsim::importer {

struct Namelist {
  std::string name, place;  ///< The name is in lower case, without its `&`.
  Settings settings;
};

struct MdinFile {
  std::list<Namelist> namelists;
  /// The lines outside namelists, after the first of those: redirections, and groups of atoms.
  std::vector<amber::PlainLine> lines;
};

MdinFile read_mdin(const std::string& path, Problems& problems);

}  // namespace roil::mdsim::importer
