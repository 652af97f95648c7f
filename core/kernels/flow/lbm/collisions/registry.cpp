#include "roil/flow/lbm/collisions/registry.hpp"

#include <stdexcept>

namespace roil::lbm {

std::span<const Collision> collisions() { return Collisions::all; }

std::vector<std::string> collision_names() {
  std::vector<std::string> names;
  names.reserve(collisions().size());
  for (const Collision& collision : collisions()) names.emplace_back(collision.name);
  return names;
}

const Collision& find_collision(std::string_view name) {
  for (const Collision& collision : collisions()) {
    if (collision.name == name) return collision;
  }
  throw std::invalid_argument("no collision is called " + std::string(name));
}

}  // namespace roil::lbm
