#include "roil/mdsim/import/amber/mdin.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include <fmt/format.h>

#include "roil/io/formats/system_files.hpp"
#include "roil/io/text/records.hpp"
#include "roil/mdsim/import/amber/disang.hpp"
#include "roil/mdsim/import/amber/mask.hpp"
#include "roil/mdsim/import/amber/namelists.hpp"
#include "roil/mdsim/import/amber/restraint_groups.hpp"
#include "roil/model/errors.hpp"
#include "roil/model/spelling.hpp"

namespace roil::mdsim::importer {
namespace {

constexpr std::string_view control_names =
    // These are translated.
    "igb saltcon gbsa intdiel extdiel imin maxcyc drms irest nstlim dt ntt temp0 tempi ig tautp "
    "gamma_ln vrand ntb ntp barostat pres0 comp taup csurften baroscalingdir ntc ntf cut fswitch "
    "dielc ntr restraint_wt restraintmask ibelly bellymask nmropt nscm iwrap ntpr ntwx ntwv "
    "ntwprt lj1264 gamma_ten ninterface "
    // These choose algorithms or further outputs, or belong to features that are refused.
    "ntx t ncyc ntmin dx0 dxm vlimit mcbarint tol jfastw watnam owtnm hwtnm1 hwtnm2 "
    "nsnb ntwr ntwe ntwf ntave ioutfm ntxo ntrx idecomp pencut ithermostat therm_par nrespai "
    "rgbmax surften offset rbornstat clambda scalpha scbeta timask1 timask2 scmask1 scmask2 efn "
    "efphase effreq ionstepvelocities";

constexpr LimitedSetting limited_controls[] = {
    {"alpb", "0", "analytical Poisson-Boltzmann term"},
    {"ipb", "0", "Poisson-Boltzmann solvent"},
    {"irism", "0", "RISM solvent"},
    {"ipol", "0", "polarisable force fields"},
    {"nrespa", "1", "multiple time steps"},
    {"ischeme", "0", "import of the middle scheme's own thermostat; use ntt = 3"},
    {"noshakemask", "", "exceptions from the constraints"},
    {"icfe", "0", "free-energy perturbation"},
    {"ifsc", "0", "soft cores"},
    {"ifqnt", "0", "QM/MM"},
    {"icnstph", "0", "constant pH"},
    {"itgtmd", "0", "targeted dynamics"},
    {"jar", "0", "steered dynamics"},
    {"infe", "0", "NFE toolkit"},
    {"plumed", "0", "PLUMED"},
    {"iamd", "0", "accelerated dynamics"},
    {"igamd", "0", "accelerated dynamics"},
    {"isgld", "0", "self-guided dynamics"},
    {"ivcap", "0", "solvent cap"},
    {"numexchg", "0", "import of replica exchange; see 'exchange'"},
    {"efx", "0", "import of Amber's electric field; see 'electric_field'"},
    {"efy", "0", "import of Amber's electric field; see 'electric_field'"},
    {"efz", "0", "import of Amber's electric field; see 'electric_field'"},
    {"scee", "1.2", "1-4 factors but those of the prmtop"},
    {"scnb", "2", "1-4 factors but those of the prmtop"}};

constexpr std::string_view ewald_names =
    "vdwmeth dsum_tol nfft1 nfft2 nfft3 order ew_coeff ew_type rsum_tol mlimit skinnb skin_permit "
    "nbflag nbtell netfrc eedtbdns verbose column_fft chngmask";

constexpr LimitedSetting limited_ewald_settings[] = {
    {"use_pme", "1", "Ewald sum without its long-range part"},
    {"eedmeth", "1 2 3", "other forms of Coulomb's law in a box"},
    {"frameon", "1", "extra points without frames"}};

class MdinTranslator {
 public:
  MdinTranslator(const std::string& path, const Request& request, const Topology& topology,
                 Job& job)
      : job_(job),
        path_(path),
        request_(request),
        topology_(topology),
        file_(read_mdin(path, job.problems)),
        control_(namelist("cntrl", path)),
        ewald_(namelist("ewald", path)) {
    control_.check_names(control_names, limited_controls);
    ewald_.check_names(ewald_names, limited_ewald_settings);
    run_.name = plain_name(std::filesystem::path(path).stem().string());
    run_.stage.place = control_.place("imin");
    run_.is_minimization = control_.choice("imin", "0 1") == "1";
    steps_ = control_.integer(run_.is_minimization ? "maxcyc" : "nstlim", 1);
    run_.has_steps = steps_ != 0;
    timestep_ = control_.number("dt", 0.001);
  }

