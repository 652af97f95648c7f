#pragma once

// Declares the keys that a deck may hold. Make a key with one of the functions at the end of this
// file, and refine it with the methods of `Key`:
//
// `quantity("cutoff", Quantity::length, "the range of the forces").positive().by_default("1 nm")`

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "roil/model/units.hpp"

namespace roil::deck {

/// The type of a key's value.
enum class Kind {
  flag,  ///< true or false.
  integer,
  quantity,  ///< A number with a unit.
  interval,  ///< "N steps" or a time.
  text,
  choice,  ///< One word out of `choices`.
  file,    ///< The path of an input file, relative to the deck.
  folder,  ///< The path of a folder, relative to the deck.
  list,    ///< A YAML sequence. `parts[0]` declares its items.
  record,  ///< A YAML map with the keys that `parts` declares.
  table,   ///< A YAML map whose names the user picks. `parts[0]` declares its values.
};

/// A test on a sibling, which is another key of the same record.
struct Condition {
  std::string sibling;
  /// The sibling must have one of these values, and be declared earlier. If this is empty, the test
  /// is whether the deck gives the sibling at all.
  std::vector<std::string> choices;
  bool negated = false;
};

/// The single declaration of a deck key. Validation, defaults, `explain`, the reference page and
/// the JSON schema all come from a tree of these. A key is required unless it is optional or has a
/// default.
///
/// Each method returns a modified copy. Use the methods: the fields are internal, and may change.
struct Key {
  Kind kind;
  std::string name, help;
  std::vector<Key> parts;
  std::vector<std::string> choices;
  /// The dimensions that a quantity may have. The value's unit picks one; in reduced units the
  /// first applies.
  std::vector<Quantity> quantities;
  /// For a dimension that `Quantity` lacks: the unit that the value is converted to.
  std::string model_unit;
  std::size_t length = 0;  ///< The required number of a list's items, or zero for any.
  bool allows_single = false;
  bool allows_empty = false;
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  bool excludes_least = false;
  bool allows_wall_time = false;
  /// The variables that an expression may use. If empty, expressions are not allowed.
  std::string variables;

  bool is_required = true;
  /// The default as YAML, in physical and in reduced units. An empty string means no default.
  std::string fallback, reduced_fallback;
  /// Unless all of these hold, the key is refused and gets no default. Keys of one record may share
  /// a name if their conditions never hold together.
  std::vector<Condition> conditions;
  std::vector<std::string> alternatives;
  bool is_adjustable = false;
  std::string details;

  /// Adds whole sentences of documentation to `help`, which is a short phrase.
  Key about(const std::string& sentences) const;
  /// The deck may leave the key out. Read it with `Value::find`.
  Key optional() const;
  /// Sets the default, written as in a deck, such as "1 nm". A record's "{}" fills in the defaults
  /// of its keys.
  Key by_default(const std::string& yaml) const { return by_default(yaml, yaml); }
  /// Sets one default for physical units and another for reduced units.
  Key by_default(const std::string& yaml, const std::string& reduced_yaml) const;
  /// The value must be greater than zero.
  Key positive() const;
  /// Inclusive bounds on a number, in the model's units.
  Key at_least(double bound) const;
  Key at_most(double bound) const;
  /// A list must have exactly this many items.
  Key of_length(std::size_t items) const;
  /// A bare value may replace a list, as its only item, or a record, as the value of its first key.
  Key or_single() const;
  /// An empty list is accepted, and means the same as leaving the key out.
  Key or_empty() const;
  /// A quantity may also have the dimension `other`. `Value::quantity` tells which was given.
  Key or_measuring(Quantity other) const;
  /// An interval may also be in wall-clock time, such as "15 min".
  Key or_wall_time() const;
  /// A quantity may also be a formula in these variables, out of "xyzt".
  Key or_expression_in(const std::string& letters) const;
  /// The deck may give `sibling` instead of this key, but not both.
  Key or_else(const std::string& sibling) const;
  /// The key applies only if `sibling` has one of `values`, or, without `values`, if the deck gives
  /// `sibling`.
  Key only_with(const std::string& sibling, const std::vector<std::string>& values = {}) const;
  /// The key is refused if the deck gives `sibling`.
  Key not_with(const std::string& sibling) const;
  /// A run may resume from its checkpoint with a different value of this key.
  Key adjustable() const;
};

// One function for each `Kind`. `help` is a phrase in lower case, such as "the length of a step".
Key flag(const std::string& name, const std::string& help);
Key integer(const std::string& name, const std::string& help);
Key quantity(const std::string& name, Quantity measures, const std::string& help);
/// A quantity that is converted to `model_unit`, such as "kJ/mol nm^6". Use "rad" for an angle, and
/// a unit that ends in "/rad^2" for an angular spring constant.
Key quantity(const std::string& name, std::string_view model_unit, const std::string& help);
Key interval(const std::string& name, const std::string& help);
Key text(const std::string& name, const std::string& help);
Key choice(const std::string& name, const std::vector<std::string>& choices,
           const std::string& help);
Key file(const std::string& name, const std::string& help);
Key folder(const std::string& name, const std::string& help);
Key record(const std::string& name, const std::string& help, const std::vector<Key>& keys);

/// A list of any number of `item`. It takes its name and help from `item`.
Key list_of(const Key& item);
/// A map from names that the user picks to values like `item`. It takes its name and help from
/// `item`.
Key table_of(const Key& item);

}  // namespace roil::deck
