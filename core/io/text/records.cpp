#include "roil/io/text/records.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "roil/io/text/encoding.hpp"
#include "roil/io/text/text_file.hpp"
#include "roil/model/errors.hpp"

namespace roil {

std::string TextLocation::text() const { return fmt::format("{}:{}", file, line); }

void TextLocation::fail(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", text(), cause));
}

void TextLocation::require_at_most(std::size_t count, std::size_t limit,
                                   std::string_view what) const {
  if (count > limit) fail(fmt::format("{} {} are more than the limit of {}", count, what, limit));
}

double TextLocation::real(std::string_view word) const {
  try {
    return parse_real(word);
  } catch (const FieldError& error) {
    fail(error.what());
  }
}

int TextLocation::integer(std::string_view word) const {
  try {
    return parse_integer(word);
  } catch (const FieldError& error) {
    fail(error.what());
  }
}

std::string_view Record::operator[](std::size_t column) const {
  if (column >= size()) {
    fail(fmt::format("expected at least {} values, but found {}: '{}'", column + 1, size(),
                     printable(joined())));
  }
  return words[column];
}

int Record::index(std::size_t column, std::size_t count, std::string_view what) const {
  const int value = integer(column);
  if (value < 1 || static_cast<std::size_t>(value) > count) {
    fail(fmt::format("{} {} is out of range: there are {}", what, value, count));
  }
  return value - 1;
}

std::size_t Record::count(std::size_t column) const {
  const int value = integer(column);
  if (value < 0) fail(fmt::format("a count can't be {}", value));
  return value;
}

std::vector<double> Record::reals(std::size_t first) const {
  std::vector<double> values;
  for (std::size_t column = first; column < size(); ++column) values.push_back(real(column));
  return values;
}

std::string Record::joined(std::size_t first) const {
  std::string text;
  for (std::size_t column = first; column < size(); ++column) {
    if (column > first) text += ' ';
    text += words[column];
  }
  return text;
}

TextFile::TextFile(const std::filesystem::path& path)
    : name_(path.string()), text_(decode_text(read_text(path), name_)), lines_(text_) {}

std::string_view TextFile::line(std::string_view what) {
  const auto found = lines_.next();
  if (!found) fail_for_end(what);
  return found->text;
}

std::optional<Record> TextFile::next_record(char comment_mark) {
  while (const auto found = lines_.next()) {
    Record record = split(found->text, comment_mark);
    if (record.size() > 0) return record;
  }
  return std::nullopt;
}

Record TextFile::record(std::string_view what) {
  auto found = next_record();
  if (!found) fail_for_end(what);
  return std::move(*found);
}

Record TextFile::split(std::string_view line, char comment_mark) const {
  const std::size_t mark = line.find(comment_mark);
  return {location(), split_words(line.substr(0, mark)),
          mark < line.size() ? trim(line.substr(mark + 1)) : ""};
}

void TextFile::fail_for_end(std::string_view what) const {
  if (text_.empty()) TextLocation{name_, 1}.fail("the file is empty");
  location().fail(fmt::format("the file ends before {}; is it cut short?", what));
}

void require_distinct(const TextLocation& location, std::span<const int> atoms) {
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (atoms[i] == atoms[j]) location.fail("this term holds the same atom twice");
    }
  }
}

}  // namespace roil
