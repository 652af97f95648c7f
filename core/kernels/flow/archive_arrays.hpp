#pragma once

// An Archive holds only wide numbers, so large arrays go into its integers byte for byte.

#include <cstring>

#include "roil/device/buffer.hpp"
#include "roil/model/archive.hpp"
#include "roil/model/geometry/slab.hpp"

namespace roil::flow {

template <class T>
void pack(const std::vector<T>& values, Archive& archive, const std::string& name) {
  if (values.empty()) return;
  Archive::Integers words(Archive::words_for(values.size() * sizeof(T)));
  std::memcpy(words.data(), values.data(), values.size() * sizeof(T));
  archive.put(name, std::move(words));
}

template <class T>
std::vector<T> unpack(const Archive& archive, const std::string& name, std::size_t count) {
  std::vector<T> values(count);
  if (count > 0) archive.get_share(name, {count * sizeof(T), 0, count * sizeof(T)}, values.data());
  return values;
}

/// Of an array by the cells of the whole grid.
inline Archive::Share own_share(const fluid::Slab& slab, std::size_t cell_bytes) {
  return {slab.global.size() * cell_bytes, slab.first_global_cell() * cell_bytes,
          slab.owned_cells() * cell_bytes};
}

/// These two take the own cells of an array by those of a slab's grid, or an empty one.
template <class T>
void pack_cells(Stream& stream, const fluid::Slab& slab, const Buffer<T>& buffer, Archive& archive,
                const std::string& name) {
  if (buffer.size() == 0) return;
  const Archive::Share share = own_share(slab, sizeof(T));
  Archive::Integers words(Archive::words_for(share.length));
  stream.copy(words.data(), buffer.data() + slab.first_cell(), share.length);
  stream.synchronize();
  archive.put_share(name, std::move(words), share);
}

template <class T>
void unpack_cells(Stream& stream, const fluid::Slab& slab, Buffer<T>& buffer,
                  const Archive& archive, const std::string& name) {
  if (buffer.size() == 0) return;
  std::vector<T> values(slab.owned_cells());
  archive.get_share(name, own_share(slab, sizeof(T)), values.data());
  stream.copy(buffer.data() + slab.first_cell(), values.data(), values.size() * sizeof(T));
}

}  // namespace roil::flow
