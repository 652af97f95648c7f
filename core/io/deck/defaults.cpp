#include "roil/io/deck/defaults.hpp"

#include <algorithm>

#include "roil/io/deck/scalars.hpp"

namespace roil::deck {

Value& child_to_edit(Value& record, std::string_view name) {
  return *std::ranges::find(record.children, name, &Value::name);
}

void set_default(Value& record, const std::string& name, const std::string& text,
                 const UnitSystem& units) {
  if (const Value* present = record.find(name); present && !present->is_default) return;
  std::erase_if(record.children, [&](const Value& child) { return child.name == name; });
  const Key* key = &*std::ranges::find(record.key->parts, name, &Key::name);
  Value value{key, name, record.path + "." + name, record.place, true};
  Value& scalar =
      key->kind != Kind::list
          ? value
          : value.children.emplace_back(Value{&key->parts[0], "0", value.path, value.place});
  scalar.text = text;
  read_scalar(scalar, units, {});
  const auto next = std::find_if(record.children.begin(), record.children.end(),
                                 [&](const Value& child) { return child.key > key; });
  record.children.insert(next, std::move(value));
}

}  // namespace roil::deck
