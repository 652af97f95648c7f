#pragma once

#include <csignal>
#include <sstream>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "driver/decay.hpp"
#include "io/disk.hpp"
#include "roil/io/output/files/durable_file.hpp"
#include "roil/io/text/text_file.hpp"

namespace roil::decay {

using Words = std::vector<std::string>;

/// Runs the decay program's command line on a deck in a folder of its own.
class WithDecay : public InEmptyFolder {
 protected:
  void write_deck(const std::string& text) const { write_bytes(folder / "deck.yaml", text); }

  int call(Words words) {
    words.insert(words.begin(), "decay");
    std::vector<const char*> arguments;
    for (const std::string& word : words) arguments.push_back(word.c_str());
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const int status =
        driver::run_program(program(events), static_cast<int>(words.size()), arguments.data());
    printed = testing::internal::GetCapturedStdout();
    said = testing::internal::GetCapturedStderr();
    return status;
  }

  int command(const std::string& name, Words more = {}) {
    more.insert(more.begin(),
                {name, folder / "deck.yaml", "--device", "cpu", "--out", folder / "out"});
    return call(more);
  }

  int run(const Words& more = {}) { return command("run", more); }

  /// Has `action` happen just before the step that follows `step` others.
  void at_step(std::int64_t step, const std::function<void()>& action) {
    events.before_step = [=](std::int64_t taken) {
      if (taken == step) action();
    };
  }

  std::string output(const std::string& name) const { return read_text(folder / "out" / name); }
  nlohmann::json summary() const { return nlohmann::json::parse(output("summary.json")); }

  /// One cell from each row of the log.
  Words logged(int column) const {
    std::istringstream lines(output("log.csv"));
    Words cells;
    for (std::string line; std::getline(lines, line);) {
      std::istringstream row(line);
      std::string& cell = cells.emplace_back();
      for (int i = 0; i <= column; ++i) std::getline(row, cell, ',');
    }
    return {cells.begin() + 1, cells.end()};
  }

  Events events;
  std::string printed, said;  ///< On standard output and on standard error.
};

}  // namespace roil::decay
