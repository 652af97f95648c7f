#pragma once

#include "roil/io/formats/gromacs/preprocessor.hpp"

namespace roil::gromacs {

/// A directive such as "[ bonds ]", and the lines below it.
struct Block {
  Place place;
  std::string name;
  std::vector<Record> lines;
  bool in_leap_order = false;  ///< Whether these are dihedrals whose atoms `grompp` reorders.
};

/// Whether a word where a number may stand is none, and was not meant as one.
bool is_remark(std::string_view word);

/// Takes the lines out of `text`. As in `grompp`, what stands before the first directive is a
/// banner, and words after a line's last number are a remark.
std::vector<Block> split_blocks(Preprocessor& text);

}  // namespace roil::gromacs
