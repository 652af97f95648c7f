#include "roil/mdsim/setup/warnings.hpp"

#include "roil/mdsim/setup/values.hpp"

namespace roil::mdsim {

void Warnings::add(const deck::Value& key, std::string_view message) {
  others_.push_back(key.located(message));
}

void Warnings::add(const SourcePlace& source, std::string_view message) {
  others_.push_back(source.located(message));
}

void Warnings::add_idle(const deck::Value& key, std::string_view reason) {
  idle_keys_.push_back(key.located(std::string("has no effect: ").append(reason)));
}

std::vector<std::string> Warnings::all() const {
  std::vector<std::string> messages = idle_keys_;
  messages.insert(messages.end(), others_.begin(), others_.end());
  return messages;
}

std::vector<std::string> find_warnings(const Setup& setup) {
  Warnings warnings;
  call_each(setup.features, &Feature::warn, setup, warnings);
  return warnings.all();
}

void warn_if_idle_in_vacuum(const Setup& setup, std::string_view name, Warnings& warnings) {
  const deck::Value* key = find_given(setup.deck["forces"], name);
  if (!key || setup.system.frame.box) return;
  warnings.add_idle(*key, "the system has no box, so all pairs interact in full");
}

}  // namespace roil::mdsim
