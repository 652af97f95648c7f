#pragma once

// Both programs are a list of features. A feature is a struct of optional functions, one for each
// phase of reading a deck.

#include <vector>

namespace roil::driver {

/// Calls the function `hook` of each feature that has it, in the order of the list.
template <class Feature, class Hook, class... Arguments>
void call_each(const std::vector<Feature>& features, Hook Feature::*hook,
               Arguments&&... arguments) {
  for (const Feature& feature : features) {
    if (feature.*hook) (feature.*hook)(arguments...);
  }
}

}  // namespace roil::driver
