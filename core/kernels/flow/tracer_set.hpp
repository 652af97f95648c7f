#pragma once

#include "roil/device/buffer.hpp"
#include "roil/flow/cell_types.hpp"
#include "roil/flow/description.hpp"
#include "roil/flow/readout.hpp"
#include "roil/model/archive.hpp"
#include "roil/model/geometry/slab.hpp"

namespace roil::flow {

/// Tracers on the device, for any solver. They slide along the faces' walls, and stop at a body's
/// cells. Each rank has a place for all, moves those in its slab, and tells of those that leave it.
class TracerSet {
 public:
  using Tracer = Readout::Tracer;

  /// `is_open` is by face.
  TracerSet(Stream& stream, const Description& description, const fluid::Slab& slab,
            const Tracers& tracers, Kinds kinds = {}, std::array<bool, 6> is_open = {});

  /// What the sets of a flow take on each rank's device.
  static std::size_t device_bytes(const Description& description, int ranks);

  /// Follows a step of the flow that lasts `time`, in cells with these edges. `velocity` is by the
  /// cells of the slab's grid.
  void step(const Vec3<float>* velocity, double time = 1, Vec3d edges = {1, 1, 1});

  /// Only the first rank gets all.
  std::vector<Tracer> read();
  void save(Archive& archive, const std::string& name);
  void restore(const Archive& archive, const std::string& name);

  struct Leaver {
    std::int64_t index;
    Tracer tracer;
  };

 private:
  void hand_over();

  Stream& stream_;
  fluid::Slab slab_;
  const Tracers& tracers_;
  Kinds kinds_;
  std::array<bool, 6> is_open_;
  Buffer<Tracer> origins_, state_;
  Buffer<Leaver> leavers_;
  Buffer<int> leaver_count_;
};

}  // namespace roil::flow
