#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "roil/model/vec3.hpp"

namespace roil {

/// A formula that a user has typed, such as "sin(x) * exp(-t)". Many threads may evaluate it at
/// once.
class Expression {
 public:
  /// `variables` holds those of the letters x, y, z and t that it may use. Throws InputError.
  Expression(std::string text, std::string_view variables);

  bool uses(char variable) const { return used_.find(variable) != std::string::npos; }

  /// It need not be finite.
  double operator()(Vec3d point = {}, double time = 0) const;

 private:
  std::string text_, used_;
  std::size_t number_;  ///< Its place among each thread's parsers.
};

}  // namespace roil
