#include "roil/mdsim/features/system/start_from.hpp"

#include <fmt/core.h>

#include "roil/driver/deck/start_from.hpp"
#include "roil/md/stepping/host_state.hpp"

namespace roil::mdsim {

std::optional<Frame> read_earlier_frame(const deck::Deck& deck) {
  const std::optional<driver::Start> start = driver::read_start(deck, "mdsim");
  if (!start) return std::nullopt;
  if (start->document.find("exchange")) {
    start->key.fail("holds several replicas; start from one's final coordinates instead");
  }
  Frame frame = start->key.blame([&] { return md::load_frame(start->checkpoint); });
  // A minimiser's velocities are only its own book-keeping.
  if (start->stage().find("minimize")) frame.velocities.clear();
  return frame;
}

void adopt(const deck::Deck& deck, const Frame& earlier, System& system) {
  const deck::Value& key = deck["start_from"];
  if (earlier.positions.size() != system.topology.atoms.size()) {
    key.fail(fmt::format("has {} atoms, and this deck's system has {}", earlier.positions.size(),
                         system.topology.atoms.size()));
  }
  const bool has_box = system.frame.box.has_value();
  if (has_box && !earlier.box) key.fail("has no box, and this deck's system needs one");
  system.frame = earlier;
  if (!has_box) system.frame.box.reset();
}

bool has_lagging_velocities(FileFormat format) {
  return format == FileFormat::amber || format == FileFormat::gromacs ||
         format == FileFormat::openmm;
}

std::optional<double> read_input_timestep(const deck::Deck& deck, const System& system) {
  if (const std::optional<driver::Start> start = driver::read_start(deck, "mdsim"))
    return md::load_timestep(start->checkpoint);
  if (system.coordinate_format && has_lagging_velocities(*system.coordinate_format))
    return std::nullopt;
  return 0;
}

}  // namespace roil::mdsim
