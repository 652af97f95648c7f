#pragma once

// An output besides the log, whose keys have been checked and which waits for an engine to read.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "roil/driver/deck/dataset_output.hpp"
#include "roil/flow/readout.hpp"

namespace roil::fluidsim {

struct OutputRequest {
  driver::OutputPlan plan;
  /// The request, the setup and the engine outlive the output.
  std::function<std::unique_ptr<driver::Output>(flow::Readout&)> make;
};

using OutputRequests = std::vector<OutputRequest>;

/// The plan of an output whose `capture` calls `driver::require_finite`. `keys` may have `every`.
driver::OutputPlan plan_output(const std::string& name, const deck::Value& keys,
                               std::int64_t record_bytes, std::vector<std::string> files);

/// Reads the values of one or more consecutive cells or points, from number `first` on.
using PieceReader = std::function<frames::Values(flow::Readout&, std::int64_t first)>;

/// Files for ParaView, as `every` and `format` in `keys` say. `stem` is their path below the output
/// folder, without an extension.
OutputRequest request_dataset(const std::string& stem, const deck::Value& keys,
                              frames::Contents contents, const PieceReader& read);

inline void append_components(std::vector<float>& values, Vec3d vector) {
  for (int axis = 0; axis < 3; ++axis) values.push_back(static_cast<float>(vector[axis]));
}

}  // namespace roil::fluidsim
