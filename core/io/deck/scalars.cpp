#include "roil/io/deck/scalars.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/model/expression.hpp"
#include "roil/model/spelling.hpp"
#include "roil/model/unit_symbols.hpp"

namespace roil::deck {
namespace {

void check_bounds(const Value& value, double number) {
  const Key& key = *value.key;
  const auto refuse = [&](const std::string& expected) {
    throw InputError(fmt::format("must be {}, not '{}'", expected, value.text));
  };
  if (key.excludes_least && number <= key.least) refuse("positive");
  if (number < key.least) refuse(fmt::format("at least {}", key.least));
  if (number > key.most) refuse(fmt::format("at most {}", key.most));
}

/// Takes a real number, so that "1e6" is accepted as an integer.
std::int64_t whole_number(long double number, const std::string& text) {
  if (number != std::floor(number)) throw InputError(fmt::format("'{}' is not whole", text));
  if (std::abs(number) >= 0x1p63L) throw InputError(fmt::format("'{}' is too large", text));
  return static_cast<std::int64_t>(number);
}

void read_flag(Value& value) {
  const std::string word = lower_case(value.text);
  value.flag = word == "true" || word == "yes" || word == "on";
  if (!value.flag && word != "false" && word != "no" && word != "off") {
    throw InputError(fmt::format("expected true or false, not '{}'", value.text));
  }
  value.text = value.flag ? "true" : "false";
}

void read_integer(Value& value) {
  const NumberWithUnit parsed = split_number_and_unit(value.text);
  if (!parsed.unit.empty()) {
    throw InputError(fmt::format("expected a plain whole number, not '{}'", value.text));
  }
  value.integer = whole_number(parsed.number, value.text);
  check_bounds(value, static_cast<double>(value.integer));
}

constexpr double degree = std::numbers::pi / 180;

/// An angle needs "deg" or "rad" even in reduced units.
double read_angle(const std::string& text) {
  const auto [number, unit] = split_number_and_unit(text);
  if (unit == "rad") return static_cast<double>(number);
  if (unit == "deg" || unit == "°") return static_cast<double>(number) * degree;
  throw InputError(fmt::format("'{}' needs a unit of angle: 'deg' or 'rad'", text));
}

/// Converts `text` to `unit`, the key's `model_unit`.
double read_in_unit(const std::string& text, const std::string& unit, const UnitSystem& units) {
  if (unit == "rad") return read_angle(text);
  if (units.is_reduced()) return units.parse(text, Quantity::length);
  const NumberWithUnit parsed = split_number_and_unit(text);
  const auto refuse = [&] {
    throw InputError(fmt::format("'{}' needs a unit such as '{}'", text, unit));
  };
  std::string_view given = parsed.unit, wanted = unit;
  long double number = parsed.number;
  if (constexpr std::string_view per_radian = "/rad^2"; wanted.ends_with(per_radian)) {
    if (given.ends_with("/deg^2")) {
      number /= degree * degree;
    } else if (!given.ends_with(per_radian)) {
      refuse();
    }
    given.remove_suffix(per_radian.size());
    wanted.remove_suffix(per_radian.size());
  }
  const Unit from = parse_unit(given), to = parse_unit(wanted);
  if (from.powers != to.powers) refuse();
  number *= from.in_si / to.in_si;
  // A value this large comes from leaving "/mol" out of a unit.
  if (std::abs(number) > 1e18L) {
    throw InputError(fmt::format("'{}' is huge; is the unit right?", text));
  }
  return static_cast<double>(number);
}

double read_with_unit(Value& value, const UnitSystem& units) {
  if (!value.key->model_unit.empty()) return read_in_unit(value.text, value.key->model_unit, units);
  const std::vector<Quantity>& allowed = value.key->quantities;
  const auto other = std::find_if(allowed.begin() + 1, allowed.end(), [&](Quantity quantity) {
    return units.measures(value.text, quantity);
  });
  value.quantity = other == allowed.end() ? allowed.front() : *other;
  return units.parse(value.text, value.quantity);
}

/// Whether `text` was meant as a number, with or without a unit, and not as a formula.
bool looks_like_number(const std::string& text) {
  try {
    return split_number_and_unit(text).unit.find_first_of("+-*/^<>=!?&|") != 0;
  } catch (const InputError&) {
    return text.find(',') < text.find('(');
  }
}

/// Reads a quantity that may also be a formula. A plain zero needs no unit here.
void read_expression(Value& value, const UnitSystem& units) {
  try {
    value.number = read_with_unit(value, units);
  } catch (const InputError&) {
    if (value.text == "0" || value.text == "0.0") return;
    if (looks_like_number(value.text)) throw;
    const Expression checked(value.text, value.key->variables);
    value.is_expression = true;
  }
}

/// The value of a formula without variables, such as "2*pi", or nothing if `text` is none.
std::optional<double> evaluate_constant(const std::string& text) {
  try {
    const double number = Expression(text, "")();
    return std::isfinite(number) ? std::optional(number) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void read_quantity(Value& value, const UnitSystem& units) {
  const Key& key = *value.key;
  if (!key.variables.empty()) return read_expression(value, units);
  const bool is_plain = key.model_unit.empty() ? units.unit(key.quantities.front()).empty()
                                               : units.is_reduced() && key.model_unit != "rad";
  const auto result =
      is_plain && !looks_like_number(value.text) ? evaluate_constant(value.text) : std::nullopt;
  value.number = result ? *result : read_with_unit(value, units);
  check_bounds(value, value.number);
}

/// Minutes and hours are wall time. So are seconds, unless the simulation itself counts in them.
bool is_wall_time(const std::string& unit, const UnitSystem& units) {
  return unit == "min" || unit == "h" || (unit == "s" && units.unit(Quantity::time) != "s");
}

void read_interval(Value& value, const UnitSystem& units) {
  const NumberWithUnit parsed = split_number_and_unit(value.text);
  check_bounds(value, static_cast<double>(parsed.number));
  if (parsed.unit == "steps" || parsed.unit == "step") {
    value.integer = whole_number(parsed.number, value.text);
  } else if (parsed.unit.empty() && !units.is_reduced()) {
    throw InputError(fmt::format("{0} needs a unit, such as '{0} steps' or '{0} {1}'", value.text,
                                 units.unit(Quantity::time)));
  } else if (value.key->allows_wall_time && is_wall_time(parsed.unit, units)) {
    value.interval_type = IntervalType::wall_time;
    value.number = UnitSystem("si").parse(value.text, Quantity::time);
  } else {
    value.interval_type = IntervalType::time;
    value.number = units.parse(value.text, Quantity::time);
  }
}

void check_choice(const Value& value) {
  const std::vector<std::string>& choices = value.key->choices;
  if (std::find(choices.begin(), choices.end(), value.text) != choices.end()) return;
  throw InputError(fmt::format("'{}' is not one of {}{}", value.text, fmt::join(choices, ", "),
                               suggestion(value.text, choices)));
}

}  // namespace

void read_scalar(Value& value, const UnitSystem& units, const std::filesystem::path& folder) {
  switch (value.key->kind) {
    case Kind::flag:
      return read_flag(value);
    case Kind::integer:
      return read_integer(value);
    case Kind::quantity:
      return read_quantity(value, units);
    case Kind::interval:
      return read_interval(value, units);
    case Kind::choice:
      return check_choice(value);
    case Kind::file:
    case Kind::folder:
      value.text = (folder / value.text).string();
      return;
    default:
      return;
  }
}

}  // namespace roil::deck
