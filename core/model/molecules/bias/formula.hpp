#pragma once

// A formula in collective variables, as a list of operations that a device can run forwards for
// its value and backwards for its derivatives.

#include <string>
#include <string_view>
#include <vector>

namespace roil::md {

struct Operation {
  enum class Code {
    constant,
    variable,  ///< The variable with the index `left`, times `constant`.
    add,
    subtract,
    multiply,
    divide,
    power,
    negate,
    sqrt,
    exp,
    log,
    sin,
    cos,
    tanh,
    abs,
    step,
    min,
    max,
  };

  Code code;
  /// The indices of the earlier operations whose results it takes. One argument is both.
  int left = 0, right = 0;
  double constant = 0;
};

/// The last operation gives the value.
using Formula = std::vector<Operation>;

/// A variable that a formula may use. Its value is multiplied by `scale`.
struct FormulaName {
  std::string name;
  double scale = 1;
};

/// Parses text such as "d1 - 2 * cos(phi)^2". Throws InputError.
Formula parse_formula(std::string_view text, const std::vector<FormulaName>& variables);

/// Whether `name` starts with a letter, goes on with letters, digits and `_`, and is not "pi".
bool is_variable_name(std::string_view name);

}  // namespace roil::md
