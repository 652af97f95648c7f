#include "roil/model/expression.hpp"

#include <atomic>
#include <memory>
#include <numbers>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <muParser.h>

#include "roil/model/errors.hpp"

namespace roil {
namespace {

/// A parser with the variables that it reads through pointers. It is not thread-safe, so each
/// thread has its own.
struct BoundParser {
  explicit BoundParser(const std::string& text) {
    parser.DefineConst("pi", std::numbers::pi);
    parser.DefineVar("x", &point.x);
    parser.DefineVar("y", &point.y);
    parser.DefineVar("z", &point.z);
    parser.DefineVar("t", &time);
    parser.SetExpr(text);
  }

  mu::Parser parser;
  Vec3d point{};
  double time = 0;
};

std::atomic<std::size_t> expression_count;

}  // namespace

Expression::Expression(std::string text, std::string_view variables)
    : text_(std::move(text)), id_(expression_count++) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(fmt::format("'{}' is not an expression: {}", text_, cause));
  };
  // muparser would accept a single '=' as an assignment.
  for (std::size_t at = text_.find('=', 1); at != std::string::npos; at = text_.find('=', at + 2)) {
    const bool compares = text_[at + 1] == '=' || text_.find_first_of("<>!", at - 1) == at - 1;
    if (!compares) refuse("write '==' to compare");
  }
  try {
    const BoundParser bound(text_);
    for (const auto& [name, address] : bound.parser.GetUsedVar()) {
      if (name.size() > 1 || variables.find(name) == std::string_view::npos) {
        refuse(fmt::format("'{}' is unknown; it may use {} and pi, and no units", name,
                           fmt::join(variables, ", ")));
      }
      used_variables_ += name;
    }
    bound.parser.Eval();
    if (bound.parser.GetNumResults() != 1) refuse("it has a comma where a decimal point belongs");
  } catch (const mu::ParserError& error) {
    const bool is_truncated = error.GetCode() == mu::ecMISSING_PARENS;
    refuse(error.GetMsg() + (is_truncated
                                 ? "; one that has a comma needs quotes"
                                 : "; write '*' for products, '^' for powers, and no units"));
  }
}

double Expression::operator()(Vec3d point, double time) const {
  thread_local std::vector<std::unique_ptr<BoundParser>> parsers;
  if (parsers.size() <= id_) parsers.resize(id_ + 1);
  std::unique_ptr<BoundParser>& bound = parsers[id_];
  if (!bound) bound = std::make_unique<BoundParser>(text_);
  bound->point = point;
  bound->time = time;
  return bound->parser.Eval();
}

}  // namespace roil
