// A block's entries in a checkpoint.

#include <algorithm>
#include <string>

#include "roil/flow/archive_arrays.hpp"
#include "roil/flow/large_vector.hpp"
#include "roil/flow/lbm/block.hpp"

namespace roil::lbm {
namespace {

std::string scalar_entry(std::size_t scalar) { return "scalars/" + std::to_string(scalar); }
std::string earlier_scalar_entry(std::size_t scalar) {
  return "earlier_scalars/" + std::to_string(scalar);
}

/// `count` of the saved field's `total` values, from `first` on.
template <class Stored>
std::vector<double> load_field_values(const Archive& archive, const std::string& prefix,
                                      std::int64_t total, std::int64_t first, std::size_t count) {
  constexpr std::size_t bytes = sizeof(Stored);
  std::vector<Stored> stored(count);
  archive.get_share(prefix + "field", {total * bytes, first * bytes, count * bytes}, stored.data());
  std::vector<double> values(count);
  std::ranges::transform(stored, values.begin(), [](Stored value) { return decode(value); });
  return values;
}

/// The values that a field of moments stores, for cells of `Size` populations each.
template <int Size>
std::vector<double> moments_of_populations(const std::vector<double>& populations) {
  std::vector<double> values;
  for (auto cell = populations.begin(); cell != populations.end(); cell += Size) {
    double f[Size];
    std::copy_n(cell, Size, f);
    const Moments<double> m = Moments<double>::of(f);
    for (int k = 0; k < moment::count; ++k) {
      if (moment::exists(k, Stencil{Size}.dimensions())) values.push_back(m[k]);
    }
  }
  return values;
}

}  // namespace

std::size_t Block::state_bytes(const Settings& settings, Storage storage) {
  const FieldLayout layout(settings, storage);
  return settings.grid.size() *
         (layout.cell_bytes() +
          sizeof(double) * settings.scalars.size() * (1 + settings.tracks_change) +
          Diagnostics::state_bytes_per_cell(settings, layout.value_bytes));
}

std::string Block::entry_prefix() const {
  const int index = settings_.nesting.index;
  return index == 0 ? "lbm/" : "lbm/blocks/" + std::to_string(index) + "/";
}

void Block::save(Archive& archive) {
  const std::string prefix = entry_prefix();
  const std::int64_t cell_bytes = layout_.cell_bytes();
  const Archive::Share share = flow::slab_share(slab(), cell_bytes);
  Archive::Integers words = with_mapped_capacity<std::int64_t>(Archive::words_for(share.length));
  // All pieces but the last are whole words, and that one is padded with zeros.
  const std::size_t longest =
      Archive::words_for(std::min(slab().owned_cells(), piece_cells) * cell_bytes);
  Buffer<std::int64_t> on_device(stream_, longest);
  const PinnedBuffer<std::int64_t> on_host(stream_.device(), longest);
  each_piece([&](CellSelection cells) {
    const std::size_t count = Archive::words_for(cells.count * cell_bytes);
    stream_.fill(on_device.data() + count - 1, 0, Archive::word);
    field_->save(now(), cells, reinterpret_cast<std::byte*>(on_device.data()));
    stream_.copy(on_host.data(), on_device.data(), count * Archive::word);
    stream_.synchronize();
    words.insert(words.end(), on_host.data(), on_host.data() + count);
  });
  archive.put_share(prefix + "field", std::move(words), share);
  archive.put(prefix + "value_bytes", Archive::Integers{layout_.value_bytes});
  const PressureController::State controller =
      boundary_.controller_state().download(stream_).front();
  archive.put(prefix + "surge", Archive::Reals{controller.pressure, controller.memory});
  archive.put(prefix + "step", Archive::Integers{step_});
  diagnostics_.save(archive, prefix);
  loads_.save(archive, prefix + "loads");
  for (std::size_t k = 0; k < scalars_.size(); ++k) {
    flow::save_cells(stream_, slab(), scalars_[k].before_step(step_in_batch()), archive,
                     prefix + scalar_entry(k));
    flow::save_cells(stream_, slab(), scalars_[k].earlier(), archive,
                     prefix + earlier_scalar_entry(k));
  }
}

void Block::restore(const Archive& archive) {
  const std::string prefix = entry_prefix();
  set_step(archive.get<Archive::Integers>(prefix + "step", 1).front());
  const std::int64_t value_bytes =
      archive.get<Archive::Integers>(prefix + "value_bytes", 1).front();
  const auto load = value_bytes == 2   ? load_field_values<Half>
                    : value_bytes == 4 ? load_field_values<float>
                                       : load_field_values<double>;
  // A checkpoint of the cumulant collision may hold its populations, which the moments determine.
  const std::int64_t size = layout_.stencil.size, all_cells = slab().global.size();
  const bool needs_moments =
      size != 19 && size != layout_.values_per_cell &&
      archive.length(prefix + "field") == Archive::words_for(all_cells * size * value_bytes);
  const std::int64_t per_cell = needs_moments ? size : layout_.values_per_cell,
                     origin = slab().global.index(slab().origin);
  each_piece([&](CellSelection cells) {
    std::vector<double> values = load(archive, prefix, all_cells * per_cell,
                                      (origin + cells.first) * per_cell, cells.count * per_cell);
    if (needs_moments)
      values = size == 9 ? moments_of_populations<9>(values) : moments_of_populations<27>(values);
    const Buffer<double> piece(stream_, values);
    field_->restore(now(), cells, piece.data());
  });
  // A checkpoint may hold the pressure alone.
  Archive::Reals controller = archive.get<Archive::Reals>(prefix + "surge");
  controller.resize(2);
  boundary_.controller_state().upload(
      stream_,
      std::vector{PressureController::State{.pressure = controller[0], .memory = controller[1]}});
  diagnostics_.restore(archive, prefix);
  loads_.restore(archive, prefix + "loads");
  for (std::size_t k = 0; k < scalars_.size(); ++k) {
    Buffer<double>& values = scalars_[k].before_step(step_in_batch());
    flow::restore_cells(stream_, slab(), values, archive, prefix + scalar_entry(k));
    halo_.refresh(values);
    if (archive.contains(prefix + earlier_scalar_entry(k)))
      flow::restore_cells(stream_, slab(), scalars_[k].earlier(), archive,
                          prefix + earlier_scalar_entry(k));
  }
  refresh_ghosts();
}

}  // namespace roil::lbm
