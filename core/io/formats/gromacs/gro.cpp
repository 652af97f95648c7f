// Reads and writes .gro files.

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "roil/io/formats/common/atom_labels.hpp"
#include "roil/io/formats/common/file_contents.hpp"
#include "roil/io/formats/common/unit_cell.hpp"
#include "roil/io/formats/gromacs/gromacs.hpp"
#include "roil/io/text/records.hpp"

namespace roil::gromacs {
namespace {

constexpr std::size_t label_width = 20, box_width = 10;
/// Atom and residue numbers have five digits, and then wrap around.
constexpr int number_period = 100'000;

/// Columns may have any width. It is the distance between the first two decimal points.
std::size_t column_width(const TextLocation& location, std::string_view line) {
  const std::size_t first = line.find('.', label_width);
  const std::size_t second = first == std::string_view::npos ? first : line.find('.', first + 1);
  if (second == std::string_view::npos) {
    location.fail("expected an atom, with its position from column 21 on");
  }
  return second - first;
}

void read_box(const Record& line, Frame& frame) {
  std::vector<double> v = line.reals(0);
  if (v.size() != 3 && v.size() != 9) line.fail("expected the 3 or 9 numbers of the box");
  v.resize(9);
  if (v == std::vector<double>(9)) return;
  set_box(line, {{{v[0], v[3], v[4]}, {v[5], v[1], v[6]}, {v[7], v[8], v[2]}}}, all_periodic,
          frame);
}

}  // namespace

CoordinateFile read_gro(const std::filesystem::path& path) {
  TextFile file(path);
  file.line("its title");
  const std::size_t count = file.split(file.line("the number of atoms")).count(0);
  CoordinateFile result;
  Frame& frame = result.frame;
  std::size_t width = 0;
  ResidueCounter residues(number_period);
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view line = file.line("its last atom");
    if (i == 0) width = column_width(file.location(), line);
    Record numbers{file.location()};
    for (std::size_t at = label_width; at < line.size() && numbers.size() < 6; at += width) {
      numbers.words.push_back(trim(line.substr(at, width)));
    }
    if (numbers.size() < 3 || line.substr(0, 10).find('.') != std::string_view::npos) {
      numbers.fail(fmt::format("expected atom {} of the {} that line 2 counts", i + 1, count));
    }
    frame.positions.push_back(numbers.vector(0));
    // Tools that add solvent leave its velocities out.
    if (numbers.size() > 3) {
      frame.velocities.resize(i);
      frame.velocities.push_back(numbers.vector(3));
    }
    result.labels.push_back({std::string(trim(line.substr(10, 5))),
                             std::string(trim(line.substr(5, 5))), std::string(line.substr(0, 10)),
                             residues.read(trim(line.substr(0, 5)))});
  }
  if (!frame.velocities.empty()) frame.velocities.resize(count);
  std::string_view last;
  while (last.empty()) last = file.line("its box");
  Record box = file.split(last, '#');
  if (has_touching_numbers(box.words)) split_columns({last}, box_width, box.words);
  if (box.joined().find_first_not_of("0123456789.+-Ee ") != std::string::npos) {
    box.fail(fmt::format("expected the box after the {} atoms that line 2 counts", count));
  }
  read_box(box, frame);
  return result;
}

std::string gro_text(const Topology& topology, const Frame& frame) {
  std::string text = fmt::format("Written by Roil\n{:5}\n", topology.atoms.size());
  for (std::size_t i = 0; i < topology.atoms.size(); ++i) {
    const Atom& atom = topology.atoms[i];
    const Vec3d r = frame.positions[i];
    text += fmt::format("{:5}{:<5.5}{:>5.5}{:5}{:8.3f}{:8.3f}{:8.3f}",
                        topology.residue_number(atom.residue) % number_period,
                        residue_name(topology, atom), atom.name, (i + 1) % number_period, r.x, r.y,
                        r.z);
    if (!frame.velocities.empty()) {
      const Vec3d v = frame.velocities[i];
      text += fmt::format("{:8.4f}{:8.4f}{:8.4f}", v.x, v.y, v.z);
    }
    text += '\n';
  }
  const Box box = frame.box.value_or(Box{}.scaled(0));
  std::vector<double> numbers{box.a.x, box.b.y, box.c.z, 0, 0, box.b.x, 0, box.c.x, box.c.y};
  if (box.b.x == 0 && box.c.x == 0 && box.c.y == 0) numbers.resize(3);
  for (const double number : numbers) text += fmt::format(" {:9.5f}", number);
  return text + '\n';
}

}  // namespace roil::gromacs
