#include "roil/io/formats/openmm/expression.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <string_view>
#include <utility>

#include "roil/model/limits.hpp"

namespace roil::openmm {
namespace {

using Sum = std::optional<PowerSum>;
using Arguments = std::span<const double>;

/// These bound the work. No potential that Roil computes comes near them.
constexpr int max_power = 100, max_factors = 12;

Sum single_power(double coefficient, double power) {
  if (!std::isfinite(coefficient) || power != std::rint(power) || std::abs(power) > max_power) {
    return std::nullopt;
  }
  return coefficient == 0 ? PowerSum{} : PowerSum{{static_cast<int>(power), coefficient}};
}

/// NaN unless the sum is independent of r.
double as_number(const PowerSum& sum) {
  if (sum.empty()) return 0;
  return sum.size() == 1 && sum.contains(0) ? sum.at(0) : std::numeric_limits<double>::quiet_NaN();
}

/// a + `factor` r^`shift` b.
Sum add_scaled(PowerSum a, const PowerSum& b, double factor, int shift) {
  for (const auto& [power, coefficient] : b) {
    const double total = a[power + shift] += factor * coefficient;
    if (!single_power(total, power + shift)) return std::nullopt;
    if (total == 0) a.erase(power + shift);
  }
  return a;
}

Sum multiply_sums(const PowerSum& a, const PowerSum& b) {
  Sum product = PowerSum{};
  for (const auto& [power, coefficient] : a) {
    if (product) product = add_scaled(std::move(*product), b, coefficient, power);
  }
  return product;
}

Sum raise_sum(const PowerSum& base, double exponent) {
  if (base.empty()) return single_power(std::pow(0.0, exponent), 0);
  if (base.size() == 1) {
    return single_power(std::pow(base.begin()->second, exponent), base.begin()->first * exponent);
  }
  if (exponent != std::rint(exponent) || exponent < 0 || exponent > max_factors)
    return std::nullopt;
  Sum product = PowerSum{{0, 1}};
  for (int k = 0; product && k < exponent; ++k) product = multiply_sums(*product, base);
  return product;
}

Sum apply_operator(char operation, const PowerSum& a, const PowerSum& b) {
  if (operation == '+' || operation == '-') return add_scaled(a, b, operation == '+' ? 1 : -1, 0);
  if (operation == '^') return raise_sum(a, as_number(b));
  const Sum factor = operation == '*' ? b : raise_sum(b, -1);
  return factor ? multiply_sums(a, *factor) : std::nullopt;
}

/// The functions that mixing rules use. The parser turns `sqrt` into a power.
Expression::Functions built_in_functions() {
  const auto of = [](std::size_t count, double (*function)(Arguments)) {
    return [=](Arguments x) {
      return x.size() == count ? function(x) : std::numeric_limits<double>::quiet_NaN();
    };
  };
  return {{"abs", of(1, [](Arguments x) { return std::abs(x[0]); })},
          {"exp", of(1, [](Arguments x) { return std::exp(x[0]); })},
          {"log", of(1, [](Arguments x) { return std::log(x[0]); })},
          {"step", of(1, [](Arguments x) { return x[0] >= 0 ? 1.0 : 0.0; })},
          {"delta", of(1, [](Arguments x) { return x[0] == 0 ? 1.0 : 0.0; })},
          {"min", of(2, [](Arguments x) { return std::min(x[0], x[1]); })},
          {"max", of(2, [](Arguments x) { return std::max(x[0], x[1]); })},
          {"select", of(3, [](Arguments x) { return x[0] != 0 ? x[1] : x[2]; })}};
}

}  // namespace

/// Recursive descent. Each method returns the step that holds its value.
class Expression::Parser {
 public:
  Parser(std::vector<Step>& steps, const std::vector<std::string>& variables, Functions tables)
      : steps_(steps), functions_(std::move(tables)) {
    functions_.merge(built_in_functions());
    steps_.resize(1 + variables.size());
    for (std::size_t k = 0; k < variables.size(); ++k) names_[variables[k]] = k + 1;
    names_["r"] = 0;
  }