  void translate() && {
    read_constraints();
    read_nonbonded();
    check_ion_model();
    run_.is_minimization ? read_minimization() : read_dynamics();
    read_groups();
    read_outputs();
    const std::vector<TemperaturePoint> course = read_weight_changes();
    if (course.empty() || !run_.has_steps || !run_.stage.find("thermostat")) {
      job_.runs.push_back(run_);
    } else {
      add_annealed_run(job_, run_, steps_, course, control_.place("nmropt"));
    }
  }

 private:
  /// The first namelist of that name, or an empty one.
  const Settings& namelist(const std::string& name, const std::string& path) {
    const auto found = std::ranges::find(file_.namelists, name, &Namelist::name);
    if (found != file_.namelists.end()) return found->settings;
    file_.namelists.push_back({name, path + ":1", {path + ":1", job_.problems}});
    return file_.namelists.back().settings;
  }

  Entry& share(std::string_view path, std::string value, std::string_view name) {
    return run_.shared.set(path, std::move(value), control_.place(name));
  }
  Entry& set(std::string_view path, std::string value, std::string_view name) {
    return run_.stage.set(path, std::move(value), control_.place(name));
  }
  bool is_on(std::string_view name) const { return control_.choice(name, "0 1") == "1"; }

  bool is_periodic() const {
    if (control_.integer("igb", 0) != 0) return false;
    return control_.choice("ntb", "1 2 0") != "0";
  }

  void read_constraints() {
    const std::string constrained = control_.choice("ntc", "1 2 3");
    if (control_.choice("ntf", "1 2 3") > constrained) {
      control_.refuse("ntf",
                      "leaves out bonds that are not constrained, which needs as high an ntc");
    }
    share("system.constraints",
          constrained == "1"   ? "none"
          : constrained == "2" ? "h-bonds"
                               : "all-bonds",
          "ntc");
  }

  /// Roil has the 12-6-4 term exactly if the prmtop has, which is also Amber's default.
  void check_ion_model() const {
    const std::string choice = control_.choice("lj1264", "-1 0 1");
    if (choice == "-1") return;
    const bool has_terms = TextFile(request_.topology).text().find("%FLAG LENNARD_JONES_CCOEF") !=
                           std::string_view::npos;
    if (has_terms == (choice == "1")) return;
    control_.refuse("lj1264", has_terms ? "Roil can't leave out the prmtop's 12-6-4 terms"
                                        : "the prmtop has no LENNARD_JONES_CCOEF");
  }

  void read_implicit_solvent() {
    const std::map<std::string, std::string> models = {
        {"1", "hct"}, {"2", "obc1"}, {"5", "obc2"}, {"7", "gbn"}, {"8", "gbn2"}};
    const auto model = models.find(control_.choice("igb", "0 1 2 5 6 7 8"));
    if (model == models.end()) return;
    if (control_.has("offset")) control_.refuse("offset", "Roil has each model's own");
    Entry& keys = run_.shared.at("forces.implicit_solvent", control_.place("igb"));
    keys.note("The Born radii take in all atoms, whatever rgbmax is.");
    keys.set("model", model->second);
    keys.set("salt", yaml_number(control_.number("saltcon", 0), "mol/L"),
             control_.place("saltcon"));
    const bool has_surface = control_.choice("gbsa", "0 1 3") != "0";
    keys.set("surface", has_surface ? "true" : "false", control_.place("gbsa"));
    if (has_surface) keys.note("Roil's nonpolar term replaces that of gbsa and surften.");
    keys.set("dielectric", yaml_number(control_.number("extdiel", 78.5)),
             control_.place("extdiel"));
    const double solute = control_.number("intdiel", 1);
    if (solute != 1) share("forces.electrostatics.permittivity", yaml_number(solute), "intdiel");
  }

