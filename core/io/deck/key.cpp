#include "roil/io/deck_key.hpp"

namespace roil::deck {
namespace {

template <class Field>
Key with(Key key, Field Key::*field, Field value) {
  key.*field = std::move(value);
  return key;
}

template <class Item>
Key with_another(Key key, std::vector<Item> Key::*field, Item item) {
  (key.*field).push_back(std::move(item));
  return key;
}

}  // namespace

Key Key::about(const std::string& sentences) const { return with(*this, &Key::details, sentences); }
Key Key::optional() const { return with(*this, &Key::is_required, false); }

Key Key::by_default(const std::string& yaml, const std::string& reduced_yaml) const {
  return with(with(*this, &Key::fallback, yaml), &Key::reduced_fallback, reduced_yaml);
}

Key Key::positive() const { return with(at_least(0), &Key::excludes_least, true); }
Key Key::at_least(double bound) const { return with(*this, &Key::least, bound); }
Key Key::at_most(double bound) const { return with(*this, &Key::most, bound); }
Key Key::of_length(std::size_t items) const { return with(*this, &Key::length, items); }
Key Key::or_measuring(Quantity other) const { return with_another(*this, &Key::quantities, other); }
Key Key::or_single() const { return with(*this, &Key::allows_single, true); }
Key Key::or_empty() const { return with(*this, &Key::allows_empty, true); }
Key Key::or_wall_time() const { return with(*this, &Key::allows_wall_time, true); }
Key Key::adjustable() const { return with(*this, &Key::is_adjustable, true); }

Key Key::or_expression_in(const std::string& letters) const {
  return with(*this, &Key::variables, letters);
}

Key Key::or_else(const std::string& sibling) const {
  return with_another(*this, &Key::alternatives, sibling);
}

Key Key::only_with(const std::string& sibling, const std::vector<std::string>& values) const {
  return with_another(*this, &Key::conditions, Condition{sibling, values, false});
}

Key Key::not_with(const std::string& sibling) const {
  return with_another(*this, &Key::conditions, Condition{sibling, {}, true});
}

Key flag(const std::string& name, const std::string& help) { return {Kind::flag, name, help}; }
Key text(const std::string& name, const std::string& help) { return {Kind::text, name, help}; }
Key file(const std::string& name, const std::string& help) { return {Kind::file, name, help}; }
Key folder(const std::string& name, const std::string& help) { return {Kind::folder, name, help}; }

Key integer(const std::string& name, const std::string& help) {
  return {Kind::integer, name, help};
}

Key quantity(const std::string& name, Quantity measures, const std::string& help) {
  return Key{Kind::quantity, name, help}.or_measuring(measures);
}

Key quantity(const std::string& name, std::string_view model_unit, const std::string& help) {
  return with(quantity(name, Quantity::number, help), &Key::model_unit, std::string(model_unit));
}

Key interval(const std::string& name, const std::string& help) {
  return Key{Kind::interval, name, help}.positive();
}

Key choice(const std::string& name, const std::vector<std::string>& choices,
           const std::string& help) {
  return {Kind::choice, name, help, {}, choices};
}

Key record(const std::string& name, const std::string& help, const std::vector<Key>& keys) {
  return {Kind::record, name, help, keys};
}

Key list_of(const Key& item) { return {Kind::list, item.name, item.help, {item}}; }
Key table_of(const Key& item) { return {Kind::table, item.name, item.help, {item}}; }

}  // namespace roil::deck
