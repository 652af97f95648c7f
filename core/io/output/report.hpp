#pragma once

// The result of a command, which is printed either as JSON or as text.

#include <concepts>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "roil/model/units.hpp"

namespace roil {

/// A JSON-like tree: a scalar, a list, or an object whose fields keep the order in which they were
/// added.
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

  /// An object without fields.
  static Report object();

  /// A number that the text shows with its unit, and JSON without. This overload converts `value`
  /// from the model's units.
  static Report measure(double value, Quantity quantity, const UnitSystem& units, int digits = 6);
  static Report measure(double number, std::string_view unit, int digits = 6);
  /// A size that the text shows as "1.5 GB", and JSON as a number of bytes.
  static Report bytes(double count);

  /// The field called `name`, which is added if it is missing. Adding another field invalidates the
  /// reference.
  Report& operator[](std::string_view name);

  /// Sets the line that the text shows for this node. JSON is not affected.
  void show_as(std::string line) { display_text_ = std::move(line); }

  /// Numbers have enough digits to read back to the same double.
  std::string to_json() const;
  std::string to_text() const;

 private:
  friend struct JsonWriter;
  enum class Form { scalar, list, object };

  bool is_one_line() const;
  std::string as_one_line() const;
  std::string as_lines(const std::string& indent) const;

  std::variant<std::monostate, bool, std::int64_t, double, std::string> scalar_;
  std::string display_text_;
  Form form_ = Form::scalar;
  std::vector<std::string> names_;
  std::vector<Report> children_;
  /// Finds a field without a linear search, since a run may have thousands of stages.
  std::map<std::string, std::size_t, std::less<>> index_of_;
};

}  // namespace roil