  void read_nonbonded() {
    read_implicit_solvent();
    const double permittivity = control_.number("dielc", 1);
    if (permittivity != 1)
      share("forces.electrostatics.permittivity", yaml_number(permittivity), "dielc");
    if (!is_periodic()) {
      share("system.box", "none", "ntb").note("Without a box all pairs interact, whatever cut is.");
      return;
    }
    share("forces.cutoff", yaml_number(control_.number("cut", 8), "A"), "cut");
    const double switch_from = control_.number("fswitch", -1);
    Entry& modifier =
        share("forces.lj_modifier", switch_from > 0 ? "force-switch" : "none", "fswitch");
    if (switch_from > 0) {
      modifier.note("The force switch of GROMACS replaces CHARMM's similar one.");
      share("forces.switch_from", yaml_number(switch_from, "A"), "fswitch");
    }
    const bool has_tail = ewald_.choice("vdwmeth", "1 0") == "1" && switch_from <= 0;
    run_.shared.set("forces.dispersion_correction", has_tail ? "true" : "false",
                    ewald_.place("vdwmeth"));
    // The two defaults give about the same error.
    set_pme_tolerance(run_.shared, ewald_.number("dsum_tol", 1e-5) / 1e-5 * default_pme_tolerance,
                      "dsum_tol, the order and the grid", ewald_.place("dsum_tol"));
  }

  void read_minimization() {
    Entry& keys = run_.stage.at("minimize", control_.place("imin"));
    keys.note("FIRE replaces ntmin. It ends by the largest force, not by the RMS force of drms.");
    // Amber's default is so tight that maxcyc ends the run.
    keys.set("max_force", yaml_number(control_.number("drms", 1e-4), "kcal/mol/A"),
             control_.place("drms"));
    keys.set("max_steps", std::to_string(steps_), control_.place("maxcyc"));
  }

  void read_dynamics() {
    set("steps", std::to_string(steps_), "nstlim");
    set("timestep", yaml_number(timestep_, "ps"), "dt");
    if (run_.has_steps) share("kinetic_energy", "full-step", "nstlim");
    if (!is_on("irest"))
      set("velocities.temperature", yaml_number(control_.number("tempi", 0), "K"), "tempi");
    if (const std::int64_t seed = control_.integer("ig", -1); seed >= 0) {
      share("seed", std::to_string(seed), "ig");
    }
    read_thermostat();
    read_barostat();
    if (control_.integer("nscm", 1000) == 0) set("remove_com_motion", "false", "nscm");
  }

  void read_thermostat() {
    const std::string kind = control_.choice("ntt", "0 1 2 3 11");
    const double friction = kind == "2" ? 1 / (control_.number("vrand", 1000) * timestep_)
                                        : control_.number("gamma_ln", 0);
    const bool has_friction = kind == "2" || kind == "3";
    if (kind == "0" || (has_friction && friction == 0)) return;
    Entry& keys = run_.stage.at("thermostat", control_.place("ntt"));
    keys.set("type", has_friction ? "langevin" : "v-rescale");
    keys.set("temperature", yaml_number(control_.number("temp0", 300), "K"),
             control_.place("temp0"));
    if (has_friction) {
      keys.set("friction", yaml_number(friction, "/ps"), control_.place("gamma_ln"));
    } else {
      keys.set("tau", yaml_number(control_.number("tautp", 1), "ps"), control_.place("tautp"));
    }
    if (kind == "1") keys.note("Stochastic velocity rescaling replaces Berendsen's thermostat.");
    if (kind == "2") keys.note("Langevin dynamics replaces Andersen's.");
  }

