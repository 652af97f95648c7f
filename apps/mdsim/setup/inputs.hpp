#pragma once

// What a deck's files and builders give, before any default depends on it.

#include <filesystem>
#include <optional>
#include <vector>

#include "roil/io/deck/node.hpp"
#include "roil/io/formats/system_files.hpp"
#include "roil/model/molecules/prepare/boundaries.hpp"
#include "roil/model/molecules/prepare/description.hpp"

namespace roil::mdsim {

/// How the system's files were read. Outputs write coordinates in the same way.
struct SystemFiles {
  /// Of the topology and of the coordinates. A generated system has neither.
  std::optional<FileFormat> format, coordinate_format;
  ReadOptions options;
  /// The files that the topology includes.
  std::vector<std::filesystem::path> included;
};

struct Inputs {
  /// If the run resumes one that release 0.1 began: the deck as that release stored it.
  std::optional<deck::Node> first_release_deck;
  MolecularSystem system;
  SystemFiles files;
  /// Those that `prepare` will choose.
  SystemBoundaries boundaries;
  /// The frame of `start_from`.
  OptionalSetting<Frame> start;
  /// The velocities lag the positions by half of this time step. It is empty if they lag by half of
  /// a step that their file doesn't state.
  std::optional<double> input_timestep;
};

}  // namespace roil::mdsim
