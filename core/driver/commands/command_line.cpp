#include "roil/driver/commands/command_line.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <span>
#include <sstream>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/driver/cluster/slurm.hpp"
#include "roil/driver/ensemble/members.hpp"
#include "roil/model/spelling.hpp"

namespace roil::driver {
namespace {

std::string check_device(const std::string& text) {
  const bool is_numbered = text.starts_with("gpu:") && text.size() > 4 && text.size() < 8 &&
                           text.find_first_not_of("0123456789", 4) == std::string::npos;
  if (is_numbered || text == "auto" || text == "cpu" || text == "gpu") return "";
  return "expected auto, cpu, gpu or gpu:N, not '" + text + "'";
}

std::string check_seconds(const std::string& text) {
  const double seconds = std::atof(text.c_str());
  return seconds > 0 && seconds < 1e6 ? "" : "expected a positive number, not '" + text + "'";
}

/// The seconds in a text such as "23h50m".
double read_time(const std::string& option, const std::string& text) {
  constexpr std::array<std::pair<std::string_view, double>, 5> units = {
      {{"d", 86400}, {"h", 3600}, {"min", 60}, {"m", 60}, {"s", 1}}};
  std::istringstream rest(text);
  double seconds = 0;
  do {
    double count = 0;
    std::string name;
    rest >> count >> std::ws;
    while (std::isalpha(rest.peek()) != 0) name += static_cast<char>(rest.get());
    const auto* unit = std::find_if(units.begin(), units.end(),
                                    [&](const auto& known) { return known.first == name; });
    if (unit == units.end() || count < 0) break;
    seconds += count * unit->second;
    if (rest.eof() && seconds > 0) return seconds;
  } while (rest.good());
  throw CLI::ValidationError(option, "expected a time such as 23h50m or 90s, not '" + text + "'");
}

/// These may stand before or after any command, so that a script can pass one set to all.
void add_options(CLI::App& app, const Program& program, Options& options) {
  options.precision = program.precisions.front();
  app.add_option("--device", options.device, "auto takes the least busy GPU where one works")
      ->type_name("auto|cpu|gpu|gpu:N")
      ->check(CLI::Validator(check_device, ""));
  app.add_option("--precision", options.precision, "The first is the default")
      ->type_name(fmt::to_string(fmt::join(program.precisions, "|")))
      ->check(CLI::IsMember(program.precisions).description(""));
  app.add_option("--out", options.out, "The output folder; by default DECKNAME.out")
      ->type_name("DIR");
  app.add_option("--set", options.overrides, "Override one key of the deck; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  app.add_option("--threads", options.threads, "The number of threads on the CPU")
      ->type_name("N")
      ->check(CLI::Range(1, 4096).description(""));
  app.add_option_function<std::string>(
         "--walltime",
         [&](const std::string& text) { options.walltime = read_time("--walltime", text); },
         "Checkpoint and stop within this time, such as 23h50m")
      ->type_name("TIME");
  app.add_flag("--reproducible", options.reproducible,
               "Give the same bits on every run with this build and device");
  app.add_flag("--overwrite", options.overwrite, "Replace what an earlier run or init wrote");
  app.add_flag("--quiet", options.quiet, "Print no progress");
  app.add_flag("--json", options.json, "Print the result as one JSON object");
  for (const auto& [key, option] : program.shorthands) {
    const auto set_key = [&options, prefix = key + "="](const std::string& value) {
      options.overrides.push_back(prefix + value);
    };
    app.add_option_function<std::string>(option.name, set_key, option.help)
        ->type_name(option.value_name);
  }
}

void add_ensemble_options(CLI::App& command, Options& options) {
  command
      .add_option("--replicas", options.replicas, "Run it so many times, each with its own seed")
      ->type_name("N")
      ->check(CLI::Range(1, max_members).description(""));
  command
      .add_option("--sweep", options.sweeps, "Run it with each of these values; may be repeated")
      ->type_name("KEY=A,B,C")
      ->allow_extra_args(false)
      ->take_all();
  command.add_option("--at-once", options.at_once, "How many of those share the device at a time")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
}

void add_job_options(CLI::App& command, Options::Job& job) {
  const auto set_time = [&](const std::string& text) {
    const std::optional<double> seconds = read_slurm_time(text);
    // With one colon, Slurm reads minutes and seconds where many mean hours and minutes.
    const bool is_plain =
        seconds > 0 && (std::ranges::count(text, ':') == 2 || text.find('-') != std::string::npos);
    job.seconds = is_plain ? *seconds : read_time("--time", text);
  };
  command
      .add_option_function<std::string>("--time", set_time, "The limit of each job, such as 24h")
      ->type_name("TIME")
      ->required();
  command
      .add_option_function<int>(
          "--gpus", [&](int count) { job.gpus = count; }, "One rank for each; 0 for the CPU")
      ->type_name("N")
      ->check(CLI::Range(0, 1 << 20).description(""));
  command.add_flag("--dry-run", job.is_dry_run, "Print the job script, and write nothing");
  command.add_option("SBATCH", job.sbatch_options, "After --, further options for sbatch")
      ->type_name("")
      ->take_all();
}

void add_commands(CLI::App& app, const Program& program, Options& options) {
  const auto add_with_deck = [&](const std::string& name, const std::string& help) {
    CLI::App* command = app.add_subcommand(name, help);
    command->add_option("DECK", options.deck, "The YAML deck")->type_name("")->required();
    return command;
  };
  add_ensemble_options(*add_with_deck("run", "Run a deck, or resume it from its checkpoint"),
                       options);
  CLI::App* submit = add_with_deck("submit", "Run a deck as a Slurm job that requeues itself");
  add_job_options(*submit, options.job);
  add_ensemble_options(*submit, options);
  app.add_subcommand("status", "Show how far the runs in these output folders have come")
      ->add_option("DIR", options.folders, "Output folders")
      ->type_name("")
      ->take_all()
      ->required();
  CLI::App* report = app.add_subcommand("report", "Write a page of HTML on a run or an ensemble");
  report->add_option("DIR", options.folders, "Its output folder")
      ->type_name("")
      ->expected(1)
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw)
      ->required();
  report->add_option("--page", options.page, "The file to write; by default DIR/report.html")
      ->type_name("FILE");
  add_with_deck("check", "Read every input and print what would run; needs no GPU");
  CLI::App* bench = add_with_deck("bench", "Time steady stepping, with no output files");
  bench->add_option("--seconds", options.seconds, "How long to time it for")
      ->type_name("S")
      ->check(CLI::Validator(check_seconds, ""));
  bench->add_flag("--profile", options.profile, "Add the time of each kernel");
  for (const Command& own : program.commands) {
    CLI::App* command = add_with_deck(own.name, own.help);
    for (const Command::Option& option : own.options) {
      command->add_option(option.name, options.extra[option.name], option.help)
          ->type_name(option.value_name)
          ->required(!option.name.starts_with('-'));
    }
  }
  for (const Converter& converter : program.converters) {
    CLI::App* command = app.add_subcommand(converter.name, converter.help);
    for (const Command::Option& option : converter.options) {
      const bool is_argument = &option == &converter.options.front();
      command->add_option(option.name, options.repeated[option.name], option.help)
          ->type_name(option.value_name)
          ->allow_extra_args(is_argument)
          ->take_all()
          ->required(is_argument);
    }
  }
  app.add_subcommand("init", "List the examples, or copy one into the current folder")
      ->add_option("NAME", options.subject, "The example to copy")
      ->type_name("");
  app.add_subcommand("devices", "List the GPUs, and say whether this build runs on them");
  app.add_subcommand("explain", "Say what a key of a deck means, takes and defaults to")
      ->add_option("KEY", options.subject, "Its path, or the end of that")
      ->type_name("");
  app.add_subcommand("generate", "Print a file for an editor, a manual or a shell")
      ->add_option("KIND", options.subject,
                   "The decks' JSON Schema, the reference of their keys, the man page, or "
                   "completion for bash")
      ->type_name(fmt::to_string(fmt::join(generated_kinds, "|")))
      ->check(CLI::IsMember(generated_kinds).description(""))
      ->required();
}

Usage usage_of(const CLI::App& app) {
  Usage usage{app.get_name(), app.get_description()};
  for (const CLI::Option* option : app.get_options()) {
    if (app.get_parent() && option == app.get_help_ptr()) continue;
    const bool is_flag = option->get_expected_max() == 0;
    usage.options.push_back(
        {option->get_name(), is_flag ? "" : option->get_type_name(), option->get_description()});
  }
  for (const CLI::App* command : app.get_subcommands({}))
    usage.commands.push_back(usage_of(*command));
  return usage;
}

/// Where no command was recognised, the first word that is left over was probably meant as one.
std::string explain_missing_command(CLI::App& app) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  const std::vector<std::string> words = app.remaining();
  if (words.empty()) return "no command given\n" + app.help();
  const std::string& word = words.front();
  return "'" + word + "' is no command or option" + suggestion(word, names) + "\n" + app.help();
}

}  // namespace

CommandLine parse_command_line(const Program& program, int argc, const char* const* argv) {
  CommandLine line;
  Options& options = line.options;
  CLI::App app(program.description, program.name);
  app.set_version_flag("--version", program.name + " " ROIL_VERSION);
  app.option_defaults()->take_last();
  add_options(app, program, options);
  app.get_option("--set")->take_all();
  app.require_subcommand(1);
  app.fallthrough();
  add_commands(app, program, options);
  for (CLI::App* command : app.get_subcommands({})) {
    command->footer("'" + program.name + " --help' lists the options that all commands take.");
  }
  try {
    app.parse(argc, argv);
    line.command = app.get_subcommands().front()->get_name();
    if (line.command == "generate") line.usage = usage_of(app);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    line.help = text.str();
  } catch (const CLI::ParseError& error) {
    const bool lacks_command = app.get_subcommands().empty() && error.get_name() == "RequiredError";
    line.mistake = lacks_command ? explain_missing_command(app) : error.what();
  }
  return line;
}

}  // namespace roil::driver
