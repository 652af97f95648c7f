#include "roil/flow/lbm/engine.hpp"

#include <algorithm>
#include <deque>
#include <optional>
#include <string>

#include "roil/flow/lbm/box_readout.hpp"
#include "roil/flow/tracer_set.hpp"

namespace roil::lbm {
namespace {

constexpr const char* boxes_entry = "lbm/boxes";
/// In that entry, each finer box has its level, its parent, its first cell and its cells.
constexpr std::size_t numbers_per_box = 8;

/// Steps the blocks, and the tracers that move through them.
class BlockEngine final : public Engine {
 public:
  BlockEngine(Device& device, const Settings& settings, Storage storage)
      : settings_(settings), stream_(device), hierarchy_(stream_, settings, storage) {
    for (int box = 0; box < std::ssize(blocks()); ++box)
      readouts_.emplace_back(hierarchy_, box, *this);
    std::array<bool, 6> is_open{};
    std::ranges::transform(settings.faces, is_open.begin(), &Face::is_open);
    for (const Tracers& set : settings.tracers)
      tracers_.emplace_back(stream_, settings, root().slab(), set, root().boundary().cell_types(),
                            is_open);
    if (tracers_.empty() || settings.refinements.empty()) return;
    std::vector<flow::RefinedMedium::Box> boxes;
    for (const Block& block : blocks()) {
      const fluid::LevelBox& box = block.settings().nesting.box;
      boxes.push_back(
          {box.scale(), box.first, box.grid, block.boundary().cell_types(), block.velocity()});
    }
    tracer_boxes_ = Buffer(stream_, boxes);
  }

  void start() override { hierarchy_.start(); }

  void advance(std::int64_t steps) override {
    for (const std::int64_t end = step() + steps; step() < end;) {
      const std::int64_t checked = step();
      while (step() < end && step() - checked < Clock::max_unchecked_steps)
        launch_steps(end - step());
      require_stable(checked);
    }
    for (Block& block : blocks()) block.refresh_ghosts();
  }

  std::int64_t step() const override { return hierarchy_.blocks().front().step(); }

  Totals totals() override { return hierarchy_.totals(); }
  std::vector<Change> change() override { return hierarchy_.change(); }
  void add_to_means() override {
    for (Block& block : blocks()) block.add_to_means();
  }
  void clear_means() override {
    for (Block& block : blocks()) block.clear_means();
  }

  using Readout::read;
  using Readout::read_scalar;
  Readout& of_box(int box) override { return readouts_[box]; }
  std::vector<CellValues> read(const fluid::Region& region) override {
    return of_box(0).read(region);
  }
  std::vector<CellValues> read(const std::vector<Vec3<int>>& cells) override {
    return of_box(0).read(cells);
  }
  std::vector<double> read_scalar(int scalar, const fluid::Region& region) override {
    return of_box(0).read_scalar(scalar, region);
  }
  std::vector<double> read_scalar(int scalar, const std::vector<Vec3<int>>& cells) override {
    return of_box(0).read_scalar(scalar, cells);
  }
  std::vector<Tracer> read_tracers(int set) override { return tracers_[set].read(); }

  void save(Archive& archive) override {
    if (!settings_.refinements.empty()) archive.put(boxes_entry, box_numbers());
    for (Block& block : blocks()) block.save(archive);
    for (std::size_t k = 0; k < tracers_.size(); ++k) tracers_[k].save(archive, tracer_entry(k));
  }

  void restore(const Archive& archive) override {
    if (box_numbers() != (archive.contains(boxes_entry)
                              ? archive.get<Archive::Integers>(boxes_entry)
                              : Archive::Integers{}))
      throw InputError("the checkpoint's grid is refined in other places");
    for (Block& block : blocks()) block.restore(archive);
    for (std::size_t k = 0; k < tracers_.size(); ++k) tracers_[k].restore(archive, tracer_entry(k));
  }

 private:
  static std::string tracer_entry(std::size_t set) { return "lbm/tracers/" + std::to_string(set); }

  std::deque<Block>& blocks() { return hierarchy_.blocks(); }
  Block& root() { return blocks().front(); }

  Archive::Integers box_numbers() const {
    Archive::Integers numbers;
    for (const Refinement& each : settings_.refinements) {
      const auto& [level, parent, first, grid] = each.box;
      numbers.insert(numbers.end(), {level, parent, first.x, first.y, first.z, grid.cells.x,
                                     grid.cells.y, grid.cells.z});
    }
    return numbers;
  }

