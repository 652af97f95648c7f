#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "roil/io/deck/node.hpp"

namespace roil::driver {

/// A paragraph for a paper, and its references.
struct Methods {
  std::string text;
  std::vector<std::string> references;

  void say(const std::string& sentence) { text += (text.empty() ? "" : " ") + sentence; }

  /// Such as "Stage 'heat' ran for 10 ps", with no full stop.
  static std::string opening_for(const deck::Node& stage) {
    const std::string length =
        stage["steps"] ? stage["steps"].text + " steps" : stage["duration"].text;
    return "Stage '" + stage["name"].text + "' ran for " + length;
  }

  /// Adds a reference if it is new, and returns its citation, such as "[2]".
  std::string cite(const std::string& reference) {
    const auto index = std::ranges::find(references, reference) - references.begin();
    if (index == std::ssize(references)) references.push_back(reference);
    return '[' + std::to_string(index + 1) + ']';
  }
};

}  // namespace roil::driver
