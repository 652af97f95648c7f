#include "roil/flow/lbm/block.hpp"

#include "roil/flow/gather.hpp"

namespace roil::lbm {
namespace {

bool carries_anything(const Settings& settings) {
  return !settings.scalars.empty() || !settings.whole().tracers.empty();
}

std::size_t ghost_message_bytes(const FieldLayout& layout, const fluid::Slab& slab) {
  return slab.is_global()
             ? 0
             : 4 * layout.cell_bytes() * fluid::Slab::ghost_layers * slab.layer_cells();
}

bool has_padded_rows(const FieldLayout& layout, const Stream& stream, const Grid& grid) {
  return grid.cells.x % layout.pack(stream.on_gpu(), grid.cells.x) != 0;
}

}  // namespace

Block::Block(Stream& stream, const Settings& settings, Storage storage, Block* root)
    : stream_(stream),
      settings_(settings),
      layout_(settings, storage),
      halo_(stream, settings.grid),
      clock_(stream),
      boundary_(stream, settings, layout_.stencil,
                build_link_table(settings, slab(), layout_.stencil,
                                 has_padded_rows(layout_, stream, settings.grid)),
                root ? &root->boundary_ : nullptr),
      field_(FlowField::create(stream, settings, storage, slab(), boundary_)),
      ghost_messages_(stream, ghost_message_bytes(layout_, slab())),
      velocity_(carries_anything(settings) ? Buffer<Vec3<float>>(stream, slab().grid.size())
                                           : Buffer<Vec3<float>>()),
      diagnostics_(stream, slab(), settings, *field_, boundary_.cell_types(), layout_.value_bytes),
      loads_(stream, slab(), settings, *field_, boundary_) {
  for (const Scalar& scalar : settings.scalars)
    scalars_.emplace_back(stream, halo_, settings, scalar, boundary_);
}

std::size_t Block::device_bytes(const Settings& settings, std::size_t cut_links, Storage storage,
                                int ranks) {
  const FieldLayout layout(settings, storage);
  const fluid::Slab slab(settings.grid, ranks / 2, ranks);
  const Grid& grid = slab.grid;
  std::size_t links = cut_links * layout.stencil.size / (grid.flat ? 9 : 27) / ranks;
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    if (!grid.periodic[axis])
      links += 2 * (grid.size() / grid.cells[axis]) * (layout.stencil.size / 3);
  }
  // A cell's type takes one byte, wherever there are links.
  std::size_t per_cell = (links > 0) + carries_anything(settings) * sizeof(Vec3<float>);
  for (const Scalar& scalar : settings.scalars)
    per_cell += ScalarField::bytes_per_cell(settings, scalar);
  return layout.stored_values(grid) * layout.value_bytes + ghost_message_bytes(layout, slab) +
         grid.size() * per_cell + links * (sizeof(Link) + 2 * sizeof(double)) +
         Diagnostics::device_bytes(settings, grid, layout.value_bytes);
}

void Block::start(const InitialState& initial) {
  for (ScalarField& scalar : scalars_) {
    scalar.start();
    // Amid a run, the next step may read the scalar's other buffer.
    Buffer<double>&first = scalar.before_step(0), &next = scalar.before_step(step_in_batch());
    if (&next != &first) stream_.copy(next.data(), first.data(), first.size() * sizeof(double));
  }
  const std::size_t longest = std::min(slab().owned_cells(), piece_cells);
  const PinnedBuffer<Moments<float>> on_host(stream_.device(), longest);
  Buffer<Moments<float>> on_device(stream_, longest);
  each_piece([&](CellSelection cells) {
    const std::span moments(on_host.data(), cells.count);
    initial.find_moments(cells.first, moments);
    on_device.upload(stream_, moments);
    field_->set(now(), cells, on_device.data());
    stream_.synchronize();
  });
  set_step(step_);
  refresh_ghosts();
  record_loads(step_in_batch());
  if (settings_.tracks_change) change();
}

StepState Block::state_at(int step_in_batch) {
  return {clock_.on_device(), step_in_batch,
          scalars_.empty() ? nullptr : scalars_.front().before_step(step_in_batch).data(),
          velocity_.data()};
}

void Block::set_step(std::int64_t step) {
  step_ = step;
  clock_.reset(step_ - step_in_batch());
  boundary_.prepare_batch(step_ - step_in_batch());
}

