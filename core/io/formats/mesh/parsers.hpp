#pragma once

// VTK's readers take a cut file for a whole one, or crash on it, and they stumble over much that
// real programs write. Each function here checks a file's bytes and gives them in a form that its
// reader takes. It throws InputError with the cause.

#include <string>

namespace roil::mesh_files {

std::string plain_stl(std::string bytes);
std::string plain_obj(std::string bytes);
std::string plain_ply(std::string bytes);

}  // namespace roil::mesh_files
