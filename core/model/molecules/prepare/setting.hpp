#pragma once

// A setting that remembers where the user gave it, so that a message about it can point there.

#include <string>
#include <string_view>

#include "roil/model/errors.hpp"

namespace roil {

/// Where a setting comes from. A caller that has no file leaves the location empty.
struct SourcePlace {
  std::string location;  ///< Such as "deck.yaml:7:11".
  std::string key;       ///< Such as "forces.cutoff".
  std::string text;      ///< The value as the user spelled it, such as "12 A".

  /// "LOCATION: KEY: `message`", without the parts that are empty.
  std::string located(std::string_view message) const {
    std::string prefix;
    if (!location.empty()) prefix += location + ": ";
    if (!key.empty()) prefix += key + ": ";
    return prefix.append(message);
  }

  [[noreturn]] void fail(std::string_view message) const { throw InputError(located(message)); }

  /// Returns `action()`, and puts this place before the message of any InputError that it throws.
  template <class Action>
  auto locate_errors(const Action& action) const {
    try {
      return action();
    } catch (const InputError& error) {
      fail(error.what());
    }
  }
};

template <class T>
struct Setting {
  T value;
  SourcePlace source;
  /// The user did not choose the value. A default never turns vacuum into a system with a cutoff.
  bool is_default = false;
};

}  // namespace roil
