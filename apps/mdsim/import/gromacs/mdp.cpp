#include "roil/mdsim/import/gromacs/mdp.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numbers>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/mdsim/import/gromacs/defines.hpp"
#include "roil/mdsim/import/gromacs/free_energy.hpp"
#include "roil/mdsim/import/gromacs/mdp_file.hpp"
#include "roil/mdsim/import/gromacs/pull.hpp"
#include "roil/model/spelling.hpp"

namespace roil::mdsim::importer {
namespace {

class MdpTranslator {
 public:
  MdpTranslator(const Settings& mdp, const std::string& path, bool has_index)
      : mdp_(mdp),
        has_index_(has_index),
        integrator_(mdp.choice("integrator", "md md-vv md-vv-avek sd bd steep cg l-bfgs")),
        timestep_(mdp.number("dt", 0.001)),
        steps_(mdp.integer("nsteps", 0)) {
    run_.name = plain_name(std::filesystem::path(path).stem().string());
    run_.stage.place = mdp.place("integrator");
    run_.has_steps = steps_ != 0;
    run_.is_minimization = integrator_ == "steep" || integrator_ == "cg" || integrator_ == "l-bfgs";
  }

  ImportedRun translate() && {
    read_constraints();
    read_nonbonded();
    run_.is_minimization ? read_minimization() : read_dynamics();
    read_frozen_groups();
    read_electric_field();
    read_outputs();
    return std::move(run_);
  }

 private:
  /// Sets a key of the deck or of the stage from the setting `name`.
  Entry& share(std::string_view path, std::string value, std::string_view name) {
    return run_.shared.set(path, std::move(value), mdp_.place(name));
  }
  Entry& set(std::string_view path, std::string value, std::string_view name) {
    return run_.stage.set(path, std::move(value), mdp_.place(name));
  }

  std::string selection(const std::vector<std::string>& groups) const {
    std::vector<std::string> parts;
    for (const std::string& group : groups) {
      const std::string part = mdp_selection(group, has_index_);
      parts.push_back(groups.size() > 1 ? "(" + part + ")" : part);
    }
    return yaml_text(fmt::to_string(fmt::join(parts, " or ")));
  }

  void read_constraints() {
    const bool has_hydrogens = mdp_.choice("constraints", "none h-bonds") == "h-bonds";
    share("system.constraints", has_hydrogens ? "h-bonds" : "from-file", "constraints");
    if (has_hydrogens && !run_.is_minimization &&
        std::ranges::count(mdp_.words("define"), "-DFLEXIBLE") > 0) {
      mdp_.refuse("constraints",
                  "Roil's h-bonds makes water rigid, so it can't go with -DFLEXIBLE");
    }
    const double factor = mdp_.number("mass-repartition-factor", 1);
    if (factor == 1) return;
    share("system.hydrogen_mass", yaml_number(1.008 * factor, "amu"), "mass-repartition-factor");
  }

  void read_nonbonded() {
    const double cutoff = mdp_.number("rvdw", 1), coulomb_cutoff = mdp_.number("rcoulomb", 1);
    if (mdp_.choice("pbc", "xyz no") == "no") {
      share("system.box", "none", "pbc");
      if (cutoff == 0 && coulomb_cutoff == 0) return;
    }
    share("forces.cutoff", yaml_number(cutoff, "nm"), "rvdw");
    read_lennard_jones();
    const std::string method =
        mdp_.choice("coulombtype", "Cut-off PME P3M-AD Ewald Reaction-Field Reaction-Field-zero");
    const double permittivity = mdp_.number("epsilon-r", 1);
    if (permittivity != 1) {
      share("forces.electrostatics.permittivity", yaml_number(permittivity), "epsilon-r");
    }
    if (method == "PME" || method == "P3M-AD" || method == "Ewald") {
      // The two defaults give about the same error.
      set_pme_tolerance(run_.shared, mdp_.number("ewald-rtol", 1e-5) / 1e-5 * default_pme_tolerance,
                        "ewald-rtol, rcoulomb and the grid", mdp_.place("coulombtype"));
      return;
    }
    if (coulomb_cutoff != cutoff) mdp_.refuse("rcoulomb", "without PME, Roil needs it to be rvdw");
    Entry& key = share("forces.electrostatics.method", "reaction-field", "coulombtype");
    double outside = method == "Reaction-Field" ? mdp_.number("epsilon-rf", 0) : 0;
    if (method == "Cut-off") {
      key.note("A plain cutoff is a reaction field with one permittivity inside and outside.");
      outside = permittivity;
    }
    // Zero stands for infinity, which is Roil's default.
    if (outside != 0) share("forces.electrostatics.dielectric", yaml_number(outside), "epsilon-rf");
  }

