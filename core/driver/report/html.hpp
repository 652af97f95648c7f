#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace roil::driver {

/// A fragment of HTML. Strings are escaped as they are converted, so users' text can't become
/// markup.
class Html {
 public:
  Html() = default;
  Html(std::string_view text) {
    for (const char c : text) {
      const bool is_special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
      markup_ += is_special ? "&#" + std::to_string(c) + ";" : std::string(1, c);
    }
  }
  Html(const std::string& text) : Html(std::string_view(text)) {}
  Html(const char* text) : Html(std::string_view(text)) {}

  /// Unescaped markup, only for text that the program itself has written.
  static Html markup(std::string_view trusted) {
    Html html;
    html.markup_ = trusted;
    return html;
  }

  /// `opening` is a name with any attributes, as in "div class=plots", and is trusted too.
  static Html tag(std::string_view opening, const Html& inside) {
    const std::string name(opening.substr(0, opening.find(' ')));
    return markup(std::string("<").append(opening) + ">" + inside.markup_ + "</" + name + ">\n");
  }

  /// Each item in a tag of its own.
  static Html each(std::string_view opening, const std::vector<std::string>& items) {
    Html html;
    for (const std::string& item : items) html += tag(opening, item);
    return html;
  }

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }
  friend Html operator+(Html first, const Html& second) { return first += second; }

  const std::string& text() const { return markup_; }
  bool empty() const { return markup_.empty(); }

 private:
  std::string markup_;
};

}  // namespace roil::driver
