// Amber's text restart: a title, the number of atoms, and then in the format 6F12.7 the positions,
// optional velocities and an optional box.

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "roil/io/formats/amber/restart.hpp"
#include "roil/io/formats/amber/units.hpp"
#include "roil/io/formats/common/file_contents.hpp"
#include "roil/io/text/fields.hpp"
#include "roil/model/errors.hpp"

namespace roil::amber {
namespace {

constexpr std::size_t field_width = 12;

std::size_t read_atom_count(TextLines& lines) {
  const auto title = lines.next();
  if (!title) throw FieldError("the file is empty");
  if (title->text.starts_with("%VERSION") || title->text.starts_with("%FLAG")) {
    throw FieldError("this is a prmtop; are topology and coordinates swapped?");
  }
  const auto line = lines.next();
  if (!line) throw FieldError("the file is cut short after its title");
  const auto words = split_words(line->text);
  if (words.empty() || words[0].find_first_not_of("0123456789") != std::string_view::npos) {
    throw FieldError(
        "expected the number of atoms below the title, as in an inpcrd or rst7 file; for a "
        "trajectory "
        "(mdcrd), have cpptraj write one frame as a restart");
  }
  return parse_integer(words[0]);
}

struct RestartNumbers {
  std::vector<double> values;
  std::size_t on_last_line = 0;
  Line last_line{};
};

RestartNumbers read_numbers(TextLines& lines) {
  RestartNumbers numbers;
  std::vector<std::string_view> fields;
  while (const auto line = lines.next()) {
    split_numbers(*line, field_width, fields);
    if (fields.empty()) continue;
    for (const std::string_view field : fields) numbers.values.push_back(parse_real(field));
    numbers.on_last_line = fields.size();
    numbers.last_line = *line;
  }
  return numbers;
}

/// Old files give a rectangular box by its three lengths alone.
bool ends_with_box(const RestartNumbers& numbers, std::size_t per_block) {
  const std::vector<double>& values = numbers.values;
  const std::size_t before = values.size() - numbers.on_last_line;
  const bool box_sized =
      numbers.on_last_line == 6 || (numbers.on_last_line == 3 && numbers.last_line.terminated);
  if (!box_sized || (before != per_block && before != 2 * per_block)) return false;
  if (values.size() != 2 * per_block) return true;
  // With one or two atoms this line may be the velocities too. But 5 in Amber's units is 10 km/s,
  // and the lengths and angles of a box are larger numbers.
  return std::all_of(values.end() - 3, values.end(), [](double value) { return value > 5; });
}

Restart parse_restart_lines(const std::string& path, TextLines& lines, std::size_t atom_count) {
  check_atom_count(path + ":2", read_atom_count(lines), atom_count);
  RestartNumbers numbers = read_numbers(lines);
  std::vector<double>& values = numbers.values;
  const std::size_t per_block = 3 * atom_count;

  Restart restart;
  if (ends_with_box(numbers, per_block)) {
    restart.cell.assign(values.end() - numbers.on_last_line, values.end());
    restart.cell.resize(6, 90);
    restart.cell_location = fmt::format("{}:{}", path, numbers.last_line.number);
    values.resize(values.size() - numbers.on_last_line);
  }
  if (values.size() < per_block) {
    throw FieldError(fmt::format("the file is cut short: it has positions for {} of {} atoms",
                                 values.size() / 3, atom_count));
  }
  if (values.size() != per_block && values.size() != 2 * per_block) {
    throw FieldError(
        fmt::format("{} numbers follow the positions, but velocities take {} and a box takes 6; {}",
                    values.size() - per_block, per_block,
                    values.size() < 2 * per_block + 6 ? "is the file cut short?"
                                                      : "does it hold several frames?"));
  }
  restart.positions.assign(values.begin(), values.begin() + per_block);
  restart.velocities.assign(values.begin() + per_block, values.end());
  for (double& velocity : restart.velocities) velocity *= time_units_per_ps;
  return restart;
}

}  // namespace

Restart parse_text_restart(const std::string& path, std::string_view text, std::size_t atom_count) {
  TextLines lines(text);
  try {
    return parse_restart_lines(path, lines, atom_count);
  } catch (const FieldError& error) {
    throw InputError(
        fmt::format("{}:{}: {}", path, std::max<std::size_t>(lines.count(), 1), error.what()));
  }
}

}  // namespace roil::amber
