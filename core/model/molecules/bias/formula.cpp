#include "roil/model/molecules/bias/formula.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <numbers>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/model/errors.hpp"
#include "roil/model/limits.hpp"
#include "roil/model/spelling.hpp"

namespace roil::md {
namespace {

bool is_name_letter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// Recursive descent. Each function returns the index of the operation that gives its value.
class VariableFormulaParser {
  using Code = Operation::Code;

 public:
  VariableFormulaParser(std::string_view text, const std::vector<FormulaName>& variables)
      : rest_(text), variables_(variables) {}

  Formula parse() && {
    sum();
    if (!rest_.empty()) fail("an operator");
    return std::move(formula_);
  }

 private:
  [[noreturn]] void fail(std::string_view expected) const {
    if (rest_.empty()) throw InputError(fmt::format("expected {} at the end", expected));
    throw InputError(fmt::format("expected {} at '{}'", expected, rest_.substr(0, 20)));
  }

  bool take(std::string_view symbol) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  void expect(std::string_view symbol) {
    if (!take(symbol)) fail(fmt::format("'{}'", symbol));
  }

  int add(Operation operation) {
    if (formula_.size() == limits::formula_operations)
      throw InputError(fmt::format("has more than {} operations", limits::formula_operations));
    formula_.push_back(operation);
    return static_cast<int>(formula_.size()) - 1;
  }

  int sum() {
    for (int left = product();;) {
      const bool adds = take("+");
      if (!adds && !take("-")) return left;
      left = add({adds ? Code::add : Code::subtract, left, product()});
    }
  }

  int product() {
    for (int left = signed_power();;) {
      const bool multiplies = take("*");
      if (!multiplies && !take("/")) return left;
      left = add({multiplies ? Code::multiply : Code::divide, left, signed_power()});
    }
  }

  int signed_power() {
    if (++depth_ > limits::depth) throw InputError("is nested too deeply");
    int result = 0;
    if (take("-")) {
      result = signed_power();
      result = add({Code::negate, result, result});
    } else if (take("+")) {
      result = signed_power();
    } else {
      result = operand();
      if (take("^") || take("**")) result = add({Code::power, result, signed_power()});
    }
    --depth_;
    return result;
  }

  int operand() {
    if (take("(")) {
      const int inside = sum();
      expect(")");
      return inside;
    }
    const std::string name(rest_.begin(), std::ranges::find_if_not(rest_, is_name_letter));
    if (name != "pi" && !is_variable_name(name)) return number();
    rest_.remove_prefix(name.size());
    if (name == "pi") return add({.code = Code::constant, .constant = std::numbers::pi});
    return take("(") ? call(name) : variable(name);
  }

  int number() {
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{}) fail("a number, a variable or a function");
    rest_.remove_prefix(end - rest_.data());
    return add({.code = Code::constant, .constant = value});
  }

  int variable(const std::string& name) {
    std::vector<std::string> names;
    for (int index = 0; index < std::ssize(variables_); ++index) {
      if (variables_[index].name == name)
        return add({Code::variable, index, index, variables_[index].scale});
      names.push_back(variables_[index].name);
    }
    throw InputError(
        fmt::format("'{}' is not a variable above this one{}", name, suggestion(name, names)));
  }

  int call(const std::string& name) {
    static const std::map<std::string, Code> functions = {
        {"sqrt", Code::sqrt}, {"exp", Code::exp},   {"log", Code::log}, {"sin", Code::sin},
        {"cos", Code::cos},   {"tanh", Code::tanh}, {"abs", Code::abs}, {"step", Code::step},
        {"min", Code::min},   {"max", Code::max}};
    const auto found = functions.find(name);
    if (found == functions.end()) {
      std::vector<std::string> names;
      names.reserve(functions.size());
      for (const auto& entry : functions) names.push_back(entry.first);
      throw InputError(
          fmt::format("'{}' is not one of the functions {}", name, fmt::join(names, ", ")));
    }
    Operation operation{found->second};
    operation.left = operation.right = sum();
    if (operation.code == Code::min || operation.code == Code::max) {
      expect(",");
      operation.right = sum();
    }
    expect(")");
    return add(operation);
  }

  std::string_view rest_;
  const std::vector<FormulaName>& variables_;
  Formula formula_;
  std::size_t depth_ = 0;
};

}  // namespace

Formula parse_formula(std::string_view text, const std::vector<FormulaName>& variables) {
  return VariableFormulaParser(text, variables).parse();
}

bool is_variable_name(std::string_view name) {
  return !name.empty() && name != "pi" && std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
         std::ranges::all_of(name, is_name_letter);
}

}  // namespace roil::md
