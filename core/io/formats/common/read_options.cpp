#include "roil/io/formats/common/read_options.hpp"

#include <string>
#include <string_view>

#include "roil/model/molecules/elements.hpp"

namespace roil {

Atom atom_of_type(const std::string& name, std::string_view symbol, double stated_mass,
                  const ReadOptions& options) {
  Atom atom{.name = name, .mass = stated_mass};
  if (!options.units.is_reduced()) atom.element = element_from_symbol(symbol);
  if (const auto given = options.masses.find(name); given != options.masses.end()) {
    atom.mass = given->second;
  }
  if (atom.mass == 0) atom.mass = element_mass(atom.element);
  return atom;
}

}  // namespace roil
