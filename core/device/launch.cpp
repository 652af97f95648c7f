#include "roil/device/launch.hpp"

#include "roil/device/backend.hpp"
#include "roil/device/profiler.hpp"

namespace roil::detail {

TraceRange::TraceRange(const Device& device, const char* name) : backend_(device.backend()) {
  backend_.push_range(name);
}

TraceRange::~TraceRange() { backend_.pop_range(); }

Launch::Launch(Stream& stream, const char* name)
    : stream_(stream), name_(name), range_(stream.device(), name) {
  if (stream.device().profiler()) stream.device().backend().start_timer(stream.native());
}

void Launch::finish() {
  Backend& backend = stream_.device().backend();
  backend.check_launch(name_);
  if (Profiler* profiler = stream_.device().profiler()) {
    profiler->add(name_, backend.stop_timer(stream_.native()));
  }
}

void Launch::finish_early_starter() {
  finish();
  stream_.device().backend().start_last_kernel_early(stream_.native());
}

}  // namespace roil::detail
