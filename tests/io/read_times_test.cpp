#include "engine/src/table/columns/times.h"
#include "read_support.h"

namespace geoarc::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr double kNoon = 1706702400;  // 2024-01-31T12:00:00Z
constexpr double kDay = 86400;

std::optional<double> time_of(const std::string& cell, const std::string& format = "") {
  const std::optional<io::ParsedTime> time = io::parse_time(cell, {.format = format});
  return time ? std::optional(time->time_s) : std::nullopt;
}

class Times : public testing::Test {
 protected:
  // Points whose column n counts from 0.
  std::string write(const std::string& name, const std::vector<std::string>& times) const {
    std::string text = "n,lon,lat,t\n";
    for (std::size_t row = 0; row < times.size(); ++row)
      text += std::to_string(row) + ",1,2," + times[row] + "\n";
    return folder.write(name, text);
  }
  std::vector<double> read(const std::string& name) const {
    return elements(io::read_layer(name, options).times_s);
  }

  Folder folder;
  io::ReadOptions options{.wanted = io::Wanted::kPoints, .tracks = {.time = "t"}};
};

TEST_F(Times, AreReadAsTheirSourcesWriteThem) {
  for (const char* cell :
       {"2024-01-31t12:00:00z", "20240131120000", "202401311200", "20240131 1200",
        "2024-01-31 12:00:00 +0000 UTC", "2024-01-31 13:00:00 +0100 CET", "2024-01-31 12:00 GMT",
        "31/01/2024 12:00", "1/31/2024 12:00:00 PM", "1/31/2024, 12:00\u202fpm", "01-31-2024 7:00 AM -05:00",
        "31-JAN-2024 12:00", "Wed, 31 Jan 2024 12:00:00 GMT", "January 31, 2024 12:00 PM"}) {
    EXPECT_EQ(time_of(cell), kNoon) << cell;
  }
  EXPECT_EQ(time_of("1/31/2024 12:00 AM"), kNoon - kDay / 2);
  EXPECT_EQ(time_of("1/31/2024 1:00 PM"), kNoon + 3600);
  EXPECT_EQ(time_of("20240131"), kNoon - kDay / 2);
  for (const char* cell :
       {"1/31/2024 13:00 PM", "2024-01-31 12:00 EST", "13/13/2024", "31/02/2024", "1/31/24", "Thu 1/2/2024",
        "20240231", "10000101", "2024013112", "2024-01-31 130"}) {
    EXPECT_EQ(time_of(cell), std::nullopt) << cell;
  }
}

TEST_F(Times, AnyRowSettlesDayOrMonthFirst) {
  // The zone takes the first across midnight, so its date cannot simply be turned round afterwards.
  EXPECT_THAT(read(write("day.csv", {"01/02/2024 00:00 +12:00", "31/01/2024 12:00"})),
              ElementsAre(kNoon, kNoon));
  EXPECT_THAT(read(write("month.csv", {"02/01/2024 00:00 +12:00", "01/31/2024 12:00"})),
              ElementsAre(kNoon, kNoon));
  options.where = "n = 0";
  EXPECT_THAT(read(folder.path("month.csv")), ElementsAre(kNoon));
  EXPECT_THAT(refusal(write("both.csv", {"31/01/2024", "01/31/2024"}), options), HasSubstr("all in one way"));
}

TEST_F(Times, AFileWithoutAClueFollowsTheOthersIfTheyAgree) {
  write("a1.csv", {"02/01/2024 12:00"});
  write("a2.csv", {"01/31/2024 12:00"});
  EXPECT_THAT(read(folder.path("a*.csv")), ElementsAre(kNoon + kDay, kNoon));
  write("a3.csv", {"31/01/2024 12:00"});
  EXPECT_THAT(refusal(folder.path("a*.csv"), options),
              AllOf(HasSubstr("a1.csv"), HasSubstr("--time-format")));
}

TEST_F(Times, AnOpenOrderIsRefusedWithBothFixes) {
  const std::string path = write("a.csv", {"02/01/2024", "02/01/2024 1:00:00.5 PM"});
  options.option_prefix = "--b-";
  EXPECT_THAT(refusal(path, options), AllOf(HasSubstr("--b-time-format %d/%m/%Y for the day"),
                                            HasSubstr("--b-time-format %m/%d/%Y for the month")));
  options.tracks.time_format = "%m/%d/%Y";
  EXPECT_THAT(read(path), ElementsAre(kNoon + kDay / 2, kNoon + kDay + 3600.5));
  options.tracks.time_format = "%d/%m/%Y";
  EXPECT_EQ(read(path)[0], kNoon - 29.5 * kDay);
}

TEST_F(Times, FollowAFormat) {
  EXPECT_EQ(time_of("31.01.24 01:00:00.25 PM +0100", "%d.%m.%y %I:%M:%S.%f %p %z"), kNoon + 0.25);
  EXPECT_EQ(time_of("2024-031 12", "%Y-%j %H"), kNoon);
  EXPECT_EQ(time_of("2024-01-31T12:00:00.000Z", "%d/%m/%Y"), kNoon);
  for (const char* cell : {"31/01/24", "31/02/2024", "31/01/2024x", "01/31/2024"})
    EXPECT_EQ(time_of(cell, "%d/%m/%Y"), std::nullopt) << cell;
  for (const char* format : {"%H:%M", "%F %T %Z", "%F %H:%M %p", "%d/%M/%Y", "dd/MM/yyyy"})
    EXPECT_THROW(io::check_time_format(format), UsageError) << format;
}

TEST_F(Times, AdviceOnANumberNamesTheDateThatItGives) {
  const std::string path = write("a.csv", {"2024013112"});
  EXPECT_THAT(refusal(path, options), AllOf(HasSubstr("2024-01-31 12:00, give --time-format %Y%m%d%H"),
                                            HasSubstr("2034-02-20 01:51, give --time-unit s")));
  EXPECT_THAT(refusal(write("b.csv", {"1706702400000"}), options),
              HasSubstr("2024-01-31 12:00, give --time-unit ms"));
  EXPECT_THAT(refusal(write("b.csv", {"20240231"}), options), Not(HasSubstr("--time-unit")));
  options.tracks.time_format = "%Y%m%d%H";
  EXPECT_THAT(read(path), ElementsAre(kNoon));
}

TEST_F(Times, MaySpanColumns) {
  options.tracks.time = "day, clock";
  EXPECT_THAT(read(folder.write("a.csv", "lon,lat,clock,day\n1,2,12:00,2024-01-31\n1,2,,2024-01-31\n")),
              ElementsAre(kNoon, testing::IsNan()));
  EXPECT_THAT(refusal(folder.write("a.csv", "lon,lat,day\n1,2,2024-01-31\n"), options),
              HasSubstr("names no column"));
  EXPECT_THAT(read(folder.write("a.csv", "lon;lat;day, clock\n1;2;2024-01-31 12:00\n")), ElementsAre(kNoon));
}

}  // namespace
}  // namespace geoarc::test
