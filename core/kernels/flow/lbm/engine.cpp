#include "roil/flow/lbm/engine.hpp"

#include <algorithm>
#include <deque>
#include <optional>
#include <string>

#include "roil/flow/lbm/block.hpp"
#include "roil/flow/tracer_set.hpp"

namespace roil::lbm {
namespace {

/// Steps a list of blocks, and the tracers that move through them. There is one block so far, the
/// root: it covers the domain, and is what outputs and checkpoints see.
class BlockEngine final : public Engine {
 public:
  BlockEngine(Device& device, const Settings& settings, Storage storage)
      : settings_(settings), stream_(device) {
    blocks_.emplace_back(stream_, settings, storage);
    std::array<bool, 6> is_open{};
    std::ranges::transform(settings.faces, is_open.begin(), &Face::is_open);
    for (const Tracers& set : settings.tracers)
      tracers_.emplace_back(stream_, settings, root().slab(), set, root().boundary().cell_types(),
                            is_open);
  }

  void start() override {
    for (Block& block : blocks_) block.start();
  }

  void advance(std::int64_t steps) override {
    for (const std::int64_t end = step() + steps; step() < end;) {
      const std::int64_t checked = step();
      while (step() < end && step() - checked < Clock::max_unchecked_steps)
        launch_steps(end - step());
      for (const Block& block : blocks_) {
        if (const auto found = block.first_instability(checked))
          throw BlowUp(found->step, found->cell);
      }
    }
    for (Block& block : blocks_) block.refresh_ghosts();
  }

  std::int64_t step() const override { return blocks_.front().step(); }

  Totals totals() override { return root().totals(); }
  std::vector<Change> change() override { return root().change(); }

  void add_to_means() override {
    for (Block& block : blocks_) block.add_to_means();
  }
  void clear_means() override {
    for (Block& block : blocks_) block.clear_means();
  }

  using Readout::read;
  using Readout::read_scalar;

  std::vector<CellValues> read(const fluid::Region& region) override { return root().read(region); }
  std::vector<CellValues> read(const std::vector<Vec3<int>>& cells) override {
    return root().read(cells);
  }

  std::vector<double> read_scalar(int scalar, const fluid::Region& region) override {
    std::vector<Vec3<int>> cells(region.size());
    for (std::int64_t k = 0; k < region.size(); ++k) cells[k] = region.cell(k);
    return read_scalar(scalar, cells);
  }
  std::vector<double> read_scalar(int scalar, const std::vector<Vec3<int>>& cells) override {
    return root().read_scalar(scalar, cells);
  }

  std::vector<Tracer> read_tracers(int set) override { return tracers_[set].read(); }

  void save(Archive& archive) override {
    root().save(archive);
    for (std::size_t k = 0; k < tracers_.size(); ++k) tracers_[k].save(archive, tracer_entry(k));
  }

  void restore(const Archive& archive) override {
    root().restore(archive);
    for (std::size_t k = 0; k < tracers_.size(); ++k) tracers_[k].restore(archive, tracer_entry(k));
  }

 private:
  static std::string tracer_entry(std::size_t set) { return "lbm/tracers/" + std::to_string(set); }

  Block& root() { return blocks_.front(); }

  /// Launches a whole batch if one fits into the steps that remain, or else a single step.
  void launch_steps(std::int64_t remaining) {
    // Ranks exchange ghost cells within each step, which a graph can't do. With bodies, the last
    // step is taken alone, so that the loads before it can be recorded.
    const bool takes_batch = root().slab().is_global() && root().step_in_batch() == 0 &&
                             remaining >= batch_steps + !settings_.bodies.empty();
    if (takes_batch) {
      if (!batch_) {
        batch_.emplace(stream_, [this] {
          for (int step_in_batch = 0; step_in_batch < batch_steps; ++step_in_batch)
            enqueue_step(step_in_batch);
        });
      }
      batch_->launch();
    } else {
      if (remaining == 1) root().record_loads();
      enqueue_step(root().step_in_batch());
    }
    for (Block& block : blocks_) block.count_steps(takes_batch ? batch_steps : 1);
  }

  void enqueue_step(int step_in_batch) {
    for (Block& block : blocks_) block.enqueue_step(step_in_batch);
    for (flow::TracerSet& set : tracers_) set.step(root().velocity());
    if (step_in_batch < batch_steps - 1) return;
    for (Block& block : blocks_) block.enqueue_end_of_batch();
  }

  const Settings& settings_;
  Stream stream_;
  std::deque<Block> blocks_;
  std::deque<flow::TracerSet> tracers_;
  std::optional<Graph> batch_;
};

}  // namespace

std::size_t Engine::state_bytes(const Settings& settings, Storage storage) {
  std::size_t bytes = Block::state_bytes(settings, storage);
  for (const Tracers& set : settings.tracers) bytes += set.positions.size() * sizeof(Tracer);
  return bytes;
}

std::size_t Engine::device_bytes(const Settings& settings, Storage storage, int ranks) {
  return Block::device_bytes(settings, storage, ranks) +
         flow::TracerSet::device_bytes(settings, ranks);
}

std::unique_ptr<Engine> Engine::create(Device& device, const Settings& settings, Storage storage) {
  const Vec3<int> cells = settings.grid.cells;
  if (std::max({cells.x, cells.y, cells.z}) > max_cells_per_axis ||
      settings.bodies.size() > max_bodies) {
    throw InputError("a grid has at most 65,535 cells along an axis, and 254 bodies");
  }
  device.require_memory(device_bytes(settings, storage, device.ranks().size()));
  return std::make_unique<BlockEngine>(device, settings, storage);
}

}  // namespace roil::lbm
