#pragma once

#include <memory>
#include <span>

#include "roil/device/buffer.hpp"
#include "roil/flow/halo.hpp"
#include "roil/flow/lbm/links/link_table.hpp"

namespace roil::lbm {

struct CellState {
  Vec3d velocity;
  double pressure;
};

/// Where a run is, and what the flow exchanges with whatever it carries. All is on the device.
struct Instant {
  Clock* clock;
  int offset;
  const double* temperature;
  Vec3<float>* velocity;
};

/// Consecutive cells by `Grid::index`, which wrap around the grid's ends, or else those of a list.
struct Cells {
  std::int64_t first, count;
  const std::int64_t* list = nullptr;
};

/// What a choice of collision, grid and storage takes.
struct Footprint {
  Lattice lattice;
  int values_per_cell, value_bytes, buffers;

  Footprint(const Settings& settings, Storage storage);
};

/// The field and its links in one slab, in one form of storage. Pointers are to device memory.
class Flow {
 public:
  static std::unique_ptr<Flow> create(Stream& stream, flow::Halo& halo, const Settings& settings,
                                      Storage storage);
  virtual ~Flow() = default;

  /// Has the moving surfaces follow their motions through the round that begins at `step`.
  virtual void prepare_round(std::int64_t step) = 0;
  /// Of the ghosts, it needs and renews the nearest layer.
  virtual void step(Instant now) = 0;
  /// Renews all ghosts, which reading needs.
  virtual void refresh(Instant now) = 0;

  virtual void read(Instant now, Cells cells, CellState* states) = 0;
  /// The moments are those after a collision, but for the half of the force that it adds.
  virtual void set(Instant now, Cells cells, const Moments<float>* moments) = 0;
  /// For each link, the sum of the population that leaves and the one that is about to come back.
  virtual void exchange(Instant now, double* sums) = 0;

  /// Each cell's values as they are stored, in an order that is the same on any device.
  virtual void save(Instant now, Cells cells, std::byte* values) = 0;
  virtual void restore(Instant now, Cells cells, const double* values) = 0;

  virtual Surge surge() const = 0;
  virtual void set_surge(Surge surge) = 0;

  virtual Kinds kinds() const = 0;
  virtual std::span<const Link> links() const = 0;
};

/// Moves the clock on to the next round.
void end_round(Stream& stream, Clock* clock);

template <class Stored>
std::unique_ptr<Flow> make_flow(Stream& stream, flow::Halo& halo, const Settings& settings);

}  // namespace roil::lbm
