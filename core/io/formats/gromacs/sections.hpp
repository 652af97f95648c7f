#pragma once

// Divides a preprocessed topology into its sections, such as [ atoms ] and [ bonds ].

#include <string>
#include <string_view>
#include <vector>

#include "roil/io/formats/gromacs/preprocessor.hpp"
#include "roil/io/text/records.hpp"

namespace roil::gromacs {

/// A directive such as "[ bonds ]", and the lines below it.
struct Section {
  TextLocation location;
  std::string name;
  std::vector<Record> lines;
  bool in_leap_order = false;  ///< Whether these are dihedrals whose atoms `grompp` reorders.
};

/// Whether a word in the position of a number is a remark, and not a number or an attempt at one.
bool is_remark(std::string_view word);

/// Moves the lines out of `text`. As in `grompp`, anything before the first directive is ignored,
/// and so are the words after a line's last number.
std::vector<Section> split_sections(Preprocessor& text);

}  // namespace roil::gromacs
