// The defaults of the public Solver, and the State that its checkpoints go through.

#include <cstring>
#include <stdexcept>

#include "roil/driver/application.hpp"
#include "roil/driver/simulation.hpp"

namespace roil::app {

void State::keep_bytes(const std::string& name, void* data, std::size_t bytes, Stream* stream) {
  const auto copy = [&](void* to, const void* from) {
    if (!stream) return void(std::memcpy(to, from, bytes));
    stream->copy(to, from, bytes);
    stream->synchronize();
  };
  const std::size_t word_count = Archive::words_for(bytes);
  if (restoring_) {
    return copy(data, restoring_->get<Archive::Integers>("state/" + name, word_count).data());
  }
  Archive::Integers words(word_count);
  copy(words.data(), data);
  saving_->put("state/" + name, std::move(words));
}

void Solver::advance(std::int64_t /*steps*/, const deck::Value& /*stage*/) {
  throw std::logic_error("a Solver must override advance or advance_within");
}

Solver::Progress Solver::advance_within(Span limit, const deck::Value& stage) {
  advance(limit.steps, stage);
  return {{limit.steps, 0}};
}

std::unique_ptr<driver::Output> Solver::make_output(std::size_t /*index*/) {
  throw std::logic_error("a Solver whose simulation plans outputs must override make_output");
}

}  // namespace roil::app