  /// Throws BlowUp for the block that became unstable first, given that none was at the step
  /// `checked`.
  void require_stable(std::int64_t checked) {
    std::optional<BlowUp> first;
    double first_time = 0;
    for (int box = 0; box < std::ssize(blocks()); ++box) {
      const int scale = hierarchy_.boxes()[box].scale();
      const auto found = blocks()[box].first_instability(checked * scale);
      if (!found) continue;
      const double time = static_cast<double>(found->step) / scale;
      if (first && time >= first_time) continue;
      first.emplace(ceil_div(found->step, scale), found->cell, box);
      first_time = time;
    }
    if (first) throw BlowUp(*first);
  }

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
            enqueue_step(step_in_batch, false);
        });
      }
      batch_->launch();
    } else {
      enqueue_step(root().step_in_batch(), remaining == 1);
    }
    for (Block& block : blocks())
      block.count_steps((takes_batch ? batch_steps : 1) * block.settings().nesting.box.scale());
  }

  void enqueue_step(int step_in_batch, bool records_loads) {
    hierarchy_.enqueue_step(0, step_in_batch, records_loads);
    move_tracers();
    if (step_in_batch < batch_steps - 1) return;
    for (Block& block : blocks()) block.enqueue_end_of_batch();
  }

  void move_tracers() {
    // In each part of the step, a tracer passes about a quarter of the finest cell, or less.
    const int parts = std::max(settings_.finest_scale() / 4, 1);
    for (flow::TracerSet& set : tracers_) {
      if (settings_.refinements.empty()) {
        set.step(root().velocity());
        continue;
      }
      for (int part = 0; part < parts; ++part)
        set.step(flow::RefinedMedium{tracer_boxes_.data(), static_cast<int>(tracer_boxes_.size())},
                 1.0 / parts);
    }
  }

  const Settings& settings_;
  Stream stream_;
  Hierarchy hierarchy_;
  std::deque<BoxReadout> readouts_;
  std::deque<flow::TracerSet> tracers_;
  Buffer<flow::RefinedMedium::Box> tracer_boxes_;
  std::optional<Graph> batch_;
};

}  // namespace

std::vector<fluid::LevelBox> Engine::saved_boxes(const Archive& archive, const Grid& grid) {
  if (!archive.contains(boxes_entry)) return {};
  const auto& saved = archive.get<Archive::Integers>(boxes_entry);
  const std::vector<int> numbers(saved.begin(), saved.end());
  std::vector<fluid::LevelBox> boxes = {{.grid = grid}};
  for (std::size_t k = 0; k + numbers_per_box <= numbers.size(); k += numbers_per_box) {
    const int* n = &numbers[k];
    fluid::LevelBox box{n[0], n[1], {n[2], n[3], n[4]}, grid};
    box.grid.cells = {n[5], n[6], n[7]};
    for (int axis = 0; axis < grid.dimensions(); ++axis)
      box.grid.periodic[axis] = grid.periodic[axis] && box.first[axis] == 0;
    boxes.push_back(box);
  }
  return boxes;
}

std::size_t Engine::state_bytes(const Settings& settings, Storage storage) {
  std::size_t bytes = Hierarchy::state_bytes(settings, storage);
  for (const Tracers& set : settings.tracers) bytes += set.positions.size() * sizeof(Tracer);
  return bytes;
}

std::size_t Engine::device_bytes(const Settings& settings, Storage storage, int ranks) {
  return Hierarchy::device_bytes(settings, storage, ranks) +
         flow::TracerSet::device_bytes(settings, ranks);
}

std::unique_ptr<Engine> Engine::create(Device& device, const Settings& settings, Storage storage) {
  const auto is_too_long = [](const fluid::LevelBox& box) {
    return std::max({box.grid.cells.x, box.grid.cells.y, box.grid.cells.z}) > max_cells_per_axis;
  };
  if (std::ranges::any_of(settings.boxes(), is_too_long) || settings.bodies.size() > max_bodies) {
    throw InputError("a grid has at most 65,535 cells along an axis, and 254 bodies");
  }
  if (!settings.refinements.empty() && !settings.tracers.empty() && device.ranks().size() > 1)
    throw InputError("tracers on a refined grid need a single rank");
  device.require_memory(device_bytes(settings, storage, device.ranks().size()));
  return std::make_unique<BlockEngine>(device, settings, storage);
}

}  // namespace roil::lbm
