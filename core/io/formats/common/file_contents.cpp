#include "roil/io/formats/common/file_contents.hpp"

#include <string_view>

#include <fmt/core.h>

#include "roil/model/errors.hpp"

namespace roil {

void check_atom_count(std::string_view location, std::size_t found, std::size_t expected) {
  if (found == expected) return;
  throw InputError(
      fmt::format("{}: these are the coordinates of another system: they have {} atoms, and the "
                  "topology has {}",
                  location, found, expected));
}

}  // namespace roil
