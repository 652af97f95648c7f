#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "roil/model/units.hpp"

namespace roil {

/// A command's result, built once and shown either as JSON or as text for people. It is a scalar, a
/// list, or named fields in the order in which they were added.
class Report {
 public:
  Report() = default;
  Report(double number) : scalar_(number) {}
  Report(std::string text) : scalar_(std::move(text)) {}
  Report(std::string_view text) : Report(std::string(text)) {}
  Report(const char* text) : Report(std::string(text)) {}
  Report(bool flag) : scalar_(flag) {}
  template <std::integral Integer>
  Report(Integer number) : scalar_(static_cast<std::int64_t>(number)) {}

  template <class Items>
  static Report list(const Items& items) {
    Report report;
    report.form_ = Form::list;
    for (const auto& item : items) report.children_.emplace_back(item);
    return report;
  }

  /// With no fields yet.
  static Report object();

  /// In JSON these are bare numbers. The first takes a value in the model's units.
  static Report measure(double value, Quantity quantity, const UnitSystem& units, int digits = 6);
  static Report measure(double number, std::string_view unit, int digits = 6);
  static Report bytes(double count);

  /// The field called `name`, which is added if need be. Adding another ends the reference.
  Report& operator[](std::string_view name);

  /// Has the text give this one line, whatever the JSON holds.
  void show_as(std::string line) { shown_ = std::move(line); }

  /// Numbers read back to the same double.
  std::string to_json() const;
  std::string to_text() const;

 private:
  friend struct JsonWriter;
  enum class Form { scalar, list, object };

  bool is_one_line() const;
  std::string as_one_line() const;
  std::string as_lines(const std::string& indent) const;

  std::variant<std::monostate, bool, std::int64_t, double, std::string> scalar_;
  std::string shown_;
  Form form_ = Form::scalar;
  std::vector<std::string> names_;
  std::vector<Report> children_;
  std::map<std::string, std::size_t, std::less<>>
      index_of_;  ///< A run may have thousands of stages.
};

}  // namespace roil