void Block::count_steps(int steps) {
  step_ += steps;
  boundary_.prepare_batch(step_ - step_in_batch());
}

template <class Work>
void Block::exchange_ghosts(int step_in_batch, int layers, Work meanwhile) {
  const fluid::Slab& slab = halo_.slab();
  const std::int64_t count = layers * slab.layer_cells(), bytes = count * layout_.cell_bytes();
  const auto message = [&](int index) { return ghost_messages_.data() + index * bytes; };
  const auto from_layer = [&](int layer) {
    return CellSelection{layer * slab.layer_cells(), count};
  };
  const int sent[2] = {slab.first, slab.end - layers},
            received[2] = {slab.first - layers, slab.end};

  for (const int side : {0, 1}) {
    if (slab.neighbours[side] != fluid::Slab::no_rank)
      field_->pack_ghosts(step_in_batch, from_layer(sent[side]), message(side));
  }
  halo_.mark();
  meanwhile();
  halo_.exchange({message(0), message(1)}, {message(2), message(3)}, bytes);
  for (const int side : {0, 1}) {
    if (slab.neighbours[side] != fluid::Slab::no_rank)
      field_->unpack_ghosts(step_in_batch, from_layer(received[side]), message(2 + side));
  }
}

void Block::enqueue_flow_step(int step_in_batch) {
  const StepState state = state_at(step_in_batch);
  const std::span<const LayerRange> layers = boundary_.layer_ranges();
  field_->apply_boundary_rules(state);
  field_->stream_collide(state, layers[0]);
  if (!slab().is_global()) {
    // The two outer layers are updated first, and travel while the inner ones are.
    field_->stream_collide(state, layers[1]);
    exchange_ghosts(step_in_batch + 1, 1, [&] { field_->stream_collide(state, layers[2]); });
    boundary_.step_controller_across_ranks();
  }
  halo_.refresh(velocity_);
}

void Block::enqueue_scalar_step(int step_in_batch) {
  for (ScalarField& scalar : scalars_) scalar.step(step_in_batch, velocity_.data());
}

void Block::refresh_ghosts() {
  if (!slab().is_global()) exchange_ghosts(step_in_batch(), fluid::Slab::ghost_layers, [] {});
}

Totals Block::totals() {
  Totals totals = diagnostics_.totals(now());
  totals.loads = loads_.measure(now());
  for (ScalarField& scalar : scalars_) totals.budgets.push_back(scalar.budget(step_in_batch()));
  return totals;
}

std::vector<flow::Change> Block::change() {
  std::vector<flow::Change> changes = {diagnostics_.change(now())};
  for (ScalarField& scalar : scalars_) changes.push_back(scalar.change(step_in_batch()));
  return changes;
}

template <class Cells, class CellAt>
std::vector<flow::CellValues> Block::read_cells(const Cells& cells, CellAt cell_at) {
  std::vector<flow::CellValues> values = flow::gather(
      halo_, cells, [&](const auto& local) { return diagnostics_.read(now(), local); });
  if (settings_.hydrostatic.acceleration == Vec3d{}) return values;
  for (std::int64_t k = 0; k < std::ssize(values); ++k) {
    if (settings_.placement.solid[settings_.grid.index(cell_at(k))] > 0) continue;
    const double pressure = settings_.hydrostatic.at(Grid::centre(cell_at(k)));
    values[k].pressure += pressure;
    values[k].mean_pressure += pressure;
  }
  return values;
}

std::vector<flow::CellValues> Block::read(const fluid::Region& region) {
  return read_cells(region, [&](std::int64_t k) { return region.cell(k); });
}

std::vector<flow::CellValues> Block::read(const std::vector<Vec3<int>>& cells) {
  return read_cells(cells, [&](std::int64_t k) { return cells[k]; });
}

std::vector<double> Block::read_scalar(int scalar, const std::vector<Vec3<int>>& cells) {
  return flow::gather(halo_, cells, [&](const std::vector<Vec3<int>>& local) {
    std::vector<double> values;
    for (auto first = local.begin(); first != local.end();) {
      const auto last = first + std::min<std::int64_t>(local.end() - first, piece_cells);
      const std::vector<double> piece = scalars_[scalar].read(step_in_batch(), {first, last});
      values.insert(values.end(), piece.begin(), piece.end());
      first = last;
    }
    return values;
  });
}

}  // namespace roil::lbm
