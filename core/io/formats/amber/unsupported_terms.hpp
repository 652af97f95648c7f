#pragma once

// Two checks that together keep any term of a prmtop from being dropped in silence.

#include "roil/io/formats/amber/prmtop_file.hpp"

namespace roil::amber {

/// Throws one InputError that names every term that Roil doesn't compute, and every section that it
/// doesn't know.
void refuse_unsupported_terms(const PrmtopFile& file);

/// Throws InputError if the sections that Roil doesn't use are cut short. Terms such as CMAP come
/// after them, and would be lost.
void check_unused_sections(const PrmtopFile& file, const Pointers& pointers);

}  // namespace roil::amber