  /// A definition applies to the text before it, so the last one is parsed first.
  std::optional<std::size_t> parse(std::string_view text) {
    for (auto end = text.rfind(';'); end != std::string_view::npos; end = text.rfind(';')) {
      const std::string_view definition = text.substr(end + 1);
      text = text.substr(0, end);
      if (definition.empty()) continue;
      const std::size_t equals = definition.find('=');
      const std::size_t value = parse_all(definition.substr(equals + 1));
      names_[std::string(definition.substr(0, equals))] = value;
    }
    const std::size_t result = parse_all(text);
    return is_valid_ ? std::optional(result) : std::nullopt;
  }

 private:
  std::size_t parse_all(std::string_view text) {
    rest_ = text;
    const std::size_t value = sum(0);
    return rest_.empty() ? value : reject();
  }

  std::size_t sum(std::size_t depth) {
    std::size_t value = product(depth);
    while (const char sign = accept("+-")) value = add({sign, {value, product(depth)}});
    return value;
  }

  std::size_t product(std::size_t depth) {
    std::size_t value = factor(depth);
    while (const char sign = accept("*/")) value = add({sign, {value, factor(depth)}});
    return value;
  }

  /// As in OpenMM, -x^2 is -(x^2), and a^b^c is a^(b^c).
  std::size_t factor(std::size_t depth) {
    if (depth > limits::depth) return reject();
    if (accept("-")) return add({'-', {number(0), factor(depth + 1)}});
    const std::size_t base = primary(depth + 1);
    return accept("^") ? add({'^', {base, factor(depth + 1)}}) : base;
  }

  std::size_t primary(std::size_t depth) {
    if (accept("(")) {
      const std::size_t value = sum(depth);
      return accept(")") ? value : reject();
    }
    if (rest_.find_first_of("0123456789.") == 0) {
      double value = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
      rest_.remove_prefix(end - rest_.data());
      return error == std::errc() ? number(value) : reject();
    }
    const std::string name(rest_.substr(0, rest_.find_first_of("+-*/^(),")));
    rest_.remove_prefix(name.size());
    if (!accept("(")) return names_.contains(name) ? names_.at(name) : reject();
    std::vector<std::size_t> arguments{sum(depth)};
    while (accept(",")) arguments.push_back(sum(depth));
    if (!accept(")")) return reject();
    if (name == "sqrt" && arguments.size() == 1) return add({'^', {arguments[0], number(0.5)}});
    return functions_.contains(name) ? add({'f', arguments, 0, functions_.at(name)}) : reject();
  }

  /// Takes the next character if it is among `choices`, and else returns zero.
  char accept(std::string_view choices) {
    if (rest_.empty() || choices.find(rest_[0]) == std::string_view::npos) return 0;
    const char next = rest_[0];
    rest_.remove_prefix(1);
    return next;
  }

  std::size_t add(Step step) {
    steps_.push_back(std::move(step));
    return steps_.size() - 1;
  }

  std::size_t number(double value) { return add({'n', {}, value}); }

  std::size_t reject() {
    is_valid_ = false;
    rest_ = {};
    return 0;
  }

  std::vector<Step>& steps_;
  Functions functions_;
  std::map<std::string, std::size_t> names_;
  std::string_view rest_;
  bool is_valid_ = true;
};

Expression::Expression(const std::string& text, const std::vector<std::string>& variables,
                       Functions tables) {
  result_ = Parser(steps_, variables, std::move(tables)).parse(text);
}

std::optional<PowerSum> Expression::operator()(std::span<const double> values) const {
  if (!result_) return std::nullopt;
  std::vector<Sum> sums{PowerSum{{1, 1}}};
  sums.reserve(steps_.size());
  for (const double value : values) sums.push_back(single_power(value, 0));
  const auto evaluate = [&](const Step& step) -> Sum {
    if (step.operation == 'n') return single_power(step.number, 0);
    if (std::ranges::any_of(step.operands, [&](std::size_t k) { return !sums[k]; })) return {};
    if (step.operation != 'f') {
      return apply_operator(step.operation, *sums[step.operands[0]], *sums[step.operands[1]]);
    }
    std::vector<double> arguments;
    for (const std::size_t k : step.operands) {
      if (std::isnan(arguments.emplace_back(as_number(*sums[k])))) return {};
    }
    return single_power(step.function(arguments), 0);
  };
  while (sums.size() < steps_.size()) sums.push_back(evaluate(steps_[sums.size()]));
  return sums[*result_];
}

}  // namespace roil::openmm
