// Reads an mmCIF file. This is the only file that includes gemmi. It uses just the parser, which
// keeps the order of the atoms and compiles in a fraction of the time that gemmi's structures take.

#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include <gemmi/cif.hpp>

#include "roil/io/formats/common/atom_labels.hpp"
#include "roil/io/formats/common/file_contents.hpp"
#include "roil/io/formats/common/unit_cell.hpp"
#include "roil/io/formats/common/units.hpp"
#include "roil/io/formats/pdb/pdb.hpp"
#include "roil/io/text/records.hpp"
#include "roil/model/errors.hpp"

namespace roil::pdb {
namespace {

namespace cif = gemmi::cif;

/// A number may end with its uncertainty, as in "12.5(3)".
double number(const TextLocation& location, std::string_view text) {
  return location.real(text.substr(0, text.find('(')));
}

std::size_t line_of(cif::Block& block, const std::string& tag) {
  return block.find_values(tag).item()->line_number;
}

std::optional<Box> read_cell(const std::string& file, cif::Block& block) {
  cif::Table cell = block.find(
      "_cell.", {"length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"});
  if (cell.length() == 0 || cif::is_null(cell[0][0])) return std::nullopt;
  const TextLocation location{file, line_of(block, "_cell.length_a")};
  const auto three = [&](int first) {
    return Vec3d{number(location, cell[0][first]), number(location, cell[0][first + 1]),
                 number(location, cell[0][first + 2])};
  };
  if (three(0).x <= 1) return std::nullopt;
  return box_from_cell(location, three(0) * angstrom, three(3));
}

}  // namespace

CoordinateFile read_mmcif(const std::filesystem::path& path) {
  const TextFile file(path);
  const std::string_view text = file.text();
  cif::Document document;
  try {
    document = cif::read_memory(text.data(), text.size(), file.name().c_str());
  } catch (const std::runtime_error& error) {
    throw InputError(error.what());
  }
  if (document.blocks.empty()) file.fail_for_end("its first block");
  cif::Block& block = document.blocks.front();
  enum Column {
    x,
    y,
    z,
    name,
    residue,
    chain,
    number_in_chain,
    author_number,
    alt_id,
    model,
    author_chain,
    insertion
  };
  cif::Table sites = block.find(
      "_atom_site.", {"Cartn_x", "Cartn_y", "Cartn_z", "?label_atom_id", "?label_comp_id",
                      "?label_asym_id", "?label_seq_id", "?auth_seq_id", "?label_alt_id",
                      "?pdbx_PDB_model_num", "?auth_asym_id", "?pdbx_PDB_ins_code"});
  if (sites.length() == 0) {
    TextLocation{file.name(), 1}.fail(
        "there is no _atom_site.Cartn_x; Roil reads mmCIF, not a crystal's CIF");
  }
  const TextLocation location{file.name(), line_of(block, "_atom_site.Cartn_x")};
  const auto word = [](cif::Table::Row row, Column column) {
    return row.has2(column) ? row.str(column) : "";
  };

  CoordinateFile result{{.box = read_cell(file.name(), block)}};
  std::string last_residue, kept_alternative;
  ResidueCounter numbers(std::numeric_limits<int>::max());
  for (const cif::Table::Row row : sites) {
    if (word(row, model) != word(sites[0], model)) break;
    const std::string id = word(row, chain) + ' ' + word(row, number_in_chain) + ' ' +
                           word(row, author_number) + ' ' + word(row, insertion);
    if (id != last_residue || kept_alternative.empty()) kept_alternative = word(row, alt_id);
    last_residue = id;
    if (!word(row, alt_id).empty() && word(row, alt_id) != kept_alternative) continue;
    result.frame.positions.push_back(Vec3d{number(location, word(row, x)),
                                           number(location, word(row, y)),
                                           number(location, word(row, z))} *
                                     angstrom);
    // The author's numbers and chains are those of the same structure's PDB file.
    const auto either = [&](Column first, Column second) {
      return word(row, row.has2(first) ? first : second);
    };
    result.labels.push_back({word(row, name), word(row, residue), id,
                             numbers.read(either(author_number, number_in_chain)),
                             single_letter(either(author_chain, chain)),
                             single_letter(word(row, insertion))});
  }
  return result;
}

}  // namespace roil::pdb
