#include "roil/driver/console.hpp"

#include <algorithm>
#include <utility>

#include <sys/ioctl.h>
#include <unistd.h>

#include "roil/driver/standard_streams.hpp"

namespace roil::driver {

Console::Console(bool json, bool quiet) : json_(json), quiet_(quiet) {}

Console::Console(Console& shared, std::string label)
    : json_(false), quiet_(true), shared_(&shared), label_(std::move(label)) {}

void Console::result(const Report& report) {
  say(stdout, json_ ? report.to_json() : report.to_text());
}

void Console::result(std::string_view json, std::string_view text) {
  if (json_) {
    note(text);
    say(stdout, json);
  } else if (!quiet_) {
    say(stdout, text);
  }
}

void Console::note(std::string_view lines) {
  if (!quiet_) say(stderr, lines);
}

void Console::warn(const std::string& message) {
  warnings_.push_back(message);
  if (!shared_) return say(stderr, "warning: " + message);
  const std::scoped_lock lock(shared_->mutex_);
  if (std::ranges::count(shared_->warnings_, message) == 0) shared_->warn(message);
}

void Console::error(std::string_view message) {
  if (shared_) return shared_->error(label_ + ": " + std::string(message));
  say(stderr, "error: " + std::string(message));
}

void Console::status(std::string_view line) {
  if (quiet_) return;
  std::fprintf(stderr, "\r%s\033[K", std::string(line.substr(0, columns() - 1)).c_str());
  showing_status_ = true;
}

int Console::columns() const {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void Console::say(std::FILE* stream, std::string_view text) {
  if (is_muted_) return;
  const std::scoped_lock lock(mutex_);
  if (std::exchange(showing_status_, false)) std::fputs("\r\033[K", stderr);
  print_now(stream, std::string(text) + (text.ends_with('\n') ? "" : "\n"));
}

}  // namespace roil::driver
