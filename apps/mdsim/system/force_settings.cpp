#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "roil/mdsim/system/settings.hpp"

namespace roil::mdsim {
namespace {

using deck::Value;
using md::LjModifier;
using Method = StatedForces::Method;

/// The force that the electrostatic tolerance is a fraction of, in kJ/mol/nm and in reduced units.
constexpr double typical_force = 1000, typical_reduced_force = 10;

class ForceReader {
 public:
  ForceReader(const deck::Deck& deck, System& system)
      : deck_(deck), keys_(deck["forces"]), system_(system), stated_(system.stated) {}

  md::ForceSettings read() {
    settings_.periodic = system_.periodic;
    if (!system_.pairs.table) settings_.pairs = system_.pairs.terms;
    read_cutoff();
    read_modifier();
    read_tail();
    if (system_.has_charges()) read_electrostatics();
    settings_.missed_pairs = keys_["missed_pairs"].number;
    return std::move(settings_);
  }

 private:
  void note_override(const Value& key, const std::string& stated) {
    if (key.text == stated) return;
    system_.notes.push_back(
        fmt::format("{}: {} overrides the file's {}", key.path, key.text, stated));
  }

  std::string show(double length) const { return deck_.units.show(length, Quantity::length); }
  bool uses_table() const { return settings_.pairs.empty() && system_.has_lennard_jones_table(); }
  bool is_repulsive() const { return system_.pairs.table && system_.pairs.table->is_repulsive; }

  void read_cutoff() {
    const Value* given = keys_.find("cutoff");
    if (system_.pairs.table) {
      settings_.cutoff = system_.pairs.table->cutoff;
    } else if (uses_table() || system_.has_charges()) {
      if (!given && !stated_.cutoff) keys_.fail("needs a 'cutoff'");
      settings_.cutoff = given ? given->number : *stated_.cutoff;
      if (given && stated_.cutoff) note_override(*given, show(*stated_.cutoff));
    }
    require_room(cutoff_key(deck_, settings_), longest_cutoff(settings_), system_);
  }

  void read_modifier() {
    const Value *modifier = keys_.find("lj_modifier"), *start = keys_.find("switch_from");
    if (start && (!uses_table() || is_repulsive())) {
      modifier->fail("a switch needs all pair potentials to be 'lennard-jones', with one cutoff");
    }
    if (!uses_table() || is_repulsive()) return;
    if (!modifier) {
      settings_.lj_modifier = stated_.switch_from ? LjModifier::potential_switch : LjModifier::none;
      settings_.switch_from = stated_.switch_from.value_or(0);
    } else {
      settings_.lj_modifier =
          modifier->pick<LjModifier>({{"none", LjModifier::none},
                                      {"shift", LjModifier::shift},
                                      {"switch", LjModifier::potential_switch},
                                      {"force-switch", LjModifier::force_switch},
                                      {"charmm-switch", LjModifier::charmm_switch}});
      if (start) settings_.switch_from = start->number;
      if (stated_.cutoff) note_override(*modifier, stated_.switch_from ? "switch" : "none");
      if (start && stated_.switch_from) note_override(*start, show(*stated_.switch_from));
    }
    if (settings_.switch_from < settings_.cutoff) return;
    if (start) {
      start->fail(fmt::format("must be shorter than the cutoff of {}", show(settings_.cutoff)));
    }
    cutoff_key(deck_, settings_)
        .fail(fmt::format("the file's switch starts at {}; give 'lj_modifier' too",
                          show(settings_.switch_from)));
  }

  void read_tail() {
    const Value* tail = keys_.find("dispersion_correction");
    const bool is_bulk = system_.periodic == all_periodic;
    const bool is_stated = stated_.dispersion_correction.value_or(false);
    settings_.dispersion_correction = tail ? tail->flag : is_stated && is_bulk;
    if (tail && stated_.dispersion_correction) note_override(*tail, is_stated ? "true" : "false");
    if (!tail || !tail->flag) return;
    if (!is_bulk) tail->fail("needs all axes to be periodic");
    if (!uses_table() || is_repulsive()) {
      tail->fail("needs all pair potentials to be 'lennard-jones', with one cutoff");
    }
  }

  void read_electrostatics() {
    const Value& keys = keys_["electrostatics"];
    const Value *method = keys.find("method"), *tolerance = keys.find("tolerance");
    if (method && stated_.method) {
      note_override(*method, stated_.method == Method::pme              ? "pme"
                             : stated_.method == Method::reaction_field ? "reaction-field"
                                                                        : "vacuum");
    }
    if (method ? method->text == "reaction-field" : stated_.method == Method::reaction_field) {
      if (tolerance) tolerance->fail("the file asks for a reaction field; give 'method: pme' too");
      const Value* dielectric = keys.find("dielectric");
      if (dielectric && stated_.dielectric) {
        note_override(*dielectric, fmt::format("{}", *stated_.dielectric));
      }
      const double outside =
          dielectric ? dielectric->number
                     : stated_.dielectric.value_or(std::numeric_limits<double>::infinity());
      // The field depends on the ratio of the permittivities outside and inside the cutoff.
      const Value* inside = keys.find("permittivity");
      settings_.reaction_field = {outside / (inside ? inside->number : 1),
                                  system_.format != FileFormat::openmm};
      return;
    }
    if (system_.periodic != all_periodic) {
      keys.fail("PME needs all axes to be periodic; 'method: reaction-field' doesn't");
    }
    if (tolerance && stated_.ewald_tolerance) {
      note_override(*tolerance, fmt::format("{}", *stated_.ewald_tolerance));
    }
    if (tolerance || stated_.ewald_tolerance) {
      settings_.pme_force_error =
          (tolerance ? tolerance->number : *stated_.ewald_tolerance) *
          (deck_.units.is_reduced() ? typical_reduced_force : typical_force);
    }
  }

  const deck::Deck& deck_;
  const Value& keys_;
  System& system_;
  const StatedForces& stated_;
  md::ForceSettings settings_;
};

}  // namespace

md::ForceSettings read_forces(const deck::Deck& deck, System& system) {
  return system.frame.box ? ForceReader(deck, system).read() : md::ForceSettings();
}

double longest_cutoff(const md::ForceSettings& forces) {
  double longest = forces.cutoff;
  for (const md::PairTerm& term : forces.pairs) longest = std::max(longest, term.cutoff);
  return longest;
}

const Value& cutoff_key(const deck::Deck& deck, const md::ForceSettings& forces) {
  const Value &keys = deck["forces"], *pairs = keys.find("pair");
  for (std::size_t i = 0; pairs && i < pairs->children.size(); ++i) {
    const Value* own = pairs->children[i].find("cutoff");
    if (own && own->number == longest_cutoff(forces)) return *own;
  }
  return keys.find("cutoff") ? keys["cutoff"] : keys;
}

void require_room(const Value& key, double cutoff, const System& system) {
  const double longest = system.longest_cutoff();
  if (cutoff <= longest * (1 + 1e-14)) return;
  const UnitSystem& units = system.options.units;
  key.fail(fmt::format(
      "{} is too long for this box, which allows {} with bonds or charges; shorten it, or tile the "
      "box with system.replicate",
      key.text.empty() ? "a cutoff of " + units.show(cutoff, Quantity::length) : key.text,
      units.show(longest, Quantity::length)));
}

}  // namespace roil::mdsim
