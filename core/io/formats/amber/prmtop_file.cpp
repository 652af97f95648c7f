#include "roil/io/formats/amber/prmtop_file.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include <fmt/format.h>

#include "roil/io/formats/amber/amber.hpp"
#include "roil/io/text/encoding.hpp"
#include "roil/io/text/fields.hpp"
#include "roil/io/text/text_file.hpp"
#include "roil/model/errors.hpp"

namespace roil::amber {
namespace {

constexpr std::string_view flag_mark = "%FLAG", format_mark = "%FORMAT", comment_mark = "%COMMENT";
constexpr std::size_t line_width = 80;

struct FortranFormat {
  bool is_text;
  std::size_t width;
};

/// Reads descriptors such as (20a4), (10I8), (5E16.8) and (8(F9.5)).
std::optional<FortranFormat> parse_format(std::string_view descriptor) {
  const auto letter = descriptor.find_first_of("AaIiEeFfDdGg");
  if (letter == std::string_view::npos) return std::nullopt;
  FortranFormat format{descriptor[letter] == 'A' || descriptor[letter] == 'a', 0};
  std::from_chars(descriptor.data() + letter + 1, descriptor.data() + descriptor.size(),
                  format.width);
  return format.width > 0 ? std::optional(format) : std::nullopt;
}

}  // namespace

template <class Visit>
void Section::for_each_line(Visit visit) const {
  TextLines lines = body_;
  while (const auto line = lines.next()) {
    if (line->text.starts_with(flag_mark)) return;
    if (!line->text.starts_with(format_mark) && !line->text.starts_with(comment_mark)) visit(*line);
  }
}

/// Calls `visit(field, line_number)` for each value.
template <class Visit>
void Section::for_each_field(Visit visit) const {
  const auto format = parse_format(format_);
  if (!format) fail_on_line(line(), "expected a %FORMAT line such as %FORMAT(5E16.8)");
  const auto split = format->is_text ? split_columns : split_numbers;
  std::vector<std::string_view> fields;
  for_each_line([&](const Line& line) {
    try {
      split(line, format->width, fields);
      for (const std::string_view field : fields) visit(field, line.number);
    } catch (const FieldError& error) {
      fail_on_line(line.number, error.what());
    }
  });
}

template <class Parse>
auto Section::values(std::size_t count, Parse parse) const {
  std::vector<decltype(parse(""))> parsed;
  for_each_field([&](std::string_view field, std::size_t) { parsed.push_back(parse(field)); });
  if (parsed.size() != count) check_size(count);
  return parsed;
}

std::vector<int> Section::integers(std::size_t count) const { return values(count, parse_integer); }

std::vector<double> Section::reals(std::size_t count) const { return values(count, parse_real); }

std::vector<std::string> Section::names(std::size_t count) const {
  if (size() >= count) {
    return values(count, [](std::string_view field) { return std::string(field); });
  }
  // Molecules that never had a PDB file may have blank names, which don't show at a line's end.
  const std::size_t width = parse_format(format_).value().width;
  std::vector<std::string> names;
  std::vector<std::string_view> fields;
  for_each_line([&](const Line& line) {
    split_columns(line, width, fields);
    fields.resize(std::max(fields.size(), line_width / width));
    names.insert(names.end(), fields.begin(), fields.end());
  });
  while (names.size() > count && names.back().empty()) names.pop_back();
  if (names.size() != count) check_size(count);
  return names;
}

void Section::check_size(std::size_t count) const {
  const std::size_t found = size();
  if (found == count) return;
  const bool cut = found < count && this == &file_->sections().back();
  fail(count, fmt::format("{}expected {} values, but found {}",
                          cut ? "the file is cut short: " : "", count, found));
}

std::size_t Section::size() const {
  std::size_t count = 0;
  for_each_field([&](std::string_view, std::size_t) { ++count; });
  return count;
}

bool Section::is_all_zero() const {
  bool zero = true;
  for_each_line([&](const Line& line) {
    zero = zero && line.text.find_first_not_of(" 0.+-EeDd") == std::string_view::npos;
  });
  return zero;
}

void Section::fail(std::size_t index, std::string_view cause) const {
  std::size_t line_of_value = line(), seen = 0;
  for_each_field([&](std::string_view, std::size_t number) {
    if (seen++ <= index) line_of_value = number;
  });
  fail_on_line(line_of_value, cause);
}

void Section::fail_on_line(std::size_t number, std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}: {}", file_->path(), number, name_, cause));
}