  void read_lennard_jones() {
    const std::map<std::string, std::string> modifiers = {{"Potential-shift", "shift"},
                                                          {"Potential-shift-Verlet", "shift"},
                                                          {"None", "none"},
                                                          {"Potential-switch", "switch"},
                                                          {"Switch", "switch"},
                                                          {"Force-switch", "force-switch"},
                                                          {"Shift", "force-switch"}};
    const std::string type = mdp_.choice("vdwtype", "Cut-off Shift Switch");
    const std::string stated =
        mdp_.choice("vdw-modifier",
                    "Potential-shift Potential-shift-Verlet None Potential-switch Force-switch");
    const std::string& modifier = modifiers.at(type == "Cut-off" ? stated : type);
    share("forces.lj_modifier", modifier, "vdw-modifier");
    if (modifier.ends_with("switch")) {
      share("forces.switch_from", yaml_number(mdp_.number("rvdw-switch", 0), "nm"), "rvdw-switch");
    }
    const std::string correction = mdp_.choice("DispCorr", "no EnerPres AllEnerPres Ener AllEner");
    Entry& key =
        share("forces.dispersion_correction", correction == "no" ? "false" : "true", "DispCorr");
    if (!correction.ends_with("Ener")) return;
    key.note("The logged pressure has the correction too.");
    if (barostat() != "no") mdp_.refuse("DispCorr", "Roil's barostat can't leave the tail out");
  }

  void read_minimization() {
    set("minimize.max_force", yaml_number(mdp_.number("emtol", 10), "kJ/mol/nm"), "emtol")
        .note(fmt::format("FIRE replaces {}.", integrator_));
    if (steps_ > 0) set("minimize.max_steps", std::to_string(steps_), "nsteps");
  }

  void read_dynamics() {
    if (steps_ < 0) mdp_.refuse("nsteps", "a stage needs a length, which a later run can extend");
    if (!(timestep_ > 0)) mdp_.refuse("dt", "expected a time above zero");
    set("steps", std::to_string(steps_), "nsteps");
    Entry& timestep = set("timestep", yaml_number(timestep_, "ps"), "dt");
    if (integrator_.starts_with("md-vv")) timestep.note("Leapfrog replaces velocity Verlet.");
    if (mdp_.is_yes("mts")) timestep.note("All forces are computed at every step, without mts.");
    if (mdp_.is_yes("gen-vel")) {
      set("velocities.temperature", yaml_number(mdp_.number("gen-temp", 300), "K"), "gen-temp");
    }
    for (const char* name : {"ld-seed", "gen-seed"}) {
      const std::int64_t seed = mdp_.integer(name, -1);
      if (seed >= 0) share("seed", std::to_string(seed), name);
    }
    read_thermostats();
    read_barostat();
    const bool removes_motion = mdp_.choice("comm-mode", "Linear None") == "Linear";
    if (mdp_.has("freezegrps") || integrator_ == "bd") return;
    Entry& key = set("remove_com_motion", removes_motion ? "true" : "false", "comm-mode");
    if (removes_motion && mdp_.has("comm-grps") && selection(mdp_.words("comm-grps")) != "all") {
      key.note("The motion of the whole system is removed, not that of each of comm-grps.");
    }
  }

  void write_thermostat(Entry& keys, const std::string& method, double temperature, double tau) {
    const bool has_friction = method == "sd" || method == "bd" || method.starts_with("andersen");
    keys.set("type", method == "bd"            ? "brownian"
                     : has_friction            ? "langevin"
                     : method == "nose-hoover" ? method
                                               : "v-rescale");
    keys.set("temperature", yaml_number(temperature, "K"), mdp_.place("ref-t"));
    if (has_friction) {
      keys.set("friction", yaml_number(1 / tau, "/ps"), mdp_.place("tau-t"));
    } else if (method == "nose-hoover") {
      set_coupling_time(keys, tau, timestep_, "ps", mdp_.place("tau-t"));
    } else {
      keys.set("tau", yaml_number(tau, "ps"), mdp_.place("tau-t"));
    }
  }

