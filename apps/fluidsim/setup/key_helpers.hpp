#pragma once

// Kinds of deck key, and checks on them, that several features share.

#include <string>
#include <string_view>

#include "roil/io/deck/deck.hpp"

namespace roil::fluidsim {

deck::Key number_key(const std::string& name, const std::string& help);
deck::Key length_key(const std::string& name, const std::string& help);
deck::Key wavenumber_key(const std::string& name, const std::string& help);
deck::Key point_key(const std::string& name, const std::string& help);
deck::Key acceleration_key(const std::string& name, const std::string& help);
/// A `velocity` whose components may be expressions in `variables`.
deck::Key velocity_key(const std::string& variables, const std::string& help);
/// A box with the corners `min` and `max`.
deck::Key corners_key(const std::string& name, const std::string& help);

/// The `temperature` and the `scalars` that a face or a body may fix: Dirichlet conditions.
deck::Key fixed_temperature_key();
deck::Key fixed_scalars_key();

/// Reads `text` as `key` prescribes, for a `value` whose unit depends on other keys and which the
/// schema therefore takes as plain text. Throws InputError, located at `value`.
double parse_quantity(const deck::Key& key, const deck::Value& value, const std::string& text,
                      const UnitSystem& units);

/// Throws InputError, located at `value`, unless `name` can be part of a file's or column's name.
void require_plain_name(const deck::Value& value, const std::string& name);

enum class SolverType { lattice, spectral };

SolverType solver_type(const deck::Deck& deck);

/// Both throw InputError if the deck has chosen the other solver. `value` may be null, and then
/// they do nothing.
void require_lattice(const deck::Deck& deck, const deck::Value* value);
void require_spectral(const deck::Deck& deck, const deck::Value* value);

/// The value `record.name` at the deck's top, or null if either is absent.
const deck::Value* find_in(const deck::Deck& deck, std::string_view record, std::string_view name);

}  // namespace roil::fluidsim