PrmtopFile::PrmtopFile(const std::filesystem::path& path)
    : path_(path.string()), text_(decode_text(read_text(path), path_)) {
  TextLines lines(text_);
  while (const auto line = lines.next()) {
    if (line->text.starts_with(flag_mark)) {
      const Section section(*this, trim(line->text.substr(flag_mark.size())), lines);
      if (!line->terminated) section.fail_on_line(line->number, "the file is cut short");
      if (const Section* first = find(section.name())) {
        section.fail_on_line(line->number,
                             fmt::format("this section is also on line {}", first->line()));
      }
      sections_.push_back(section);
    } else if (line->text.starts_with(format_mark) && !sections_.empty()) {
      sections_.back().format_ = line->text.substr(format_mark.size());
    }
  }
  line_count_ = lines.count();
  if (text_.empty()) throw InputError(path_ + ":1: the file is empty");
  if (!sections_.empty()) return;
  if (is_amber_6_prmtop(text_)) {
    throw InputError(path_ +
                     ":1: this prmtop has the format of Amber 6, without %FLAG lines; load it in "
                     "ParmEd and save it with 'outparm'");
  }
  throw InputError(
      path_ +
      ":1: there is no %FLAG line, so this is not a whole prmtop; is it cut short, or are topology "
      "and coordinates swapped?");
}

const Section* PrmtopFile::find(std::string_view name) const {
  const auto found = std::find_if(sections_.begin(), sections_.end(),
                                  [&](const Section& section) { return section.name() == name; });
  return found == sections_.end() ? nullptr : &*found;
}

const Section& PrmtopFile::operator[](std::string_view name) const {
  if (const Section* section = find(name)) return *section;
  throw InputError(fmt::format("{}:{}: the file ends without a section {}; is it cut short?", path_,
                               line_count_, name));
}

// Amber 6 has twelve counts below the title, where a restart has two numbers at most.
bool is_amber_6_prmtop(std::string_view text) {
  TextLines lines(text);
  lines.next();
  const auto counts = lines.next();
  return counts && counts->text.size() == 72 &&
         counts->text.find_first_not_of(" 0123456789") == std::string_view::npos;
}

Pointers::Pointers(const PrmtopFile& file) {
  // NUMEXTRA and NCOPY, the 31st and 32nd, came later and may be absent.
  const Section& section = file["POINTERS"];
  std::vector<int> values = section.integers(std::max<std::size_t>(section.size(), 30));
  values.resize(32);
  const auto at = [&](std::size_t index, int least = 0) {
    if (values[index] < least) {
      section.fail(index, fmt::format("value {} is {}, but must be at least {}", index + 1,
                                      values[index], least));
    }
    return static_cast<std::size_t>(values[index]);
  };
  atoms = at(0, 1);
  types = at(1, 1);
  bonds = {at(2), at(12)};
  angles = {at(4), at(13)};
  torsions = {at(6), at(14)};
  locally_enhanced = at(9) == 1 || at(31) > 1;
  exclusions = at(10);
  residues = at(11, 1);
  bond_types = at(15);
  angle_types = at(16);
  torsion_types = at(17);
  perturbed = at(20) > 0;
  periodic = at(27) > 0;
  capped = at(29) > 0;
}

}  // namespace roil::amber
