#pragma once

// Symbolic evaluation of the energy expressions of OpenMM's custom forces.

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace roil::openmm {

/// A sum of terms c r^n, as a map from n to c. No c is zero.
using PowerSum = std::map<int, double>;

/// An expression is evaluated with the distance r left as a symbol. The result shows which
/// potential it is, however it was written.
class Expression {
 public:
  /// A function of one or two numbers. It gives NaN where it has no value.
  using Function = std::function<double(std::span<const double>)>;
  using Functions = std::map<std::string, Function>;

  /// `text` has no blanks, and may end with definitions, as in "a/r6;r6=r^6".
  Expression(const std::string& text, const std::vector<std::string>& variables, Functions tables);

  /// `values` are those of the variables. Returns nothing if the text is malformed, or if the
  /// result is no sum of whole powers of r.
  std::optional<PowerSum> operator()(std::span<const double> values) const;

 private:
  class Parser;

  /// One operation, whose operands are earlier steps. The first steps are r and the variables.
  struct Step {
    char operation;  ///< One of "+-*/^", or else 'n' for `number` and 'f' for `function`.
    std::vector<std::size_t> operands;
    double number = 0;
    Function function;
  };

  std::vector<Step> steps_;
  std::optional<std::size_t> result_;
};

}  // namespace roil::openmm
