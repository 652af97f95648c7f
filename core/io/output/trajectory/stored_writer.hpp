#pragma once

// The base of the HDF5 and VTK XML writers.

#include "roil/io/output/trajectory/contents.hpp"
#include "roil/io/output/trajectory/writer.hpp"

namespace roil::trajectory {

/// Converts each frame to the file's units, and keeps it in a `frames::Store`.
template <class Store>
class StoredWriter : public TrajectoryWriter {
 public:
  void append(std::int64_t step, double time, const Frame& frame, const AtomValues& values) final {
    frame_.assign(step, time, frame, values, settings_);
    store(frame_);
  }

  void sync() final { store_.sync(); }
  void finish() final { store_.finish(); }
  std::int64_t frames() const final { return store_.frames(); }

 protected:
  StoredWriter(TrajectorySettings settings, Store store)
      : settings_(std::move(settings)), store_(std::move(store)) {}

  virtual void store(const StoredFrame& frame) = 0;

  const TrajectorySettings settings_;
  Store store_;

 private:
  StoredFrame frame_;
};

}  // namespace roil::trajectory