  void read_surface_tension(Entry& barostat) const {
    const double tension = control_.number("gamma_ten", 0);
    const std::int64_t plane = control_.integer("csurften", 0);
    if (tension == 0 || plane == 0) return;
    if (plane != 3 || !barostat.find("coupling"))
      return control_.refuse("gamma_ten", "Roil needs csurften = 3, and ntp = 2 or 3");
    barostat
        .set("surface_tension", yaml_number(tension * control_.number("ninterface", 2), "dyn/cm"),
             control_.place("gamma_ten"))
        .note("The surface tension is gamma_ten times ninterface.");
  }

  void read_barostat() {
    const std::string kind = control_.choice("ntp", "0 1 2 3");
    if (kind == "0") return;
    if (control_.integer("ntb", 2) != 2) control_.refuse("ntb", "a barostat needs ntb = 2");
    const bool is_monte_carlo = control_.choice("barostat", "1 2") == "2";
    Entry& keys = run_.stage.at("barostat", control_.place("ntp"));
    keys.note(fmt::format("Stochastic cell rescaling replaces {}.",
                          is_monte_carlo ? "the Monte Carlo barostat" : "Berendsen's barostat"));
    keys.set("pressure", yaml_number(control_.number("pres0", 1), "bar"), control_.place("pres0"));
    if (kind != "1") keys.set("coupling", kind == "2" ? "per-axis" : "semi-isotropic");
    if (kind == "3" && control_.integer("csurften", 0) != 3) {
      control_.refuse("csurften", "Roil couples x and y, which is csurften = 3");
    }
    read_surface_tension(keys);
    const std::string axis = control_.choice("baroscalingdir", "0 1 2 3");
    if (axis != "0") keys.set("axes", std::string(1, "xyz"[axis[0] - '1']));
    if (is_monte_carlo) return;
    set_coupling_time(keys, control_.number("taup", 1), timestep_, "ps", control_.place("taup"));
    keys.set("compressibility", yaml_number(control_.number("comp", 44.6) * 1e-6, "/bar"),
             control_.place("comp"));
  }

  std::string selection(const std::string& mask, const std::string& place) const {
    try {
      return selection_of_mask(mask, topology_);
    } catch (const InputError& error) {
      job_.problems.add(fmt::format("{}: the mask '{}': {}", place, printable(mask), error.what()));
      return "none";
    }
  }

  void add_restraint(const RestraintGroup& group) {
    if (request_.reference.empty()) {
      run_.stage.at("restraints", group.place)
          .note(
              "k is twice Amber's weight. The atoms are held where the stage finds them; import's "
              "--reference stands for -ref.");
    } else {
      run_.stage.at("restraints", group.place).note("k is twice Amber's weight.");
    }
    Entry& item = run_.stage.append("restraints", group.place);
    item.set("select", yaml_text(group.selection));
    item.set("k", yaml_number(2 * group.weight, "kcal/mol/A^2"));
    if (!request_.reference.empty()) item.set("reference", "input");
  }

  void read_position_restraints() {
    if (control_.has("restraintmask")) {
      const std::string& place = control_.place("restraintmask");
      return add_restraint({selection(control_.text("restraintmask"), place),
                            control_.number("restraint_wt", 0), place});
    }
    const auto groups = read_restraint_groups(file_.lines, topology_, job_.problems);
    if (!groups) return control_.refuse("ntr", "needs a restraintmask, or groups of atoms");
    for (const RestraintGroup& group : *groups) add_restraint(group);
  }

