#include "roil/flow/lbm/engine.hpp"

#include <algorithm>
#include <deque>

#include "roil/device/rounding.hpp"
#include "roil/flow/archive_arrays.hpp"
#include "roil/flow/gather.hpp"
#include "roil/flow/lbm/diagnostics.hpp"
#include "roil/flow/lbm/fields/tiled_rows.hpp"
#include "roil/flow/lbm/loads.hpp"
#include "roil/flow/lbm/scalar_field.hpp"
#include "roil/flow/lbm/setup/initial_state.hpp"
#include "roil/flow/tracer_set.hpp"

namespace roil::lbm {
namespace {

constexpr std::int64_t piece_cells = 1 << 18;
/// The clock is looked at at least this often, so that the low bits of a step tell which it was.
constexpr std::int64_t longest_stretch = 1 << 12;

bool carries(const Settings& settings) {
  return !settings.scalars.empty() || !settings.tracers.empty();
}

template <class Stored>
std::vector<double> load_values(const Archive& archive, std::int64_t all, std::int64_t first,
                                std::size_t count) {
  constexpr std::size_t bytes = sizeof(Stored);
  std::vector<Stored> stored(count);
  archive.get_share("lbm/field", {all * bytes, first * bytes, count * bytes}, stored.data());
  std::vector<double> values(count);
  std::ranges::transform(stored, values.begin(), [](Stored value) { return decode(value); });
  return values;
}

class DeviceEngine final : public Engine {
 public:
  DeviceEngine(Device& device, const Settings& settings, Storage storage)
      : settings_(settings),
        footprint_(settings, storage),
        stream_(device),
        halo_(stream_, settings.grid),
        slab_(halo_.slab()),
        clock_(stream_, 1),
        flow_(Flow::create(stream_, halo_, settings, storage)),
        velocity_(stream_, carries(settings) ? slab_.grid.size() : 0),
        survey_(stream_, slab_, settings, *flow_, footprint_.value_bytes),
        buoyant_loads_(hydrostatic_loads(settings, footprint_.lattice)) {
    for (const Scalar& scalar : settings.scalars)
      scalars_.emplace_back(stream_, halo_, settings, scalar, *flow_);
    std::array<bool, 6> is_open{};
    std::ranges::transform(settings.faces, is_open.begin(), &Face::is_open);
    for (const Tracers& set : settings.tracers)
      tracers_.emplace_back(stream_, settings, slab_, set, flow_->kinds(), is_open);
  }

  void start() override {
    for (ScalarField& scalar : scalars_) scalar.start();
    const InitialState initial(settings_, halo_);
    each_piece([&](Cells cells) {
      const Buffer<Moments<float>> moments(stream_, initial.moments(cells.first, cells.count));
      flow_->set(now(), cells, moments.data());
    });
    set_clock(0);
    flow_->refresh(now());
    survey_.note_loads(now());
    if (settings_.watches_change) change();
  }

  void advance(std::int64_t steps) override {
    for (const std::int64_t end = step_ + steps; step_ < end;) {
      const std::int64_t start = step_;
      while (step_ < end && step_ - start < longest_stretch) {
        // Ranks exchange halos within each step, which a graph can't.
        if (slab_.is_global() && offset() == 0 &&
            end - step_ >= round_steps + !settings_.bodies.empty()) {
          take_round();
        } else {
          if (step_ + 1 == end) survey_.note_loads(now());
          enqueue(offset());
          ++step_;
        }
        flow_->prepare_round(step_ - offset());
      }
      check(start);
    }
    flow_->refresh(now());
  }

  std::int64_t step() const override { return step_; }

  Totals totals() override {
    Totals totals = survey_.totals(now());
    for (std::size_t body = 0; body < buoyant_loads_.size(); ++body) {
      totals.loads[body].force += buoyant_loads_[body].force;
      totals.loads[body].torque += buoyant_loads_[body].torque;
    }
    for (ScalarField& scalar : scalars_) totals.budgets.push_back(scalar.budget(offset()));
    return totals;
  }

  std::vector<Change> change() override {
    std::vector<Change> changes = {survey_.change(now())};
    for (ScalarField& scalar : scalars_) changes.push_back(scalar.change(offset()));
    return changes;
  }

  void add_to_means() override { survey_.add_to_means(now()); }
  void clear_means() override { survey_.clear_means(); }

  using Readout::read;
  using Readout::read_scalar;

  std::vector<CellValues> read(const fluid::Region& region) override {
    return read_cells(region, [&](std::int64_t k) { return region.cell(k); });
  }
  std::vector<CellValues> read(const std::vector<Vec3<int>>& cells) override {
    return read_cells(cells, [&](std::int64_t k) { return cells[k]; });
  }

  std::vector<double> read_scalar(int scalar, const fluid::Region& region) override {
    std::vector<Vec3<int>> cells(region.size());
    for (std::int64_t k = 0; k < region.size(); ++k) cells[k] = region.cell(k);
    return read_scalar(scalar, cells);
  }

