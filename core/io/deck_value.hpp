#pragma once

// Reads a validated deck, as in `deck["output"]["log"]["every"].integer`.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "roil/io/deck_key.hpp"
#include "roil/model/errors.hpp"

namespace roil::deck {

/// Whether an interval counts steps, simulated time or wall-clock time.
enum class IntervalType { steps, time, wall_time };

/// A node of a validated deck, with defaults filled in and quantities in the model's units. The
/// key's `Kind` decides which field holds the value.
struct Value {
  const Key* key = nullptr;  ///< The declaration that this value follows.
  std::string name;
  std::string path;  ///< The full name, such as "stages[1].timestep".
  /// The source location, such as "FILE:LINE:COLUMN". A default has that of its record.
  std::string place;
  bool is_default = false;  ///< Whether the deck left the key out.

  /// The value of a text or a choice, and the absolute path of a file or a folder. Other scalars
  /// have their spelling here.
  std::string text;
  bool flag = false;
  std::int64_t integer = 0;  ///< An integer, or an interval in steps.
  double number = 0;         ///< A quantity, an interval of time, or wall-clock seconds.
  Quantity quantity = Quantity::number;  ///< The dimension of `number`.
  bool is_expression = false;            ///< If set, `text` holds a formula and `number` is unused.
  IntervalType interval_type = IntervalType::steps;
  std::vector<Value> children;  ///< The contents of a list, a record or a table.

  /// The child of that name, or null if an optional key is absent.
  const Value* find(std::string_view child) const;
  /// The child of that name, which must be required or have a default. Throws std::logic_error if
  /// it is absent.
  const Value& operator[](std::string_view child) const;

  /// Item `index` of a list. A list of one item gives that item for every index, so that one value
  /// can serve three axes.
  const Value& item(std::size_t index) const { return children[children.size() == 1 ? 0 : index]; }

  /// Maps the word of a choice to a value of the program, such as an enumerator.
  template <class Meaning>
  Meaning pick(const std::map<std::string, Meaning>& meanings) const {
    return meanings.at(text);
  }

  /// Puts this value's location before a message: "FILE:LINE:COLUMN: PATH: message".
  std::string located(std::string_view message) const;
  /// Rejects the deck with an InputError that points to this value.
  [[noreturn]] void fail(std::string_view message) const { throw InputError(located(message)); }

  /// Returns `action()`. If that throws an InputError, rethrows it with this value's location in
  /// front.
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