  void read_thermostats() {
    const std::string coupling =
        mdp_.choice("tcoupl", "no v-rescale nose-hoover berendsen yes andersen andersen-massive");
    const bool is_stochastic = integrator_ == "sd" || integrator_ == "bd";
    const std::string method = is_stochastic ? integrator_ : coupling;
    if (method == "no") return;
    const std::vector<std::string> groups = mdp_.words("tc-grps");
    const std::vector<double> temperatures = mdp_.numbers("ref-t"), taus = mdp_.numbers("tau-t");
    if (groups.empty() || temperatures.size() != groups.size() || taus.size() != groups.size()) {
      return mdp_.refuse("tc-grps", "expected groups, with one ref-t and one tau-t for each");
    }
    const auto is_uniform = [](const std::vector<double>& values) {
      return std::ranges::count(values, values[0]) == std::ssize(values);
    };
    // Friction acts on each atom by itself, so equal groups need no thermostats of their own.
    const bool is_one =
        groups.size() == 1 || (is_stochastic && is_uniform(temperatures) && is_uniform(taus));
    const std::string& place = mdp_.place(is_stochastic ? "integrator" : "tcoupl");
    for (std::size_t k = 0; k < (is_one ? 1 : groups.size()); ++k) {
      if (taus[k] <= 0) continue;
      Entry& keys =
          is_one ? run_.stage.at("thermostat", place) : run_.stage.append("thermostats", place);
      if (!is_one) {
        keys.set("name", yaml_text(plain_name(groups[k])));
        keys.set("select", selection({groups[k]}), mdp_.place("tc-grps"));
      }
      write_thermostat(keys, method, temperatures[k], taus[k]);
      Entry& all = run_.stage.at(is_one ? "thermostat" : "thermostats", place);
      if (method.starts_with("andersen")) all.note("Langevin dynamics replaces Andersen's.");
      if (method == "berendsen" || method == "yes") {
        all.note("Stochastic velocity rescaling replaces Berendsen's thermostat.");
      }
    }
  }

  std::string barostat() const {
    return mdp_.choice("pcoupl", "no C-rescale Berendsen Parrinello-Rahman MTTK");
  }

  void read_barostat() {
    if (barostat() == "no") return;
    const std::string type = mdp_.choice("pcoupltype", "isotropic semiisotropic anisotropic");
    const std::size_t count = type == "isotropic" ? 1 : type == "semiisotropic" ? 2 : 6;
    std::vector<double> pressures = mdp_.numbers("ref-p"),
                        softness = mdp_.numbers("compressibility");
    if (pressures.size() < count || softness.size() < count) {
      return mdp_.refuse("pcoupl", fmt::format("needs {} of ref-p and of compressibility", count));
    }
    const auto component = [&](const std::vector<double>& values, std::size_t k) {
      return count == 6 ? values[k] : k >= 3 ? 0 : values[count == 2 && k == 2 ? 1 : 0];
    };
    Entry& keys = run_.stage.at("barostat", mdp_.place("pcoupl"));
    if (barostat() != "C-rescale") {
      keys.note(fmt::format("Stochastic cell rescaling replaces {}.", barostat()));
    }
    std::vector<std::string> axes, normal;
    double largest = 0;
    for (std::size_t k = 0; k < 6; ++k) {
      const std::string name = std::array{"x", "y", "z", "xy", "xz", "yz"}[k];
      if (k < 3) normal.push_back(yaml_number(component(pressures, k), "bar"));
      if (component(softness, k) == 0) continue;
      axes.push_back(name);
      largest = std::max(largest, component(softness, k));
      if (k < 3 || pressures[k] == 0) continue;
      keys.set("shear_stress." + name, yaml_number(-pressures[k], "bar"));
    }
    if (axes.empty()) return run_.stage.erase("barostat");
    const bool shears = axes.back().size() == 2;
    keys.set("pressure",
             std::ranges::count(normal, normal[0]) == 3 ? normal[0] : yaml_list(normal));
    if (count > 1)
      keys.set("coupling", count == 2 ? "semi-isotropic" : shears ? "triclinic" : "per-axis");
    if (axes.size() != (shears ? 6 : 3)) keys.set("axes", yaml_list(axes));
    set_coupling_time(keys, mdp_.number("tau-p", 5), timestep_, "ps", mdp_.place("tau-p"));
    keys.set("compressibility", yaml_number(largest, "/bar"), mdp_.place("compressibility"));
  }

  void read_frozen_groups() {
    if (!mdp_.has("freezegrps")) return;
    const std::string flags = lower_case(mdp_.text("freezedim"));
    const std::vector<std::string> groups = mdp_.words("freezegrps");
    if (std::ranges::count(flags, 'y') != 3 * std::ssize(groups)) {
      mdp_.refuse("freezedim",
                  "Roil freezes atoms along all axes, so it needs Y Y Y for each group");
    }
    set("frozen", selection(groups), "freezegrps");
  }

