#include "roil/io/output/report.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "io/disk.hpp"
#include "roil/io/output/csv_log.hpp"
#include "roil/io/text/text_file.hpp"

namespace roil {
namespace {

TEST(Report, TextHasUnitsAndJsonHasEveryDigit) {
  Report report;
  report["cutoff"] = Report::measure(0.1 + 0.2, Quantity::length, UnitSystem("molecular"));
  report["pme"]["grid"] = Report::list(std::vector{4, 6});
  report["memory"] = Report::bytes(1234567);
  EXPECT_EQ(report.to_text(), "cutoff: 0.3 nm\npme:\n  grid: 4, 6\nmemory: 1.23 MB\n");
  EXPECT_EQ(
      nlohmann::json::parse(report.to_json()),
      nlohmann::json({{"cutoff", 0.1 + 0.2}, {"pme", {{"grid", {4, 6}}}}, {"memory", 1234567}}));
}

class Log : public InEmptyFolder {};

TEST_F(Log, QuotesNamesAndGoesOnFromASync) {
  const std::vector<Column> columns = {{"x", "nm"}, {"n", ""}};
  std::int64_t kept = 0;
  {
    CsvLog log(folder / "log.csv", "ps", columns, 0);
    log.append(0, 0, "hot, \"wet\"", {0.1 + 0.2, 1});
    kept = log.sync();
    log.append(1, 0.5, "lost", {1, 1});
  }
  CsvLog(folder / "log.csv", "ps", columns, kept).append(std::int64_t{1} << 33, 1, "b", {1e-30, 2});
  EXPECT_EQ(read_text(folder / "log.csv"),
            "step,time [ps],stage,x [nm],n\n"
            "0,0,\"hot, \"\"wet\"\"\",0.30000000000000004,1\n"
            "8589934592,1,b,1e-30,2\n");
}

}  // namespace
}  // namespace roil
