#pragma once

#include <cstdint>
#include <string>

#include "roil/model/archive.hpp"

namespace roil::driver {

inline std::int64_t read_integer(const Archive& archive, const std::string& name) {
  return archive.get<Archive::Integers>(name, 1)[0];
}

inline double read_real(const Archive& archive, const std::string& name) {
  return archive.get<Archive::Reals>(name, 1)[0];
}

}  // namespace roil::driver
