#pragma once

// Lists of vectors in a checkpoint, where they are stored as x, y, z, x, y, z and so on.

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "roil/model/archive.hpp"
#include "roil/model/vec3.hpp"

namespace roil::md {

inline void put_vectors(Archive& archive, const std::string& name,
                        const std::vector<Vec3d>& vectors) {
  Archive::Reals values;
  values.reserve(3 * vectors.size());
  for (const Vec3d& v : vectors) values.insert(values.end(), {v.x, v.y, v.z});
  archive.put(name, std::move(values));
}

/// Throws InputError unless the entry holds `count` vectors.
inline std::vector<Vec3d> get_vectors(const Archive& archive, const std::string& name,
                                      std::size_t count) {
  const auto& values = archive.get<Archive::Reals>(name, 3 * count);
  std::vector<Vec3d> vectors(count);
  for (std::size_t k = 0; k < count; ++k) {
    vectors[k] = {values[3 * k], values[3 * k + 1], values[3 * k + 2]};
  }
  return vectors;
}

}  // namespace roil::md