  std::vector<double> read_scalar(int scalar, const std::vector<Vec3<int>>& cells) override {
    return flow::read_across(halo_, cells, [&](const std::vector<Vec3<int>>& own) {
      std::vector<double> values;
      for (auto first = own.begin(); first != own.end();) {
        const auto last = first + std::min<std::int64_t>(own.end() - first, piece_cells);
        const std::vector<double> piece = scalars_[scalar].read(offset(), {first, last});
        values.insert(values.end(), piece.begin(), piece.end());
        first = last;
      }
      return values;
    });
  }

  std::vector<Tracer> read_tracers(int set) override { return tracers_[set].read(); }

  void save(Archive& archive) override {
    const std::int64_t cell_bytes = footprint_.values_per_cell * footprint_.value_bytes;
    const Archive::Share share = flow::own_share(slab_, cell_bytes);
    Archive::Integers words(Archive::words_for(share.length));
    each_piece([&](Cells cells) {
      const Buffer<std::byte> piece(stream_, cells.count * cell_bytes);
      flow_->save(now(), cells, piece.data());
      stream_.copy(reinterpret_cast<std::byte*>(words.data()) +
                       (cells.first - slab_.first_cell()) * cell_bytes,
                   piece.data(), piece.size());
    });
    stream_.synchronize();
    archive.put_share("lbm/field", std::move(words), share);
    archive.put("lbm/value_bytes", Archive::Integers{footprint_.value_bytes});
    const Surge surge = flow_->surge();
    archive.put("lbm/surge", Archive::Reals{surge.pressure, surge.memory});
    archive.put("lbm/step", Archive::Integers{step_});
    survey_.save(archive);
    for (std::size_t k = 0; k < scalars_.size(); ++k) {
      flow::pack_cells(stream_, slab_, scalars_[k].before(offset()), archive,
                       name_of("scalars", k));
      flow::pack_cells(stream_, slab_, scalars_[k].earlier(), archive,
                       name_of("earlier_scalars", k));
    }
    for (std::size_t k = 0; k < tracers_.size(); ++k)
      tracers_[k].save(archive, name_of("tracers", k));
  }

  void restore(const Archive& archive) override {
    set_clock(archive.get<Archive::Integers>("lbm/step", 1).front());
    const std::int64_t value_bytes = archive.get<Archive::Integers>("lbm/value_bytes", 1).front();
    const auto load = value_bytes == 2   ? load_values<Half>
                      : value_bytes == 4 ? load_values<float>
                                         : load_values<double>;
    const std::int64_t each = footprint_.values_per_cell, before = slab_.global.index(slab_.origin);
    each_piece([&](Cells cells) {
      const Buffer<double> piece(stream_, load(archive, slab_.global.size() * each,
                                               (before + cells.first) * each, cells.count * each));
      flow_->restore(now(), cells, piece.data());
    });
    Archive::Reals surge = archive.get<Archive::Reals>("lbm/surge");
    surge.resize(2);
    flow_->set_surge({.pressure = surge[0], .memory = surge[1]});
    survey_.restore(archive);
    for (std::size_t k = 0; k < scalars_.size(); ++k) {
      flow::unpack_cells(stream_, slab_, scalars_[k].before(offset()), archive,
                         name_of("scalars", k));
      halo_.refresh(scalars_[k].before(offset()));
      if (const std::string name = name_of("earlier_scalars", k); archive.contains(name))
        flow::unpack_cells(stream_, slab_, scalars_[k].earlier(), archive, name);
    }
    for (std::size_t k = 0; k < tracers_.size(); ++k)
      tracers_[k].restore(archive, name_of("tracers", k));
    flow_->refresh(now());
  }

 private:
  static std::string name_of(const std::string& group, std::size_t number) {
    return "lbm/" + group + "/" + std::to_string(number);
  }

  template <class Places, class CellAt>
  std::vector<CellValues> read_cells(const Places& places, CellAt cell_at) {
    std::vector<CellValues> values =
        flow::read_across(halo_, places, [&](const auto& own) { return survey_.read(now(), own); });
    if (settings_.hydrostatic.acceleration == Vec3d{}) return values;
    for (std::int64_t k = 0; k < std::ssize(values); ++k) {
      if (settings_.placement.solid[settings_.grid.index(cell_at(k))] > 0) continue;
      const double pressure = settings_.hydrostatic.at(Grid::centre(cell_at(k)));
      values[k].pressure += pressure;
      values[k].mean_pressure += pressure;
    }
    return values;
  }

  int offset() const { return static_cast<int>(step_ % round_steps); }
  Instant now() { return at(offset()); }
  Instant at(int offset) {
    return {clock_.data(), offset,
            scalars_.empty() ? nullptr : scalars_.front().before(offset).data(),
            carries(settings_) ? velocity_.data() : nullptr};
  }

