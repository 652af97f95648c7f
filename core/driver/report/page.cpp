#include "roil/driver/report/page.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "embedded/style.hpp"
#include "roil/driver/ensemble/members.hpp"
#include "roil/driver/folder/folder.hpp"
#include "roil/driver/report/chart.hpp"
#include "roil/driver/report/runs_on_disk.hpp"
#include "roil/driver/report/sections.hpp"
#include "roil/io/output/files/output_file.hpp"
#include "roil/io/text/text_file.hpp"

namespace roil::driver {
namespace {

std::string show_field(const Json& object, const char* name) {
  const Json value = object.value(name, Json());
  return value.is_null() ? "" : value.is_string() ? value.get<std::string>() : value.dump();
}

std::string speed_of(const Results& run) {
  return format_speed(run.state.value("speed", Json::object()));
}

Html facts_of(const Results& run) {
  std::vector<std::pair<std::string, std::string>> facts = {
      {"Status", show_field(run.state, "status") + ": " + show_field(run.state, "progress")},
      {"Device", show_field(run.summary, "device")},
      {"Communicator", show_field(run.summary, "ranks")},
      {"Precision", show_field(run.summary, "precision")},
      {"Speed", speed_of(run)},
      {"Seed", run.deck["seed"].text}};
  if (facts[0].second.ends_with(": ")) facts[0].second = show_field(run.state, "status");
  for (const Json& input : run.summary.value("inputs", Json::object()))
    facts.emplace_back("Input", show_field(input, "path") + " (" + show_field(input, "hash") + ")");
  Html list;
  for (const auto& [name, value] : facts) {
    if (!value.empty()) list += Html::tag("dt", name) + Html::tag("dd", value);
  }
  return Html::tag("dl class=facts", list);
}

Html members_of(const std::filesystem::path& folder, const std::vector<Results>& runs) {
  const Json saved = read_json(folder / file_names::ensemble);
  const Options given{.sweeps = saved.value("sweeps", std::vector<std::string>())};
  const Members members(given, 0);
  std::vector<std::vector<std::string>> rows = {{"Run"}};
  for (const Members::Sweep& sweep : members.sweeps()) rows[0].push_back(sweep.name);
  rows[0].insert(rows[0].end(), {"Seed", "Status", "Speed", "Progress"});
  for (const Results& run : runs) {
    std::vector<std::string> row = members.values_of(static_cast<int>(rows.size()) - 1);
    row.insert(row.begin(), run.folder.filename());
    row.insert(row.end(), {run.deck["seed"].text, show_field(run.state, "status"), speed_of(run),
                           show_field(run.state, "progress")});
    rows.push_back(row);
  }
  const std::string limit = fmt::format("The plots show the first {} runs.", Chart::max_curves);
  return table_of(rows) +
         (runs.size() > Chart::max_curves ? Html::tag("p class=note", limit) : Html());
}

Html warnings_of(const std::vector<Results>& runs) {
  std::vector<std::string> warnings;
  for (const Results& run : runs) {
    for (const Json& warning : run.state.value("warnings", Json::array())) {
      const auto text = warning.get<std::string>();
      if (std::ranges::count(warnings, text) == 0) warnings.push_back(text);
    }
  }
  if (warnings.empty()) return Html::tag("p class=note", "There were no warnings.");
  return Html::tag("h2", "Warnings") + Html::tag("ul class=warnings", Html::each("li", warnings));
}

Html methods_of(const Program& program, const Results& run, bool is_member) {
  if (!run.deck) return {};
  Methods methods;
  methods.say(fmt::format("The simulation was run with {}, on Roil {}.", program.name,
                          run.summary.value("version", ROIL_VERSION)));
  if (program.describe_methods) program.describe_methods(run.deck, methods);
  methods.say(fmt::format("Errors of means allow for correlation in time {}.",
                          methods.cite("C. J. Geyer, Statistical Science 7, 473 (1992)")));
  const auto listing = [](const std::string& name, const std::string& text) {
    return Html::tag("details", Html::tag("summary", name) + Html::tag("pre", text));
  };
  const Json derived = run.summary.value("derived", Json::object());
  return Html::tag("h2",
                   is_member ? "Methods of run " + run.folder.filename().string() : "Methods") +
         Html::tag("p", methods.text) + Html::tag("ol", Html::each("li", methods.references)) +
         listing("The deck, with every default", deck::to_yaml(run.deck)) +
         (derived.empty() ? Html() : listing("The settings that Roil chose", to_text(derived)));
}

std::string page_of(const Program& program, const std::filesystem::path& folder) {
  std::vector<Results> runs;
  for (const std::filesystem::path& path : runs_in(folder))
    runs.emplace_back(program, path, runs.size() < Chart::max_curves);
  const bool is_ensemble = runs[0].folder != folder;
  const std::string title = canonical(folder).filename();
  const Html head =
      Html::markup(
          "<meta charset=utf-8><meta name=viewport content='width=device-width'>\n"
          "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
          "'unsafe-inline'\">\n") +
      Html::tag("title", title) + Html::tag("style", Html::markup(embedded::style));
  const Html body =
      Html::tag("h1", title) +
      Html::tag("p class=note", program.name + ": " + program.description) +
      (is_ensemble ? members_of(folder, runs) : facts_of(runs[0])) + warnings_of(runs) +
      (program.report_section && !is_ensemble ? program.report_section(runs[0]) : Html()) +
      profile_section(program.profiles, runs) + stage_sections(runs) +
      methods_of(program, runs[0], is_ensemble);
  return "<!doctype html>\n" +
         Html::tag("html lang=en", Html::tag("head", head) + Html::tag("body", body)).text();
}

}  // namespace

Report report(const Program& program, const Options& options) {
  const std::filesystem::path folder = options.folders.at(0);
  const auto page = options.page.empty() ? folder / file_names::page : options.page;
  if (page.extension() != ".html" && page.extension() != ".htm")
    throw InputError(fmt::format("--page {}: the name must end in .html", page.string()));
  // In a folder with a record, --overwrite removes the page with the run that it shows.
  const WrittenFiles record(folder);
  const bool is_recorded = options.page.empty() && record.exists();
  const Origin origin = is_recorded ? record.origin(file_names::page) : Origin::user;
  if (origin != Origin::roil && exists(symlink_status(page)) &&
      (origin == Origin::edited || !file_starts_with(page, page_heading))) {
    throw InputError(
        fmt::format("{}: is not a page as Roil wrote it; move it away, or name another with --page",
                    page.string()));
  }
  try {
    replace_text(
        page, page_of(program, folder),
        is_recorded && origin != Origin::user ? Replacing::durably : Replacing::unrecorded);
  } catch (const Json::exception& error) {
    throw InputError(
        fmt::format("{}: has a damaged JSON file ({})", folder.string(), error.what()));
  }
  Report written;
  written["report"] = page.string();
  return written;
}

}  // namespace roil::driver
