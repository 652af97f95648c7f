#include "roil/driver/deck/start_from.hpp"

#include <fmt/core.h>

namespace roil::driver {

deck::Key start_key() {
  return deck::file("start_from", "another run's checkpoint, whose state is this one's first")
      .optional();
}

const deck::Node& Start::stage() const {
  return document.find("stages")->children.at(Clock::restore(checkpoint).stage);
}

std::optional<Start> read_start(const deck::Deck& deck, const std::string& program,
                                Loading loading) {
  const deck::Value* key = deck.root.find("start_from");
  if (!key) return std::nullopt;
  return key->blame([&] {
    Start start{*key, read_checkpoint(key->text, loading)};
    const auto& writer = start.checkpoint.get<std::string>("run/program");
    if (writer != program) throw InputError(fmt::format("is a checkpoint of {}", writer));
    start.document = deck::parse_yaml(start.checkpoint.get<std::string>("run/deck"), "its deck");
    const std::string& units = start.document.find("units")->text;
    if (UnitSystem(units).is_reduced() != deck.units.is_reduced()) {
      throw InputError(fmt::format("has 'units: {}', which don't convert to this deck's", units));
    }
    return start;
  });
}

}  // namespace roil::driver
