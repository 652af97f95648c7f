#pragma once

#include <cstdio>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "roil/io/output/report.hpp"

namespace roil::driver {

/// All of a program's printing. Results go to standard output, and the rest to standard error.
class Console {
 public:
  Console(bool json, bool quiet);
  /// The console of an ensemble's member. It passes on to `shared` only errors, prefixed with
  /// `label`, and warnings that no other member has given.
  Console(Console& shared, std::string label);

  /// While it is muted it prints nothing, and still keeps the warnings.
  void mute(bool is_muted) { is_muted_ = is_muted; }

  /// Prints a command's result, as JSON or as text.
  void result(const Report& report);
  /// Prints a result that has separate JSON and text forms. `--quiet` silences the text.
  void result(std::string_view json, std::string_view text);

  /// Prints a requested document, such as the help, whatever `--json` and `--quiet` say.
  void document(std::string_view text) { say(stdout, text); }

  /// `--quiet` silences notes and the status line, but no warning or error.
  void note(std::string_view lines);
  void warn(const std::string& message);
  void error(std::string_view message);

  /// Shows `line` on a terminal until anything else is printed.
  void status(std::string_view line);

  /// The width of the terminal that standard error goes to, or zero if it goes elsewhere.
  int columns() const;
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void say(std::FILE* stream, std::string_view text);

  bool json_, quiet_, is_muted_ = false;
  Console* shared_ = nullptr;
  std::string label_;
  std::recursive_mutex mutex_;
  bool showing_status_ = false;
  std::vector<std::string> warnings_;
};

}  // namespace roil::driver
