#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>

#include "roil/driver/simulation.hpp"
#include "roil/io/output/frames/dataset.hpp"

namespace roil::driver {

/// The key `format` of an output for ParaView. `read_format` throws InputError for a format that
/// this build lacks.
deck::Key format_key();
frames::Format read_format(const deck::Value& format);

/// An output that writes files for ParaView at `stem`, below the output folder. `read(first)`
/// returns the values of one or more cells or particles, from number `first` on. `contents` must
/// outlive the output.
std::unique_ptr<Output> make_dataset_output(std::string stem, const frames::Contents& contents,
                                            std::function<frames::Values(std::int64_t first)> read);

/// Throws InstabilityError. `values[i]` are those of `arrays[i]`.
template <class Real, class Array>
void require_finite(const std::vector<std::vector<Real>>& values, const std::vector<Array>& arrays,
                    std::int64_t step) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::all_of(values[i].begin(), values[i].end(), [](Real x) { return std::isfinite(x); }))
      continue;
    throw InstabilityError("step " + std::to_string(step) + ": " + arrays[i].name +
                           " is not finite; check the keys that set it");
  }
}

}  // namespace roil::driver
