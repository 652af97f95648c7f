#pragma once

#include "roil/device/buffer.hpp"
#include "roil/flow/cell_types.hpp"
#include "roil/flow/description.hpp"
#include "roil/flow/readout.hpp"
#include "roil/flow/tracer_media.hpp"
#include "roil/model/archive.hpp"
#include "roil/model/geometry/slab.hpp"

namespace roil::flow {

/// One set of tracer particles on the device, for any solver. They slide along the domain's walls,
/// and stop at a body's cells. Each rank has room for all of them, moves those in its slab, and
/// tells the other ranks of those that leave it.
class TracerSet {
 public:
  using Tracer = Readout::Tracer;

  /// `is_open` is by face.
  TracerSet(Stream& stream, const Description& description, const fluid::Slab& slab,
            const Tracers& tracers, CellTypes cell_types = {}, std::array<bool, 6> is_open = {});

  /// The memory that all sets of a flow take on each rank's device.
  static std::size_t device_bytes(const Description& description, int ranks);

  /// Follows a step of the flow that lasts `time`, in cells whose edges have these lengths.
  /// `velocity` is over the slab's grid.
  void step(const Vec3<float>* velocity, double time = 1, Vec3d edges = {1, 1, 1});
  void step(const RefinedMedium& medium, double time);

  /// Only the first rank gets the complete set.
  std::vector<Tracer> read();
  void save(Archive& archive, const std::string& name);
  void restore(const Archive& archive, const std::string& name);

  /// A tracer that has left this rank's slab.
  struct Migrant {
    std::int64_t index;
    Tracer tracer;
  };

 private:
  template <class Medium>
  void move(const Medium& medium, double time, Vec3d edges);
  void migrate();

  Stream& stream_;
  fluid::Slab slab_;
  const Tracers& tracers_;
  CellTypes cell_types_;
  std::array<bool, 6> is_open_;
  Buffer<Tracer> origins_, state_;
  Buffer<Migrant> migrants_;
  Buffer<int> migrant_count_;
};

}  // namespace roil::flow
