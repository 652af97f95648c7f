#pragma once

// Large arrays in a checkpoint. An `Archive` holds only 64-bit numbers, so they are copied into its
// integers byte for byte.

#include <cstring>

#include "roil/device/buffer.hpp"
#include "roil/model/archive.hpp"
#include "roil/model/geometry/slab.hpp"

namespace roil::flow {

template <class T>
void save_array(const std::vector<T>& values, Archive& archive, const std::string& name) {
  if (values.empty()) return;
  Archive::Integers words(Archive::words_for(values.size() * sizeof(T)));
  std::memcpy(words.data(), values.data(), values.size() * sizeof(T));
  archive.put(name, std::move(words));
}

template <class T>
std::vector<T> restore_array(const Archive& archive, const std::string& name, std::size_t count) {
  std::vector<T> values(count);
  if (count > 0) archive.get_share(name, {count * sizeof(T), 0, count * sizeof(T)}, values.data());
  return values;
}

/// This rank's part of an array over the whole grid.
inline Archive::Share slab_share(const fluid::Slab& slab, std::size_t cell_bytes) {
  return {slab.global.size() * cell_bytes, slab.first_global_cell() * cell_bytes,
          slab.owned_cells() * cell_bytes};
}

/// `buffer` is over the slab's grid, and its ghost cells are left out. An empty one is not saved.
template <class T>
void save_cells(Stream& stream, const fluid::Slab& slab, const Buffer<T>& buffer, Archive& archive,
                const std::string& name) {
  if (buffer.size() == 0) return;
  const Archive::Share share = slab_share(slab, sizeof(T));
  Archive::Integers words(Archive::words_for(share.length));
  stream.copy(words.data(), buffer.data() + slab.first_cell(), share.length);
  stream.synchronize();
  archive.put_share(name, std::move(words), share);
}

/// Leaves the ghost cells as they are, and an empty buffer empty.
template <class T>
void restore_cells(Stream& stream, const fluid::Slab& slab, Buffer<T>& buffer,
                   const Archive& archive, const std::string& name) {
  if (buffer.size() == 0) return;
  std::vector<T> values(slab.owned_cells());
  archive.get_share(name, slab_share(slab, sizeof(T)), values.data());
  stream.copy(buffer.data() + slab.first_cell(), values.data(), values.size() * sizeof(T));
}

}  // namespace roil::flow
