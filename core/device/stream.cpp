#include "roil/device/stream.hpp"

#include <utility>

#include "roil/device/backend.hpp"

namespace roil {

Stream::Stream(Device& device, Priority priority)
    : device_(&device), handle_(device.backend().create_stream(priority)) {
  if (!on_gpu()) return;
  detail::Backend* backend = &device.backend();
  workspace_ = {backend->allocate(workspace_bytes, native()),
                [backend, stream = native()](void* memory) { backend->release(memory, stream); }};
  if (!workspace_) throw DeviceError("the GPU has no free memory, not even for a stream");
  fill(workspace(), 0, workspace_bytes);
}

void Stream::copy(void* to, const void* from, std::size_t bytes) {
  if (bytes > 0) device_->backend().copy(to, from, bytes, native());
}

void Stream::fill(void* to, unsigned char byte, std::size_t bytes) {
  if (bytes > 0) device_->backend().fill(to, byte, bytes, native());
}

void Stream::wait(const Event& event) { device_->backend().wait(event.handle_.get(), native()); }
void Stream::synchronize() { device_->backend().synchronize_stream(native()); }

Event::Event(Device& device) : device_(&device), handle_(device.backend().create_event()) {}
void Event::record(Stream& stream) { device_->backend().record(handle_.get(), stream.native()); }
void Event::synchronize() const { device_->backend().synchronize_event(handle_.get()); }

Graph::Graph(Stream& stream, std::function<void()> work)
    : stream_(&stream), work_(std::move(work)) {
  stream.device().count_graph();
}

void Graph::launch() {
  Device& device = stream_->device();
  if (!stream_->on_gpu() || device.profiler()) return work_();
  if (!handle_) handle_ = device.backend().capture(stream_->native(), work_);
  device.backend().launch(handle_.get(), stream_->native());
}

}  // namespace roil
