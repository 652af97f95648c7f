#include "roil/fluidsim/setup/advice.hpp"

#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace roil::fluidsim {

std::string advise_shorter_timestep(const Setup& setup) {
  if (!setup.has_automatic_timestep()) return fmt::format("lower '{}'", setup.timestep_key->path);
  return fmt::format("give a 'solver.mach' below {:.3g}", setup.mach());
}

std::string advise_automatic_timestep(const Setup& setup) {
  // An automatic step can be too long only if it comes from a checkpoint.
  if (setup.has_automatic_timestep())
    return "the run keeps its step; start it again with --overwrite";
  return fmt::format("leave out '{}' to have a step that suits the flow, or lower it",
                     setup.timestep_key->path);
}

std::string advise_more_damping(const Setup& setup) {
  std::vector<std::string> keys;
  if (!setup.flow.collision.damps_unresolved) keys.emplace_back("collision: cumulant");
  if (setup.flow.smagorinsky_constant == 0) keys.emplace_back("subgrid: smagorinsky");
  if (keys.empty())
    return fmt::format("{}, or raise 'solver.subgrid.constant'", setup.domain.finer_cells_advice());
  return fmt::format("{}, or give the solver '{}'", setup.domain.finer_cells_advice(),
                     fmt::join(keys, "' and '"));
}

}  // namespace roil::fluidsim
