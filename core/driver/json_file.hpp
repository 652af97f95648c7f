#pragma once

#include <filesystem>
#include <fstream>

#include <nlohmann/json.hpp>

namespace roil::driver {

using Json = nlohmann::ordered_json;

/// The JSON object in one of a run's files. It is empty if the file is missing or damaged.
inline Json read_json(const std::filesystem::path& path) {
  const Json json = Json::parse(std::ifstream(path), nullptr, false);
  return json.is_object() ? json : Json::object();
}

inline std::string to_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace roil::driver
