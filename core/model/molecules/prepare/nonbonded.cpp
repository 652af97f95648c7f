#include "roil/model/molecules/prepare/nonbonded.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "roil/model/molecules/molecules.hpp"

namespace roil {
namespace {

class NonbondedResolver {
 public:
  NonbondedResolver(PreparedSystem& system, const NonbondedSettings& settings)
      : system_(system), settings_(settings), stated_(system.stated), forces_(system.forces) {}

  void resolve() {
    forces_.periodic = system_.periodic;
    if (!system_.pairs.table) forces_.pairs = system_.pairs.terms;
    resolve_cutoff();
    resolve_lj_modifier();
    resolve_dispersion_correction();
    if (system_.has_charges()) resolve_electrostatics();
    resolve_extra_terms();
    forces_.missed_pairs = settings_.missed_pairs;
  }

 private:
  using StatedMethod = StatedForces::Method;

  void note_override(const SourcePlace& setting, const std::string& stated) {
    if (setting.text == stated) return;
    system_.notes.push_back(
        fmt::format("{}: {} overrides the file's {}", setting.key, setting.text, stated));
  }

  std::string show(double length) const { return system_.units.show(length, Quantity::length); }
  bool uses_table() const { return forces_.pairs.empty() && system_.has_lennard_jones_table(); }

  /// Only such terms can be switched, or be given a dispersion correction.
  bool uses_attractive_table() const {
    return uses_table() && !(system_.pairs.table && system_.pairs.table->is_repulsive);
  }

  void resolve_cutoff() {
    const auto& cutoff = settings_.cutoff;
    if (system_.pairs.table) {
      forces_.cutoff = system_.pairs.table->cutoff;
    } else if (uses_table() || system_.has_charges()) {
      if (!cutoff && !stated_.cutoff) settings_.source.fail("needs a 'cutoff'");
      forces_.cutoff = cutoff ? cutoff->value : *stated_.cutoff;
      if (cutoff && stated_.cutoff) note_override(cutoff->source, show(*stated_.cutoff));
    }
    const double longest = system_.longest_cutoff();
    const auto& by_rule = system_.pairs.rule_cutoffs;
    const auto rule = std::ranges::find(by_rule, longest, &Setting<double>::value);
    if (rule != by_rule.end()) system_.cutoff_source = rule->source;
    system_.require_cutoff_fits(longest, system_.cutoff_source);
  }

  void resolve_lj_modifier() {
    const auto& modifier = settings_.lj_modifier;
    const auto& switch_from = settings_.switch_from;
    if (!uses_attractive_table()) {
      if (!switch_from) return;
      modifier.value().source.fail(
          "a switch needs all pair potentials to be 'lennard-jones', with one cutoff");
    }
    if (modifier) {
      forces_.lj_modifier = modifier->value;
      if (switch_from) forces_.switch_from = switch_from->value;
      if (stated_.cutoff) note_override(modifier->source, stated_.switch_from ? "switch" : "none");
      if (switch_from && stated_.switch_from) {
        note_override(switch_from->source, show(*stated_.switch_from));
      }
    } else {
      forces_.lj_modifier =
          stated_.switch_from ? md::LjModifier::potential_switch : md::LjModifier::none;
      forces_.switch_from = stated_.switch_from.value_or(0);
    }
    if (forces_.switch_from < forces_.cutoff) return;
    if (switch_from) {
      switch_from->source.fail(
          fmt::format("must be shorter than the cutoff of {}", show(forces_.cutoff)));
    }
    system_.cutoff_source.fail(fmt::format("the file's switch starts at {}; give 'lj_modifier' too",
                                           show(forces_.switch_from)));
  }

  void resolve_dispersion_correction() {
    const auto& correction = settings_.dispersion_correction;
    const bool is_bulk = system_.periodic == all_periodic;
    const bool file_has_it = stated_.dispersion_correction.value_or(false);
    forces_.dispersion_correction = correction ? correction->value : file_has_it && is_bulk;
    if (correction && stated_.dispersion_correction.has_value()) {
      note_override(correction->source, file_has_it ? "true" : "false");
    }
    if (!correction || !correction->value) return;
    if (!is_bulk) correction->source.fail("needs all axes to be periodic");
    if (!uses_attractive_table()) {
      correction->source.fail("needs all pair potentials to be 'lennard-jones', with one cutoff");
    }
  }

  void resolve_electrostatics() {
    const auto& method = settings_.electrostatics.method;
    if (method && stated_.method) {
      note_override(method->source, stated_.method == StatedMethod::pme ? "pme"
                                    : stated_.method == StatedMethod::reaction_field
                                        ? "reaction-field"
                                        : "vacuum");
    }
    if (method ? method->value == ElectrostaticsSettings::Method::reaction_field
               : stated_.method == StatedMethod::reaction_field) {
      resolve_reaction_field(settings_.electrostatics);
    } else {
      resolve_pme(settings_.electrostatics);
    }
  }

