#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "roil/driver/simulation.hpp"
#include "roil/mdsim/setup/setup.hpp"

namespace roil::mdsim {

/// What an output takes its records from.
struct Running {
  Device& device;
  std::unique_ptr<md::Engine> engine;
  int stage = 0;
};

/// One of the deck's outputs, checked and ready to be made.
struct OutputRequest {
  driver::OutputPlan plan;
  /// Its argument outlives the result.
  std::function<std::unique_ptr<driver::Output>(const Running&)> make;
};

// Each of these throws InputError. `setup` outlives the result.

OutputRequest request_trajectory(const deck::Value& keys, const Setup& setup);
OutputRequest request_final_coordinates(const deck::Value& format, const Setup& setup);
OutputRequest request_rdf(const deck::Value& keys, const Setup& setup);
OutputRequest request_msd(const deck::Value& keys, const Setup& setup);
OutputRequest request_gyration(const deck::Value& keys, const Setup& setup);

/// The stems of coordinate files in the output folder.
inline constexpr const char *final_stem = "final", *written_atoms_stem = "trajectory";

}  // namespace roil::mdsim
