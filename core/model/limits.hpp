#pragma once

#include <cstddef>

// The most that an input may ask for, so that a small file can't take all memory or time.
// docs/limits.md lists them.
namespace roil::limits {

inline constexpr std::size_t deck_bytes = 4'000'000, deck_values = 200'000;
/// Of the copies that anchors and aliases make, as they lie in memory.
inline constexpr std::size_t deck_copied_bytes = 200'000'000;
/// Of a deck's lists and maps, a selection's parentheses, and a topology's conditions and includes.
inline constexpr std::size_t depth = 64;

inline constexpr std::size_t file_bytes = 16'000'000'000;
/// For a gzipped file or a pipe, whose size shows only as it is read.
inline constexpr std::size_t unpacked_bytes = 1'000'000'000;

inline constexpr std::size_t includes = 10'000, bytes_included_again = 8'000'000;
inline constexpr std::size_t words_from_macros = 20'000'000;

inline constexpr std::size_t atoms = 30'000'000, bonded_types = 1'000'000;
/// Of the rows of a Lennard-Jones table. A force field may define more, if the system doesn't use
/// them. Check it before making anything that grows with its square.
inline constexpr std::size_t atom_types = 4096;
inline constexpr std::size_t eam_elements = 128;

}  // namespace roil::limits