  void resolve_reaction_field(const ElectrostaticsSettings& settings) {
    if (const auto& slab = settings_.slab_correction; slab && slab->value)
      slab->source.fail("corrects PME, and this system has a reaction field");
    if (settings.tolerance) {
      settings.tolerance->source.fail("the file asks for a reaction field; give 'method: pme' too");
    }
    const auto& dielectric = settings.dielectric;
    if (dielectric && stated_.dielectric) {
      note_override(dielectric->source, fmt::format("{}", *stated_.dielectric));
    }
    const double outside =
        dielectric ? dielectric->value
                   : stated_.dielectric.value_or(std::numeric_limits<double>::infinity());
    // The field depends on the ratio of the permittivities outside and inside the cutoff.
    forces_.reaction_field = {outside / settings.permittivity,
                              settings.field_acts_on_excluded_pairs};
  }

  void resolve_pme(const ElectrostaticsSettings& settings) {
    const auto& slab = settings_.slab_correction;
    forces_.slab_correction = slab && slab->value;
    const auto [x, y, z] = system_.periodic;
    if (!x || !y || !(z || forces_.slab_correction)) {
      settings.source.fail(
          "PME needs all axes to be periodic, or x and y with 'slab_correction'; 'method: "
          "reaction-field' doesn't");
    }
    if (z && forces_.slab_correction) {
      if (const double gap = gather_slab(system_.frame); gap < forces_.cutoff) {
        slab->source.fail(
            fmt::format("needs a layer of vacuum across z that is thicker than the cutoff, and "
                        "the thickest has {}; make the box about three times as high as the slab",
                        system_.units.show(gap, Quantity::length, 2)));
      }
    }
    resolve_tolerance(settings);
  }

  void resolve_tolerance(const ElectrostaticsSettings& settings) {
    const auto& tolerance = settings.tolerance;
    if (tolerance && stated_.ewald_tolerance) {
      note_override(tolerance->source, fmt::format("{}", *stated_.ewald_tolerance));
    }
    if (!tolerance && !stated_.ewald_tolerance) return;
    forces_.pme_force_error = pme_tolerance() * typical_force();
  }

  /// The tolerance is a fraction of this force, in reduced units or in kJ/mol/nm.
  double typical_force() const { return system_.units.is_reduced() ? 10 : 1000; }
  double pme_tolerance() const {
    const auto& tolerance = settings_.electrostatics.tolerance;
    return tolerance ? tolerance->value : stated_.ewald_tolerance.value_or(5e-4);
  }

  /// Lennard-Jones PME and the terms of a 12-6-4 potential.
  void resolve_extra_terms() {
    const auto& lj_pme = settings_.lj_pme;
    const bool has_mesh = lj_pme && lj_pme->value;
    if (!has_mesh && system_.topology.c4.empty()) return;
    const auto require = [&](bool holds, const char* need) {
      if (holds) return;
      if (has_mesh) lj_pme->source.fail(fmt::format("needs {}", need));
      system_.topology_source.fail(fmt::format("has 12-6-4 terms, which need {}", need));
    };
    require(uses_attractive_table() && !system_.topology.manybody,
            "all potentials between molecules to be 'lennard-jones', with one cutoff");
    require(
        forces_.lj_modifier == md::LjModifier::shift || forces_.lj_modifier == md::LjModifier::none,
        "an 'lj_modifier' of 'shift' or 'none'");
    if (!has_mesh) return;
    require(system_.periodic == all_periodic, "all axes to be periodic");
    require(2 * forces_.cutoff <= system_.frame.box->least_height(), "a box of twice the cutoff");
    forces_.lj_pme_remainder = 2 * pme_tolerance();
    forces_.pme_force_error = pme_tolerance() * typical_force();
  }

  PreparedSystem& system_;
  const NonbondedSettings& settings_;
  const StatedForces& stated_;
  md::ForceSettings& forces_;
};

}  // namespace

void prepare_nonbonded(PreparedSystem& system, const NonbondedSettings& settings) {
  system.topology.coulomb_constant /= settings.electrostatics.permittivity;
  system.shifts_pairs_by_default =
      !settings.lj_modifier || settings.lj_modifier->value != md::LjModifier::none;
  system.pairs.apply_default_shift(system.shifts_pairs_by_default);
  system.cutoff_source = settings.cutoff ? settings.cutoff->source : settings.source;
  if (system.frame.box) NonbondedResolver(system, settings).resolve();
}

bool is_purely_repulsive(const Topology& topology, double cutoff) {
  // c6 r^6 > 3 c12 means r > 1.2 sigma.
  return std::ranges::none_of(topology.lennard_jones, [&](LennardJones pair) {
    return pair.c6 * std::pow(cutoff, 6) > 3 * pair.c12;
  });
}

}  // namespace roil
