#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "roil/device/device.hpp"

namespace roil::detail {

/// The time of each kernel, in the order of first launch.
class Profiler {
 public:
  void add(std::string_view name, double seconds) {
    auto row = std::find_if(times_.begin(), times_.end(),
                            [name](const KernelTime& time) { return time.name == name; });
    if (row == times_.end()) row = times_.insert(row, {std::string(name)});
    ++row->calls;
    row->seconds += seconds;
  }

  const std::vector<KernelTime>& times() const { return times_; }

 private:
  std::vector<KernelTime> times_;
};

}  // namespace roil::detail
