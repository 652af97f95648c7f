#pragma once

// The list of boundary rules. A rule is a class with these members:
//
//   traits      A static constexpr `RuleTraits`.
//   applies_to  A static function that says whether the rule serves a `Patch`.
//   set_up      A static function that completes a `LinkSetup`: the partner, and the wall's motion.
//               If it returns false, the link stays plain bounce-back.
//   incoming    Gives f_in for a `LinkState`, on the CPU and the GPU.
//
// A rule with parameters has a constructor from `RuleInputs`, and is passed to the kernel by value.
// One kernel serves the links of all rules, so a new rule adds no launch to a step.

#include <array>
#include <type_traits>

#include "roil/flow/lbm/boundaries/bounce_back.hpp"
#include "roil/flow/lbm/boundaries/free_slip.hpp"
#include "roil/flow/lbm/boundaries/interpolated_bounce_back.hpp"
#include "roil/flow/lbm/boundaries/periodic.hpp"
#include "roil/flow/lbm/boundaries/pressure_outlet.hpp"
#include "roil/flow/lbm/boundaries/velocity_inlet.hpp"

namespace roil::lbm {

/// The host's part of a rule.
struct RuleEntry {
  RuleTraits traits;
  bool (*applies_to)(const Patch&);
  bool (*set_up)(LinkSetup&);
};

template <class... Rules>
class RuleList : Rules... {
 public:
  /// By `Link::rule`.
  static constexpr std::array<RuleEntry, sizeof...(Rules)> entries{
      RuleEntry{Rules::traits, &Rules::applies_to, &Rules::set_up}...};

  template <class Wanted>
  static constexpr int index_of() {
    int index = 0;
    for (const bool is_wanted : {std::is_same_v<Wanted, Rules>...}) {
      if (is_wanted) break;
      ++index;
    }
    return index;
  }

  explicit RuleList(const RuleInputs& inputs) : Rules(create<Rules>(inputs))... {}

  ROIL_INLINE static bool only_redirects(const Link& link) {
    constexpr unsigned rules =
        ((unsigned{Rules::traits.only_redirects} << index_of<Rules>()) | ...);
    return (rules >> link.rule & 1) != 0;
  }

  /// f_in, by the link's own rule.
  template <class Field>
  ROIL_INLINE auto incoming(const LinkState<Field>& at) const {
    return dispatch<Rules...>(at.link.rule, at);
  }

 private:
  template <class Rule>
  static Rule create([[maybe_unused]] const RuleInputs& inputs) {
    if constexpr (std::is_empty_v<Rule>) {
      return {};
    } else {
      return Rule(inputs);
    }
  }

  template <class First, class... Rest, class Field>
  ROIL_INLINE typename Field::Real dispatch([[maybe_unused]] int rule,
                                            const LinkState<Field>& at) const {
    if constexpr (sizeof...(Rest) > 0) {
      if (rule > 0) return dispatch<Rest...>(rule - 1, at);
    }
    return First::incoming(at);
  }
};

/// A patch gets the first rule that applies to it, and a link that crosses several faces gets the
/// first of their rules. Inlets prevail over walls, which keeps their flux whole.
using BoundaryRules =
    RuleList<VelocityInlet, BounceBack, PressureOutlet, FreeSlip, Periodic, InterpolatedBounceBack>;

}  // namespace roil::lbm
