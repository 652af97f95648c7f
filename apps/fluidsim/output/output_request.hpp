#pragma once

// The outputs beyond the log. A request has checked its keys, and throws InputError if they are
// bad.

#include <functional>
#include <memory>

#include "roil/driver/deck/dataset_output.hpp"
#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {

struct OutputRequest {
  driver::OutputPlan plan;
  /// The request, the setup and the engine outlive the result.
  std::function<std::unique_ptr<driver::Output>(flow::Readout&)> make;
};

/// `stem` is the path below the output folder, with no ending.
OutputRequest request_fields(const std::string& stem, const deck::Value& keys, Setup& setup);
OutputRequest request_samples(const deck::Value& keys, Setup& setup);
OutputRequest request_surfaces(const deck::Value& keys, const Setup& setup);
OutputRequest request_tracers(const deck::Value& keys, const Setup& setup);

/// Gives the values of some items from number `first` on: at least one, and as many as it likes.
using PieceReader = std::function<frames::Values(flow::Readout&, std::int64_t first)>;

/// Files for ParaView at `stem`, by the `every` and `format` among `keys`.
OutputRequest request_dataset(const std::string& stem, const deck::Value& keys,
                              frames::Contents contents, const PieceReader& read);

/// An output whose `capture` goes through `require_finite`.
inline driver::OutputPlan plan_output(const std::string& name, const deck::Value& keys,
                                      std::int64_t record_bytes, std::vector<std::string> files) {
  return {.name = name,
          .every = keys.find("every"),
          .record_bytes = record_bytes,
          .checks_itself = true,
          .files = std::move(files)};
}

/// Adds a vector's components to those before it.
inline void append(std::vector<float>& values, Vec3d vector) {
  for (int axis = 0; axis < 3; ++axis) values.push_back(static_cast<float>(vector[axis]));
}

}  // namespace roil::fluidsim
