#include "roil/mdsim/features/system/start_from.hpp"

#include <utility>

#include "roil/driver/deck/start_from.hpp"
#include "roil/md/stepping/checkpoint.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/values.hpp"

namespace roil::mdsim {
namespace {

void read_start_frame(const deck::Deck& deck, Inputs& inputs) {
  const std::optional<driver::Start> start = driver::read_start(deck, "mdsim");
  if (!start) {
    const std::optional<FileFormat> format = inputs.files.coordinate_format;
    if (!format || !has_half_step_velocities(*format)) inputs.input_timestep = 0;
    return;
  }
  if (start->checkpoint.contains("exchange/replicas")) {
    start->key.fail("holds several replicas; start from one's final coordinates instead");
  }
  Frame frame = start->key.blame([&] { return md::load_frame(start->checkpoint); });
  // The velocities of a minimisation are FIRE's, and have no physical meaning.
  if (start->stage().find("minimize")) frame.velocities.clear();
  inputs.start = setting_of(start->key, std::move(frame));
  inputs.input_timestep = md::load_timestep(start->checkpoint);
}

}  // namespace

bool has_half_step_velocities(FileFormat format) {
  return format == FileFormat::amber || format == FileFormat::gromacs ||
         format == FileFormat::openmm;
}

// The driver declares the key, since other programs have it too.
Feature start_from_feature() { return {.read_inputs = read_start_frame}; }

}  // namespace roil::mdsim
