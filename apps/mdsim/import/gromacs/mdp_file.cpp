#include "roil/mdsim/import/gromacs/mdp_file.hpp"

#include <fmt/format.h>

#include "roil/io/text/records.hpp"
#include "roil/model/spelling.hpp"

namespace roil::mdsim::importer {
namespace {

constexpr std::string_view mdp_names =
    // These are translated.
    "free-energy "
    "include define integrator tinit dt nsteps init-step comm-mode comm-grps emtol nstxout "
    "nstvout nstenergy nstxout-compressed nstxtcout compressed-x-grps xtc-grps pbc coulombtype "
    "rcoulomb epsilon-r epsilon-rf vdwtype vdw-modifier rvdw rvdw-switch DispCorr ewald-rtol "
    "tcoupl tc-grps tau-t ref-t pcoupl pcoupltype tau-p compressibility ref-p refcoord-scaling "
    "annealing annealing-npoints annealing-time annealing-temp gen-vel gen-temp gen-seed ld-seed "
    "constraints freezegrps freezedim mass-repartition-factor mts electric-field-x "
    "electric-field-y electric-field-z pull pull-ncoords pull-coord* pull-group* "
    // These choose algorithms or further outputs, and don't change the physics.
    "title cpp simulation-part nstcomm emstep nstcgsteep nbfgscorr niter fcstep rtpi nstfout "
    "nstlog nstcalcenergy compressed-x-precision xtc-precision energygrps cutoff-scheme nstlist "
    "ns-type periodic-molecules verlet-buffer-tolerance verlet-buffer-pressure-tolerance rlist "
    "rlistlong nstcalclr coulomb-modifier rcoulomb-switch table-extension fourierspacing "
    "fourier-nx fourier-ny fourier-nz pme-order optimize-fft nsttcouple nstpcouple "
    "nh-chain-length print-nose-hoover-chain-variables ensemble-temperature-setting "
    "ensemble-temperature constraint-algorithm continuation unconstrained-start shake-sor "
    "shake-tol lincs-order lincs-iter lincs-warnangle nstcheckpoint domain-decomposition "
    "andersen-seed mts-level* userint* userreal* user1-grps user2-grps IMD-group "
    // These belong to features that are off, or else refused.
    "ewald-rtol-lj lj-pme-comb-rule wall-* pull-* awh* rot-* disre-* nstdisreout orire-* "
    "nstorireout dihre-fc couple-* init-lambda init-lambda-state delta-lambda nstdhdl fep-lambdas "
    "mass-lambdas coul-lambdas vdw-lambdas bonded-lambdas restraint-lambdas temperature-lambdas "
    "foreign-lambda calc-lambda-neighbors init-lambda-weights dhdl-* sc-* separate-dhdl-file "
    "dh-hist-* simulated-tempering-scaling sim-temp-* acc-grps deform-init-flow QMMM-* QM* MM* "
    "bOPT bTS SH CAS* SAon SAoff SAsteps gb-* nstgbradii rgbradii sa-algorithm sa-surface-tension "
    "density-guided-simulation-* colvars-* nnpot-* adress-* nstexpanded lmc-* wl-* weight-* "
    "mc-temperature mininum-var-min nst-transition-matrix symmetrized-transition-matrix "
    "init-wl-delta init-lambda-counts init-wl-histogram-counts fmm-*";

constexpr LimitedSetting limited_mdp_settings[] = {
    {"simulated-tempering", "no", "simulated tempering"},
    {"awh", "no", "accelerated weight histograms"},
    {"rotation", "no", "enforced rotation"},
    {"disre", "no", "distance restraints from NMR"},
    {"orire", "no", "orientation restraints"},
    {"dihre", "no", "dihedral restraints"},
    {"morse", "no", "Morse bonds"},
    {"nwall", "0", "walls of GROMACS's kind"},
    {"ewald-geometry", "3d", "correction for charged slabs"},
    {"epsilon-surface", "0", "dipole correction to the Ewald sum"},
    {"energygrp-excl", "", "exclusions between energy groups"},
    {"energygrp-table", "", "tables between energy groups"},
    {"bd-fric", "0", "Brownian friction that is the same for all masses"},
    {"accelerate", "0", "import of accelerated groups; see 'applied_forces'"},
    {"cos-acceleration", "0", "cosine acceleration"},
    {"deform", "0", "import of 'deform'; see 'strain'"},
    {"implicit-solvent", "no", "implicit solvent"},
    {"swapcoords", "no", "computational electrophysiology"},
    {"fmm-backend", "inactive", "fast multipole method"},
    {"adress", "no", "adaptive resolution"},
    {"QMMM", "no", "QM/MM"},
    {"qmmm-cp2k-active", "no false", "QM/MM"},
    {"colvars-active", "no false", "Colvars module"},
    {"nnpot-active", "no false", "neural network potentials of GROMACS's kind"},
    {"density-guided-simulation-active", "no false", "density-guided simulation"}};

}  // namespace

Settings read_mdp(const std::string& path, Problems& problems) {
  TextFile file(path);
  Settings settings(path + ":1", problems);
  while (const auto line = file.next_line()) {
    const std::string place = file.location().text();
    std::string text(trim(line->text.substr(0, line->text.find(';'))));
    while (text.ends_with('\\')) {
      const std::string_view next = file.next_line().value_or(Line{}).text;
      text.back() = ' ';
      text += trim(next.substr(0, next.find(';')));
    }
    if (text.empty() || text[0] == '#') continue;
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos || equals == 0) {
      problems.add(fmt::format("{}: expected 'name = value', not '{}'", place, printable(text)));
      continue;
    }
    const std::string_view assignment = text;
    settings.add(trim(assignment.substr(0, equals)), trim(assignment.substr(equals + 1)), place);
  }
  settings.check_names(mdp_names, limited_mdp_settings);
  return settings;
}

std::string mdp_selection(const std::string& group, bool has_index) {
  static const std::map<std::string, std::string> default_groups = {
      {"protein", "protein"},
      {"non-protein", "not protein"},
      {"protein-h", "protein and not hydrogen"},
      {"c-alpha", "protein and name CA"},
      {"backbone", "protein and name N CA C"},
      {"water", "water"},
      {"non-water", "not water"},
      {"ion", "ions"},
      {"water_and_ions", "water or ions"},
      {"dna", "nucleic"},
      {"rna", "nucleic"},
      {"other", "not (protein or nucleic or water or ions)"}};
  const std::string name = lower_case(group);
  if (name == "system") return "all";
  if (has_index) return "group " + group;
  return default_groups.contains(name) ? default_groups.at(name) : "resname " + group;
}

}  // namespace roil::mdsim::importer
