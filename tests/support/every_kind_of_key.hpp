#pragma once

#include "roil/io/deck_key.hpp"

namespace roil::deck {

inline const Key& schema() {
  static const Key keys = record(
      "", "a deck",
      {choice("units", {"molecular", "lj"}, "the units").by_default("molecular"),
       quantity("cutoff", Quantity::length, "the range").positive().by_default("0.9 nm", "2.5"),
       choice("modifier", {"shift", "switch"}, "the modifier").by_default("shift"),
       quantity("from", Quantity::length, "the switch's start").only_with("modifier", {"switch"}),
       quantity("strength", "kJ/mol nm^6", "of one kind")
           .optional()
           .only_with("modifier", {"shift"}),
       quantity("strength", "kJ/mol/rad^2", "of another")
           .optional()
           .only_with("modifier", {"switch"}),
       quantity("angle", "rad", "an angle").optional(),
       list_of(flag("axes", "one flag, or three")).of_length(3).or_single().optional(),
       list_of(text("names", "any number")).or_single().or_empty().optional(),
       table_of(record("walls", "by name",
                       {quantity("speed", Quantity::velocity, "its speed").or_expression_in("xt")})
                    .or_single())
           .optional(),
       flag("tail", "a flag").optional(), file("input", "a file").optional(),
       interval("every", "an interval").or_wall_time().optional(),
       list_of(integer("cells", "counts").at_least(1)).of_length(2).optional(),
       list_of(record("stages", "the stages",
                      {text("name", "its name"),
                       quantity("duration", Quantity::time, "its time").or_else("steps"),
                       integer("steps", "its steps").optional()}))
           .optional()});
  return keys;
}

}  // namespace roil::deck
