#pragma once

// The operations of a formula, with their derivatives.

#include <cmath>

#include "roil/device/portable.hpp"
#include "roil/model/molecules/bias/formula.hpp"

namespace roil::md {

/// A result, and its derivatives with respect to the two arguments.
struct OperationResult {
  double value, by_left, by_right;
};

/// An operation whose arguments and result are indices among all values.
struct ExpressionStep {
  Operation operation;
  int node;
};

ROIL_INLINE OperationResult apply_operation(const Operation& operation, double x, double y) {
  using Code = Operation::Code;
  // Each case gives all three numbers. In a switch with a local variable, nvcc 13.0 leaves the
  // members that an initialiser omits undefined.
  switch (operation.code) {
    case Code::constant:
      return {operation.constant, 0, 0};
    case Code::variable:
      return {operation.constant * x, operation.constant, 0};
    case Code::add:
      return {x + y, 1, 1};
    case Code::subtract:
      return {x - y, 1, -1};
    case Code::multiply:
      return {x * y, y, x};
    case Code::divide:
      return {x / y, 1 / y, -x / (y * y)};
    case Code::power: {
      const double value = std::pow(x, y);
      return {value, y == 0 ? 0 : y * std::pow(x, y - 1), x > 0 ? value * std::log(x) : 0};
    }
    case Code::negate:
      return {-x, -1, 0};
    case Code::sqrt:
      return {std::sqrt(x), x > 0 ? 0.5 / std::sqrt(x) : 0, 0};
    case Code::exp:
      return {std::exp(x), std::exp(x), 0};
    case Code::log:
      return {std::log(x), 1 / x, 0};
    case Code::sin:
      return {std::sin(x), std::cos(x), 0};
    case Code::cos:
      return {std::cos(x), -std::sin(x), 0};
    case Code::tanh:
      return {std::tanh(x), 1 - std::tanh(x) * std::tanh(x), 0};
    case Code::abs:
      return {std::abs(x), x < 0 ? -1.0 : 1.0, 0};
    case Code::step:
      return {x < 0 ? 0.0 : 1.0, 0, 0};
    case Code::min:
    case Code::max:
      break;
  }
  const bool takes_left = (x < y) == (operation.code == Code::min);
  return takes_left ? OperationResult{x, 1, 0} : OperationResult{y, 0, 1};
}

}  // namespace roil::md