  void read_electric_field() {
    std::vector<std::string> field;
    std::set<double> frequencies;
    std::string last;
    for (const char* name : {"electric-field-x", "electric-field-y", "electric-field-z"}) {
      std::vector<double> values = mdp_.numbers(name);
      values.resize(4);
      field.push_back(yaml_number(values[0], "V/nm"));
      if (values[0] == 0) continue;
      last = name;
      frequencies.insert(values[1]);
      if (values[2] != 0 || values[3] != 0 || frequencies.size() > 1) {
        mdp_.refuse(name, "Roil's field has one frequency, and no pulse");
      }
    }
    if (last.empty()) return;
    set("electric_field.field", yaml_list(field), last);
    if (frequencies.contains(0)) return;
    set("electric_field.period", yaml_number(2 * std::numbers::pi / *frequencies.begin(), "ps"),
        last);
  }

  void read_outputs() {
    if (!run_.has_steps) return;
    if (const std::int64_t every = mdp_.integer("nstenergy", 1000); every > 0) {
      share("output.log.every", fmt::format("{} steps", every), "nstenergy");
    }
    if (run_.is_minimization) return;
    for (const std::string_view name : {"nstxout-compressed", "nstxtcout", "nstxout", "nstvout"}) {
      const double every = mdp_.number(name, 0);
      if (every <= 0) continue;
      share("output.trajectory.every", yaml_number(every * timestep_, "ps"), name);
      Entry& keys = run_.shared.at("output.trajectory", mdp_.place(name));
      if (name == "nstxout" || name == "nstvout") {
        keys.set("format", "trr");
        if (mdp_.number("nstvout", 0) > 0) keys.set("velocities", "true");
        return;
      }
      keys.set("format", "xtc");
      if (mdp_.number("nstxout", 0) > 0)
        keys.note("There is one trajectory, so nstxout is left out.");
      for (const char* groups : {"compressed-x-grps", "xtc-grps"}) {
        if (mdp_.has(groups)) keys.set("select", selection(mdp_.words(groups)), mdp_.place(groups));
      }
      return;
    }
  }

  const Settings& mdp_;
  bool has_index_;
  std::string integrator_;
  double timestep_;
  std::int64_t steps_;
  ImportedRun run_;
};

/// The course of the temperature, which must be the same for all groups. It is empty without
/// annealing.
std::vector<TemperaturePoint> read_annealing(const Settings& mdp) {
  const std::vector<std::string> kinds = mdp.words("annealing");
  const auto count_of = [&](std::string_view kind) {
    return std::ranges::count(kinds, kind, lower_case);
  };
  if (count_of("no") == std::ssize(kinds)) return {};
  const std::vector<double> times = mdp.numbers("annealing-time"),
                            temperatures = mdp.numbers("annealing-temp"),
                            counts = mdp.numbers("annealing-npoints");
  const std::size_t points = times.size() / kinds.size();
  bool is_common = count_of("single") == std::ssize(kinds) && points > 0 &&
                   times.size() == temperatures.size() &&
                   std::ranges::count(counts, static_cast<double>(points)) == std::ssize(kinds);
  for (std::size_t k = 0; is_common && k < times.size(); ++k) {
    is_common = times[k] == times[k % points] && temperatures[k] == temperatures[k % points] &&
                (k % points == 0 || times[k] >= times[k - 1]);
  }
  if (!is_common) {
    mdp.refuse("annealing",
               "Roil needs 'single', with the same rising times and the same "
               "temperatures for all groups");
    return {};
  }
  std::vector<TemperaturePoint> course;
  for (std::size_t k = 0; k < points; ++k) {
    const double step = (times[k] - mdp.number("tinit", 0)) / mdp.number("dt", 0.001);
    course.push_back({std::rint(step - mdp.number("init-step", 0)), temperatures[k]});
  }
  return course;
}

}  // namespace

Job import_mdp_files(const Request& request) {
  Job job;
  job.deck.set("system.topology", yaml_text(request.topology), "--topology");
  job.deck.set("system.coordinates", yaml_text(request.coordinates), "--coordinates");
  if (!request.index.empty()) job.deck.set("system.index", yaml_text(request.index), "--index");
  std::vector<Settings> files;
  std::vector<ImportedRun> runs;
  for (const std::string& path : request.files) {
    files.push_back(read_mdp(path, job.problems));
    runs.push_back(MdpTranslator(files.back(), path, !request.index.empty()).translate());
    add_free_energy(request, files.back(), runs.back());
    add_pull_coordinates(files.back(), !request.index.empty(), runs.back(), job.deck);
  }
  add_defines(request, files, runs, job.problems);
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::vector<TemperaturePoint> course = read_annealing(files[i]);
    if (course.empty() || runs[i].is_minimization || !runs[i].has_steps) {
      job.runs.push_back(runs[i]);
    } else {
      add_annealed_run(job, runs[i], files[i].integer("nsteps", 0), course,
                       files[i].place("annealing"));
    }
  }
  return job;
}

}  // namespace roil::mdsim::importer
