#include "roil/io/output/report.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace roil {

using Json = nlohmann::ordered_json;

struct JsonWriter {
  Json operator()(std::monostate) const { return nullptr; }

  template <class Scalar>
  Json operator()(const Scalar& scalar) const {
    return scalar;
  }

  static Json convert(const Report& report) {
    if (report.form_ == Report::Form::scalar) return std::visit(JsonWriter(), report.scalar_);
    if (report.form_ == Report::Form::list) {
      Json::array_t items(report.children_.size());
      std::ranges::transform(report.children_, items.begin(), convert);
      return items;
    }
    Json::object_t fields;
    fields.reserve(report.names_.size());
    for (std::size_t i = 0; i < report.names_.size(); ++i) {
      fields.emplace_back(report.names_[i], convert(report.children_[i]));
    }
    return fields;
  }
};

Report Report::object() {
  Report report;
  report.form_ = Form::object;
  return report;
}

Report Report::measure(double value, Quantity quantity, const UnitSystem& units, int digits) {
  return measure(value * units.scale(quantity), units.unit(quantity), digits);
}

Report Report::measure(double number, std::string_view unit, int digits) {
  Report report(number);
  report.display_text_ = fmt::format("{:.{}g}{}{}", number, digits, unit.empty() ? "" : " ", unit);
  return report;
}

Report Report::bytes(double count) {
  constexpr std::array units = {"B", "kB", "MB", "GB", "TB"};
  // An estimate for an absurd run may not fit an integer.
  Report report = count < 0x1p63 ? Report(static_cast<std::int64_t>(count)) : Report(count);
  std::size_t unit = 0;
  for (; count >= 999.5 && unit + 1 < units.size(); ++unit) count /= 1000;
  report.display_text_ = measure(count, units[unit], 3).display_text_;
  return report;
}

Report& Report::operator[](std::string_view name) {
  const auto [found, is_new] = index_of_.emplace(name, names_.size());
  if (!is_new) return children_[found->second];
  form_ = Form::object;
  names_.emplace_back(name);
  return children_.emplace_back();
}

std::string Report::to_json() const {
  return JsonWriter::convert(*this).dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string Report::to_text() const { return as_lines(""); }

bool Report::is_one_line() const {
  if (!display_text_.empty()) return true;
  return names_.empty() && std::all_of(children_.begin(), children_.end(),
                                       [](const Report& item) { return item.children_.empty(); });
}

std::string Report::as_one_line() const {
  if (!display_text_.empty()) return display_text_;
  if (const auto* text = std::get_if<std::string>(&scalar_)) return *text;
  if (const auto* number = std::get_if<double>(&scalar_)) return measure(*number, "").display_text_;
  if (const auto* number = std::get_if<std::int64_t>(&scalar_)) return std::to_string(*number);
  if (const auto* flag = std::get_if<bool>(&scalar_)) return *flag ? "yes" : "no";
  std::string line;
  for (const Report& item : children_) line += (line.empty() ? "" : ", ") + item.as_one_line();
  return line.empty() ? "none" : line;
}

std::string Report::as_lines(const std::string& indent) const {
  std::size_t width = 0;
  for (const std::string& name : names_) width = std::max(width, name.size());
  std::string lines;
  for (std::size_t i = 0; i < children_.size(); ++i) {
    const Report& child = children_[i];
    const std::string label = form_ == Form::list ? "-" : names_[i] + ":";
    if (child.is_one_line()) {
      std::istringstream text(child.as_one_line());
      std::string line;
      std::getline(text, line);
      lines += fmt::format("{}{:<{}} {}\n", indent, label, width + 1, line);
      while (std::getline(text, line)) {
        lines += fmt::format("{}{:<{}} {}\n", indent, "", width + 1, line);
      }
    } else if (form_ == Form::list) {
      lines += child.as_lines(indent + "  ").replace(indent.size(), 1, label);
    } else {
      lines += indent + label + '\n' + child.as_lines(indent + "  ");
    }
  }
  return lines;
}

}  // namespace roil
