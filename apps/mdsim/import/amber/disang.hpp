#pragma once

#include "roil/mdsim/import/amber/namelists.hpp"

namespace roil::mdsim::importer {

/// Gives a stage the `nmr_restraints` that the line DISANG=FILE asks for, and refuses the
/// redirections to other kinds of NMR data. CHARMM-GUI's folders lack that file: their README makes
/// it of dihe.restraint and a force constant, so the stage gets those two.
void add_nmr_restraints(const MdinFile& mdin, const std::string& mdin_path, Entry& stage,
                        Problems& problems);

}  // namespace roil::mdsim::importer
