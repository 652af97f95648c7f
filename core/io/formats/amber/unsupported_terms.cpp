#include "roil/io/formats/amber/unsupported_terms.hpp"

#include <algorithm>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/model/errors.hpp"

namespace roil::amber {
namespace {

constexpr std::string_view computed_sections[] = {"POINTERS",
                                                  "ATOM_NAME",
                                                  "CHARGE",
                                                  "ATOMIC_NUMBER",
                                                  "MASS",
                                                  "ATOM_TYPE_INDEX",
                                                  "RESIDUE_LABEL",
                                                  "RESIDUE_POINTER",
                                                  "NUMBER_EXCLUDED_ATOMS",
                                                  "EXCLUDED_ATOMS_LIST",
                                                  "NONBONDED_PARM_INDEX",
                                                  "LENNARD_JONES_ACOEF",
                                                  "LENNARD_JONES_BCOEF",
                                                  "LENNARD_JONES_CCOEF",
                                                  "BOND_FORCE_CONSTANT",
                                                  "BOND_EQUIL_VALUE",
                                                  "BONDS_INC_HYDROGEN",
                                                  "BONDS_WITHOUT_HYDROGEN",
                                                  "ANGLE_FORCE_CONSTANT",
                                                  "ANGLE_EQUIL_VALUE",
                                                  "ANGLES_INC_HYDROGEN",
                                                  "ANGLES_WITHOUT_HYDROGEN",
                                                  "DIHEDRAL_FORCE_CONSTANT",
                                                  "DIHEDRAL_PERIODICITY",
                                                  "DIHEDRAL_PHASE",
                                                  "DIHEDRALS_INC_HYDROGEN",
                                                  "DIHEDRALS_WITHOUT_HYDROGEN",
                                                  "SCEE_SCALE_FACTOR",
                                                  "SCNB_SCALE_FACTOR",
                                                  "CMAP_COUNT",
                                                  "CMAP_RESOLUTION",
                                                  "CMAP_INDEX",
                                                  "CHARMM_CMAP_COUNT",
                                                  "CHARMM_CMAP_RESOLUTION",
                                                  "CHARMM_CMAP_INDEX",
                                                  "CHARMM_UREY_BRADLEY_COUNT",
                                                  "CHARMM_UREY_BRADLEY",
                                                  "CHARMM_UREY_BRADLEY_FORCE_CONSTANT",
                                                  "CHARMM_UREY_BRADLEY_EQUIL_VALUE",
                                                  "CHARMM_NUM_IMPROPERS",
                                                  "CHARMM_IMPROPERS",
                                                  "CHARMM_NUM_IMPR_TYPES",
                                                  "CHARMM_IMPROPER_FORCE_CONSTANT",
                                                  "CHARMM_IMPROPER_PHASE",
                                                  "LENNARD_JONES_14_ACOEF",
                                                  "LENNARD_JONES_14_BCOEF",
                                                  "RESIDUE_NUMBER",
                                                  "RESIDUE_CHAINID",
                                                  "RESIDUE_ICODE"};

/// Sections with no energy term: notes, radii for implicit solvent, and what came from a PDB file.
constexpr std::string_view unused_sections[] = {
    "TITLE",      "CTITLE",           "FORCE_FIELD_TYPE",   "SOLTY",
    "HBCUT",      "SOLVENT_POINTERS", "ATOMS_PER_MOLECULE", "BOX_DIMENSIONS",
    "RADIUS_SET", "ATOM_ALTLOC",      "ATOM_ELEMENT"};

constexpr std::string_view unused_sections_per_atom[] = {
    "AMBER_ATOM_TYPE", "TREE_CHAIN_CLASSIFICATION",
    "JOIN_ARRAY",      "IROTAT",
    "RADII",           "SCREEN",
    "ATOM_OCCUPANCY",  "ATOM_BFACTOR",
    "ATOM_NUMBER"};

constexpr std::string_view polarisability = "polarisability";
constexpr std::string_view perturbation = "perturbation";
constexpr std::string_view enhanced_sampling = "locally enhanced sampling (LES)";
constexpr std::string_view solvent_cap = "a solvent cap";

struct UnsupportedSection {
  std::string_view prefix, term;
};

constexpr UnsupportedSection unsupported_sections[] = {
    {"AMOEBA_", "the AMOEBA force field"},
    {"IPOL", polarisability},
    {"POLARIZABILITY", polarisability},
    {"DIPOLE_DAMP_FACTOR", polarisability},
    {"POL_GAUSS", polarisability},
    {"LENNARD_JONES_D", "12-6-4 terms for single pairs of atoms"},
    {"HBOND_", "10-12 hydrogen-bond terms"},
    {"PERT_", perturbation},
    {"IAPER", perturbation},
    {"ALMPER", perturbation},
    {"LES_", enhanced_sampling},
    {"CAP_INFO", solvent_cap},
    {"VIRTUAL_SITE_", "virtual sites with frames of their own"},
};

template <std::size_t size>
bool contains(const std::string_view (&names)[size], std::string_view name) {
  return std::find(std::begin(names), std::end(names), name) != std::end(names);
}

/// Collects one line of the message for each unsupported term, at the first section that shows it.
class Refusals {
 public:
  explicit Refusals(const PrmtopFile& file) : file_(file) {}

