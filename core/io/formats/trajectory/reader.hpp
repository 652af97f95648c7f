#pragma once

// Reads the frames of a trajectory, in any of the formats that Roil writes.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>

#include "roil/model/molecules/frame.hpp"
#include "roil/model/units.hpp"

namespace roil {

/// In the model's units. It has no velocities, and its box is as the file has it.
struct TrajectoryFrame {
  Frame frame;
  /// Each is absent if the format doesn't hold it.
  std::optional<std::int64_t> step;
  std::optional<double> time;
};

struct TrajectoryInput {
  std::filesystem::path path;
  /// The number that each frame must have.
  std::size_t atoms;
  /// The deck's. They tell whether numbers are reduced, and what a file that states none has.
  UnitSystem units;
};

using FrameVisitor = std::function<void(TrajectoryFrame)>;

/// Calls `visit` with one frame after another. The format is told from the contents. Throws
/// InputError, with the file and the frame.
void read_trajectory(const TrajectoryInput& input, const FrameVisitor& visit);

}  // namespace roil