  void set_clock(std::int64_t step) {
    step_ = step;
    clock_.upload(stream_, std::vector{Clock{step_ - offset(), 0}});
    flow_->prepare_round(step_ - offset());
  }

  void enqueue(int offset) {
    flow_->step(at(offset));
    halo_.refresh(velocity_);
    for (ScalarField& scalar : scalars_) scalar.step(offset, velocity_.data());
    for (flow::TracerSet& set : tracers_) set.step(velocity_.data());
    if (offset == round_steps - 1) end_round(stream_, clock_.data());
  }

  void take_round() {
    if (!round_) {
      round_.emplace(stream_, [this] {
        for (int offset = 0; offset < round_steps; ++offset) enqueue(offset);
      });
    }
    round_->launch();
    step_ += round_steps;
  }

  /// Throws if a step since `start` went wrong.
  void check(std::int64_t start) {
    const unsigned long long trouble = clock_.download(stream_).front().trouble;
    const auto low_bits = [](unsigned long long value, int bits) {
      return static_cast<std::int64_t>(value & ((1ULL << bits) - 1));
    };
    // The steps since the start, and the cell.
    using Place = std::array<std::int64_t, 2>;
    const Place own{trouble == 0
                        ? longest_stretch + round_steps
                        : low_bits((~trouble >> Clock::cell_bits) - start, Clock::step_bits),
                    low_bits(~trouble, Clock::cell_bits) + slab_.global.index(slab_.origin)};
    const auto [since, cell] = std::ranges::min(halo_.ranks().all_gather_one(own));
    if (since < longest_stretch + round_steps)
      throw BlowUp(start + since + 1, slab_.global.cell(cell));
  }

  /// Of the slab's own cells.
  template <class Work>
  void each_piece(Work work) const {
    const std::int64_t end = slab_.first_cell() + slab_.owned_cells();
    for (std::int64_t first = slab_.first_cell(); first < end; first += piece_cells)
      work(Cells{first, std::min(end - first, piece_cells)});
  }

  const Settings& settings_;
  Footprint footprint_;
  Stream stream_;
  flow::Halo halo_;
  const fluid::Slab& slab_;
  Buffer<Clock> clock_;
  std::unique_ptr<Flow> flow_;
  Buffer<Vec3<float>> velocity_;
  Survey survey_;
  std::vector<Totals::Load> buoyant_loads_;
  std::deque<ScalarField> scalars_;
  std::deque<flow::TracerSet> tracers_;
  std::optional<Graph> round_;
  std::int64_t step_ = 0;
};

}  // namespace

std::size_t Engine::state_bytes(const Settings& settings, Storage storage) {
  const Footprint footprint(settings, storage);
  std::size_t bytes = settings.grid.size() *
                      (footprint.values_per_cell * footprint.value_bytes +
                       sizeof(double) * settings.scalars.size() * (1 + settings.watches_change) +
                       Survey::bytes_per_cell(settings, footprint.value_bytes));
  for (const Tracers& set : settings.tracers) bytes += set.positions.size() * sizeof(Tracer);
  return bytes;
}

std::size_t Engine::device_bytes(const Settings& settings, Storage storage, int ranks) {
  const Footprint footprint(settings, storage);
  const fluid::Slab slab(settings.grid, ranks / 2, ranks);
  const Grid& grid = slab.grid;
  std::size_t links =
      settings.placement.links.size() * footprint.lattice.size / (grid.flat ? 9 : 27) / ranks;
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    if (!grid.periodic[axis])
      links += 2 * (grid.size() / grid.cells[axis]) * (footprint.lattice.size / 3);
  }
  std::size_t per_cell = (links > 0) + carries(settings) * sizeof(Vec3<float>);
  for (const Scalar& scalar : settings.scalars)
    per_cell += ScalarField::bytes_per_cell(settings, scalar);
  const std::size_t stored_cells =
      grid.size() / grid.cells.x * round_up(grid.cells.x, row_tile(footprint.value_bytes));
  const std::size_t parcel_cells = (ranks > 1) * 4 * fluid::Slab::ghost_layers * slab.layer_cells();
  return (stored_cells * footprint.buffers + parcel_cells) * footprint.values_per_cell *
             footprint.value_bytes +
         grid.size() * per_cell + links * (sizeof(Link) + 2 * sizeof(double)) +
         Survey::bytes(settings, grid, footprint.value_bytes) +
         flow::TracerSet::device_bytes(settings, ranks);
}

std::unique_ptr<Engine> Engine::create(Device& device, const Settings& settings, Storage storage) {
  const Vec3<int> cells = settings.grid.cells;
  if (std::max({cells.x, cells.y, cells.z}) > most_cells_along_axis ||
      settings.bodies.size() > most_bodies) {
    throw InputError("a grid has at most 65,535 cells along an axis, and 254 bodies");
  }
  device.require_memory(device_bytes(settings, storage, device.ranks().size()));
  return std::make_unique<DeviceEngine>(device, settings, storage);
}

}  // namespace roil::lbm
