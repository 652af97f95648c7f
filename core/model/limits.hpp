#pragma once

#include <cstddef>

// The most that an input may ask for, so that a small file can't take all memory or time.
// docs/limits.md lists them.
namespace roil::limits {

/// The size of a deck's file, and the number of its YAML nodes with aliases expanded.
inline constexpr std::size_t deck_bytes = 4'000'000, deck_values = 200'000;
/// The memory that the expansion of YAML anchors and aliases may take.
inline constexpr std::size_t deck_copied_bytes = 200'000'000;
/// The nesting depth of a deck's lists and maps, of a selection's parentheses, and of a GROMACS
/// topology's #ifdef and #include.
inline constexpr std::size_t depth = 64;

/// The size of any other input file.
inline constexpr std::size_t file_bytes = 16'000'000'000;
/// The size of the contents of a gzipped file or a pipe, which is known only after reading.
inline constexpr std::size_t unpacked_bytes = 1'000'000'000;

/// For the GROMACS preprocessor: the number of #include lines, the bytes of files that are included
/// more than once, and the words that macros expand to.
inline constexpr std::size_t includes = 10'000, bytes_included_again = 8'000'000;
inline constexpr std::size_t words_from_macros = 20'000'000;

inline constexpr std::size_t atoms = 30'000'000, bonded_types = 1'000'000;
/// The lattice sites that one step of `system.build` may try.
inline constexpr std::size_t lattice_sites = 300'000'000;
/// For importing a LAMMPS script: the commands that it executes, its runs, the bytes of formulas
/// and substitutions that are evaluated, and the atom types that it gives pair coefficients.
inline constexpr std::size_t script_commands = 200'000, imported_stages = 2000;
inline constexpr std::size_t formula_bytes = 20'000'000, imported_types = 200;
/// The operations in the expression of a collective variable, and the pairs of atoms that a
/// coordination number counts.
inline constexpr std::size_t formula_operations = 1000, coordination_pairs = 100'000'000;
/// The rows of a Lennard-Jones table. A force field may define more types, if the system doesn't
/// use them. Check this before allocating anything that grows with its square.
inline constexpr std::size_t atom_types = 4096;
/// The atoms whose nonbonded terms change in an alchemical run, and its states.
inline constexpr std::size_t alchemical_atoms = 2000, alchemical_states = 1000;
/// The elements of a many-body potential.
inline constexpr std::size_t eam_elements = 128;
/// For a neuroevolution potential: `n_max` and `basis_size`, `l_max`, and the neurons.
inline constexpr std::size_t nep_order = 19, nep_degree = 8, nep_neurons = 200;

}  // namespace roil::limits