  void add(const Section& section, std::string_view term) {
    if (std::count(terms_.begin(), terms_.end(), term) > 0) return;
    terms_.push_back(term);
    add_line(section, fmt::format("Roil can't compute {}", term));
  }

  void add_line(const Section& section, std::string_view cause) {
    lines_.push_back(
        fmt::format("{}:{}: {}: {}", file_.path(), section.line(), section.name(), cause));
  }

  void throw_if_any() const {
    if (!lines_.empty()) throw InputError(fmt::format("{}", fmt::join(lines_, "\n")));
  }

 private:
  const PrmtopFile& file_;
  std::vector<std::string_view> terms_;
  std::vector<std::string> lines_;
};

void check_section_name(const Section& section, Refusals& refusals) {
  const std::string_view name = section.name();
  if (contains(computed_sections, name) || contains(unused_sections, name) ||
      contains(unused_sections_per_atom, name) || section.is_all_zero()) {
    return;
  }
  if (name.starts_with("CMAP_PARAMETER_") || name.starts_with("CHARMM_CMAP_PARAMETER_")) return;
  for (const UnsupportedSection& unsupported : unsupported_sections) {
    if (name.starts_with(unsupported.prefix)) return refusals.add(section, unsupported.term);
  }
  refusals.add_line(
      section, "this section is unknown and may hold an energy term; delete it if it holds none");
}

}  // namespace

void refuse_unsupported_terms(const PrmtopFile& file) {
  Refusals refusals(file);
  for (const Section& section : file.sections()) check_section_name(section, refusals);
  // The other sections of an AMOEBA file mean something else.
  if (file.find("AMOEBA_FORCEFIELD")) refusals.throw_if_any();

  const Pointers pointers(file);
  const Section& switches = file["POINTERS"];
  if (pointers.perturbed) refusals.add(switches, perturbation);
  if (pointers.locally_enhanced) refusals.add(switches, enhanced_sampling);
  if (pointers.capped) refusals.add(switches, solvent_cap);
  refusals.throw_if_any();
}

void check_unused_sections(const PrmtopFile& file, const Pointers& pointers) {
  const Section& last = file.sections().back();
  if (contains(unused_sections_per_atom, last.name())) last.check_size(pointers.atoms);
  if (last.name() == "RADIUS_SET") file["RADII"].check_size(pointers.atoms);
  if (last.name() == "IPOL") last.check_size(1);
  // Every program writes this section, the first after those that Roil uses.
  static_cast<void>(file["AMBER_ATOM_TYPE"]);
  if (pointers.periodic) file["BOX_DIMENSIONS"].check_size(4);
}

}  // namespace roil::amber
