#pragma once

// The layout of Amber's files of settings: a title, Fortran namelists, and further lines.

#include <filesystem>
#include <string>
#include <vector>

namespace roil::amber {

/// A `place` is "FILE:LINE". A word that belongs to no name is a value with an empty name.
struct Assignment {
  std::string place, name;
  std::string value;  ///< Without quotes. Blanks separate the items of a list.
};

struct Namelist {
  std::string place, name;  ///< The name is in lower case, without its `&`.
  std::vector<Assignment> assignments;
};

struct PlainLine {
  std::string place, text;
};

struct NamelistFile {
  std::vector<Namelist> namelists;
  /// The lines outside namelists, after the first of those, without blank lines and comments.
  std::vector<PlainLine> lines;
};

/// Commas between settings are optional, and `!` starts a comment. Throws InputError.
NamelistFile read_namelists(const std::filesystem::path& path);

}  // namespace roil::amber
