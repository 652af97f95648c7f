#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "roil/model/units.hpp"

namespace roil::deck {

enum class Kind {
  flag,
  integer,
  quantity,
  interval,  ///< "N steps" or a time.
  text,
  choice,
  file,    ///< The path of an input, relative to the deck.
  folder,  ///< Likewise, of a folder.
  list,    ///< Items that all follow `parts[0]`.
  record,  ///< The keys in `parts`.
  table,   ///< Entries that the user names, and that all follow `parts[0]`.
};

/// A test on another key of the same record.
struct Condition {
  std::string sibling;
  /// The sibling, which is declared earlier, has one of these values. Empty: it is given at all.
  std::vector<std::string> choices;
  bool negated = false;
};

/// The one declaration of a deck key. Validation, defaults, `explain`, the reference and the schema
/// all come from a tree of these. The functions below make one, and its methods return a refined
/// copy. Use those: the fields are Roil's own, and may change.
struct Key {
  Kind kind;
  std::string name, help;
  std::vector<Key> parts;
  std::vector<std::string> choices;
  /// What a quantity may measure. Its unit decides; with no units it is the first.
  std::vector<Quantity> quantities;
  /// For a quantity that no result has: the unit that the model holds it in.
  std::string model_unit;
  std::size_t length = 0;  ///< Of a list; zero allows any.
  /// Whether one value may stand in the place of a list, as its only item, or of a record, as its
  /// first key.
  bool allows_single = false;
  /// Whether an empty list may be given, which is then the same as none.
  bool allows_empty = false;
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  bool excludes_least = false;
  bool allows_wall_time = false;
  /// Unless empty, a quantity may be an expression in these letters.
  std::string variables;

  bool is_required = true;
  /// As YAML. Where one is empty, the key has no default in such units.
  std::string fallback, reduced_fallback;
  /// Unless all of these hold, the key has no meaning: it is refused, and gets no default.
  /// Keys of one record may share a name if their conditions never hold together.
  std::vector<Condition> conditions;
  /// Siblings, of which one may take this key's place.
  std::vector<std::string> alternatives;
  /// Whether a run may resume with another value.
  bool is_adjustable = false;
  std::string details;

  /// Adds whole sentences to the help, which is a phrase.
  Key about(const std::string& sentences) const;
  Key optional() const;
  Key by_default(const std::string& yaml) const { return by_default(yaml, yaml); }
  Key by_default(const std::string& yaml, const std::string& reduced_yaml) const;
  Key positive() const;
  Key at_least(double bound) const;
  Key at_most(double bound) const;
  Key of_length(std::size_t items) const;
  Key or_single() const;
  Key or_empty() const;
  Key or_measuring(Quantity other) const;
  Key or_wall_time() const;
  Key or_expression_in(const std::string& letters) const;
  Key or_else(const std::string& sibling) const;
  Key only_with(const std::string& sibling, const std::vector<std::string>& values = {}) const;
  Key not_with(const std::string& sibling) const;
  Key adjustable() const;
};

Key flag(const std::string& name, const std::string& help);
Key integer(const std::string& name, const std::string& help);
Key quantity(const std::string& name, Quantity measures, const std::string& help);
/// `model_unit` is one such as "kJ/mol nm^6". An angle's is "rad", and may end one as "/rad^2".
Key quantity(const std::string& name, std::string_view model_unit, const std::string& help);
Key interval(const std::string& name, const std::string& help);
Key text(const std::string& name, const std::string& help);
Key choice(const std::string& name, const std::vector<std::string>& choices,
           const std::string& help);
Key file(const std::string& name, const std::string& help);
Key folder(const std::string& name, const std::string& help);
Key record(const std::string& name, const std::string& help, const std::vector<Key>& keys);

/// These two take the name and help of `item`, and hold any number of such values.
Key list_of(const Key& item);
Key table_of(const Key& item);

}  // namespace roil::deck
