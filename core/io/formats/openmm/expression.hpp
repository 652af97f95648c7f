#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace roil::openmm {

/// The sum of c r^n, as c by n. No c is zero.
using PowerSum = std::map<int, double>;

/// An energy in the language of OpenMM's custom forces. It is evaluated with the distance r left
/// open, which shows what potential it is, however it was written.
class Expression {
 public:
  /// A function of one or two numbers. It gives NaN where it has no value.
  using Function = std::function<double(std::span<const double>)>;
  using Functions = std::map<std::string, Function>;

  /// `text` has no blanks, and may end with definitions, as in "a/r6;r6=r^6".
  Expression(const std::string& text, const std::vector<std::string>& variables, Functions tables);

  /// `values` are those of the variables. Gives nothing unless the text is sound, and the result is
  /// a sum of whole powers of r.
  std::optional<PowerSum> operator()(std::span<const double> values) const;

 private:
  class Parser;

  /// Its operands are earlier steps. The first steps are r and the variables.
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
