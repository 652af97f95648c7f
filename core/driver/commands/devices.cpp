#include <fmt/core.h>

#include "roil/driver/commands/commands.hpp"

namespace roil::driver {

namespace {

Report describe(const GpuInfo& gpu) {
  Report report;
  report["index"] = gpu.index;
  report["name"] = gpu.name;
  report["compute_capability"] = fmt::format("{}.{}", gpu.compute_major, gpu.compute_minor);
  report["multiprocessors"] = gpu.multiprocessors;
  report["memory_bytes"] = Report::bytes(static_cast<double>(gpu.memory_bytes));
  report["usable"] = gpu.problem.empty();
  if (!gpu.problem.empty()) report["problem"] = gpu.problem;
  return report;
}

Report text_or_nothing(const std::string& text) { return text.empty() ? Report() : Report(text); }

}  // namespace

Report devices() {
  const GpuSurvey survey = survey_gpus();
  std::vector<Report> gpus;
  gpus.reserve(survey.gpus.size());
  for (const GpuInfo& gpu : survey.gpus) gpus.push_back(describe(gpu));
  Report report;
  report["cpu_threads"] = cpu_threads();
  report["driver_version"] = text_or_nothing(survey.driver_version);
  report["runtime_version"] = text_or_nothing(survey.runtime_version);
  report["gpus"] = Report::list(gpus);
  if (gpus.empty()) report["problem"] = survey.problem;
  return report;
}

}  // namespace roil::driver
