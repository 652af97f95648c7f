#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "roil/io/deck_key.hpp"
#include "roil/model/errors.hpp"

namespace roil::deck {

enum class IntervalType { steps, time, wall_time };

/// A validated part of a deck, with defaults filled in and quantities in the model's units.
struct Value {
  const Key* key = nullptr;
  std::string name;
  std::string path;   ///< Such as "stages[1].timestep".
  std::string place;  ///< Such as "FILE:LINE:COLUMN". A default has that of its record.
  bool is_default = false;

  /// Any scalar as the resolved deck spells it. That of a file is its absolute path.
  std::string text;
  bool flag = false;
  std::int64_t integer = 0;  ///< Also an interval in steps.
  double number = 0;         ///< Also an interval of time, or of wall time in seconds.
  Quantity quantity = Quantity::number;
  bool is_expression = false;  ///< If so, a quantity is in `text`, not in `number`.
  IntervalType interval_type = IntervalType::steps;
  std::vector<Value> children;

  /// Null where an optional key is absent.
  const Value* find(std::string_view child) const;
  /// A key that is required, or has a default.
  const Value& operator[](std::string_view child) const;

  /// Item `index` of a list, or the single value that stands for all its items.
  const Value& item(std::size_t index) const { return children[children.size() == 1 ? 0 : index]; }

  /// What a choice stands for.
  template <class Meaning>
  Meaning pick(const std::map<std::string, Meaning>& meanings) const {
    return meanings.at(text);
  }

  /// "FILE:LINE:COLUMN: PATH: `message`".
  std::string located(std::string_view message) const;
  [[noreturn]] void fail(std::string_view message) const { throw InputError(located(message)); }

  /// Calls `action`, and lays an InputError from it at this value's door.
  template <class Action>
  auto blame(const Action& action) const {
    try {
      return action();
    } catch (const InputError& error) {
      fail(error.what());
    }
  }
};

}  // namespace roil::deck
