#include <cmath>

#include <fmt/core.h>

#include "roil/io/deck/deck.hpp"

namespace roil::deck {
namespace {

bool same_scalar(const Value& a, const Value& b) {
  if (a.is_expression || b.is_expression) return a.text == b.text;
  switch (a.key->kind) {
    case Kind::file:
    case Kind::folder:
      return true;
    case Kind::integer:
    case Kind::quantity:
    case Kind::interval:
      // The same value in another unit may differ in its last bit.
      return a.integer == b.integer && a.quantity == b.quantity &&
             a.interval_type == b.interval_type &&
             std::abs(a.number - b.number) <= 1e-14 * std::abs(a.number);
    default:
      return a.text == b.text;
  }
}

}  // namespace

std::optional<std::string> find_difference(const Value& before, const Value& now, Compare compare,
                                           Defaults defaults) {
  if (!is_container(now.key->kind)) {
    if (same_scalar(before, now)) return std::nullopt;
    return now.located(fmt::format("is '{}', but was '{}'", now.text, before.text));
  }
  const auto is_compared = [&](const Value& value) {
    return compare == Compare::everything || !value.key->is_adjustable;
  };
  for (const Value& child : now.children) {
    if (!is_compared(child) || (child.is_default && defaults == Defaults::skip)) continue;
    const Value* earlier = before.find(child.name);
    if (!earlier || (earlier->is_default && !child.is_default && !is_container(child.key->kind))) {
      return child.located("was not given");
    }
    if (auto difference = find_difference(*earlier, child, compare, defaults)) return difference;
  }
  if (defaults == Defaults::skip) return std::nullopt;
  for (const Value& earlier : before.children) {
    if (is_compared(earlier) && !earlier.is_default && !now.find(earlier.name)) {
      return fmt::format("{}: {}: is missing, but was given", now.place, earlier.path);
    }
  }
  return std::nullopt;
}

}  // namespace roil::deck
