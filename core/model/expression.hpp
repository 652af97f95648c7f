#pragma once

// Formulas in x, y, z and t that users type into a deck, evaluated by muparser.

#include <cstddef>
#include <string>
#include <string_view>

#include "roil/model/vec3.hpp"

namespace roil {

/// A checked formula, such as "sin(x) * exp(-t)". Many threads may evaluate it at once.
class Expression {
 public:
  /// `variables` lists the letters, out of "xyzt", that the formula may use. Throws InputError if
  /// the formula is malformed or uses other names.
  Expression(std::string text, std::string_view variables);

  bool uses(char variable) const { return used_variables_.find(variable) != std::string::npos; }

  /// The result may be infinite or NaN.
  double operator()(Vec3d point = {}, double time = 0) const;

 private:
  std::string text_, used_variables_;
  std::size_t id_;  ///< The index of this formula's parser in each thread's cache.
};

}  // namespace roil
