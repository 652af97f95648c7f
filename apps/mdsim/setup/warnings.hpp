#pragma once

// Warnings are about what can run, but may not be what the user meant.

#include <string>
#include <string_view>
#include <vector>

#include "roil/mdsim/setup/setup.hpp"

namespace roil::mdsim {

/// Collects the features' warnings. Each names its place in the deck.
class Warnings {
 public:
  void add(const deck::Value& key, std::string_view message);
  void add(const SourcePlace& source, std::string_view message);
  /// For a key that the user gave and that has no effect. These are listed before all others.
  void add_idle(const deck::Value& key, std::string_view reason);

  std::vector<std::string> all() const;

 private:
  std::vector<std::string> idle_keys_, others_;
};

std::vector<std::string> find_warnings(const Setup& setup);

/// Warns if the user gave `forces.NAME`, which concerns a cutoff, for a system in vacuum.
void warn_if_idle_in_vacuum(const Setup& setup, std::string_view name, Warnings& warnings);

}  // namespace roil::mdsim