  void read_groups() {
    if (is_on("ntr")) read_position_restraints();
    if (control_.integer("nmropt", 0) > 0)
      add_nmr_restraints(file_, path_, run_.stage, job_.problems);
    if (!is_on("ibelly")) return;
    if (!control_.has("bellymask")) return control_.refuse("ibelly", "Roil needs a bellymask");
    const std::string moving = selection(control_.text("bellymask"), control_.place("bellymask"));
    set("frozen", yaml_text("not (" + moving + ")"), "bellymask");
  }

  void read_outputs() {
    if (!run_.has_steps) return;
    if (const std::int64_t every = control_.integer("ntpr", 50); every > 0) {
      share("output.log.every", fmt::format("{} steps", every), "ntpr");
    }
    const double every = control_.number("ntwx", 0);
    if (every <= 0 || run_.is_minimization) return;
    Entry& keys = run_.shared.at("output.trajectory", control_.place("ntwx"));
    keys.set("every", yaml_number(every * timestep_, "ps"));
    keys.set("format", "netcdf");
    if (control_.integer("ntwv", 0) != 0) keys.set("velocities", "true");
    if (!is_on("iwrap")) keys.set("wrap", "false");
    if (const std::int64_t count = control_.integer("ntwprt", 0); count > 0) {
      keys.set("select", fmt::format("serial 1-{}", count), control_.place("ntwprt"));
    }
  }

  void add_temperature_change(const Settings& change, std::vector<TemperaturePoint>& course) const {
    const double first = change.number("istep1", 0), last = change.number("istep2", 0);
    const double from = change.number("value1", 0), to = change.number("value2", 0);
    if (!course.empty() && first < course.back().step) {
      return change.refuse("istep1", "Roil needs the ranges of TEMP0 in order, without overlap");
    }
    // Before the first range the temperature is temp0, and after a range it keeps its last value.
    // A range that starts one step after the last one only goes on from it.
    const double previous_end = course.empty() ? 0 : course.back().step;
    const double start = first <= previous_end + 1 ? previous_end : first;
    course.push_back(
        {start, course.empty() ? control_.number("temp0", 300) : course.back().temperature});
    course.push_back({start, from});
    if (last > start) course.push_back({last, to});
  }

  /// The course of the temperature that the &wt namelists give. They count only under nmropt.
  std::vector<TemperaturePoint> read_weight_changes() const {
    constexpr LimitedSetting limited[] = {{"iinc", "0", "stepwise changes"},
                                          {"imult", "0", "geometric changes"}};
    const bool are_read = control_.integer("nmropt", 0) > 0;
    std::vector<TemperaturePoint> course;
    std::set<std::string> names;
    for (const auto& [name, place, settings] : file_.namelists) {
      if (name == "wt" && are_read) {
        settings.check_names("type istep1 istep2 value1 value2", limited);
        if (settings.choice("type", "END TEMP0 DUMPFREQ") == "TEMP0") {
          add_temperature_change(settings, course);
        }
      } else if (name != "wt" &&
                 ((name != "cntrl" && name != "ewald") || !names.insert(name).second)) {
        job_.problems.add(
            fmt::format("{}: Roil reads one &cntrl, one &ewald and &wt, but not this &{}", place,
                        printable(name)));
      }
    }
    return course;
  }

  Job& job_;
  const std::string& path_;
  const Request& request_;
  const Topology& topology_;
  MdinFile file_;
  const Settings &control_, &ewald_;
  ImportedRun run_;
  std::int64_t steps_ = 0;
  double timestep_ = 0;
};

}  // namespace

Job import_mdin_files(const Request& request) {
  Job job;
  job.deck.set("units", "real", request.files.front());
  job.deck.set("system.topology", yaml_text(request.topology), "--topology");
  job.deck.set("system.coordinates", yaml_text(request.coordinates), "--coordinates");
  const Topology topology = read_topology(request.topology).topology;
  for (const std::string& path : request.files)
    MdinTranslator(path, request, topology, job).translate();
  return job;
}

}  // namespace roil::mdsim::importer
