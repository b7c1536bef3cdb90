#include "report/plot.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <set>

#include "core/random.hpp"

namespace locusfit {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Axis, EnclosesAnyValuesInAFewTicksWithDistinctLabels) {
  for (int seed = 0; seed < 2000; ++seed) {
    const RandomKey key(seed);
    const auto draw = [&](int index) {
      return std::pow(10, 14 * key.at(index).uniform() - 7) * (key.at(index).below(3) - 1.0);
    };
    const std::array values = {draw(0), draw(0) + draw(1), std::nan("")};
    const Axis axis = Axis::spanning("", values, seed % 2 == 0);
    const double slack = 1e-8 * (axis.high - axis.low);
    EXPECT_LE(axis.low, std::min(values[0], values[1]) + slack);
    EXPECT_GE(axis.high, std::max(values[0], values[1]) - slack);
    std::set<std::string> labels;
    for (const Tick& tick : axis.ticks) labels.insert(tick.label);
    EXPECT_EQ(labels.size(), axis.ticks.size());
    EXPECT_GE(labels.size(), 2);
    EXPECT_LE(labels.size(), 8);
  }
}

TEST(Plot, PlacesMarksByTheAxesAndLeavesOutWhatIsUndefined) {
  constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
  Plot plot("title", Axis::unit("x"), Axis::unit("y"));
  plot.dot(0, 0.75, network_colour);
  plot.dot(0.5, undefined, network_colour);
  plot.box(0.5, {undefined}, network_colour);
  plot.line({{0, undefined}, {1, std::numeric_limits<double>::infinity()}}, network_colour);
  const std::string svg = plot.svg().source();
  EXPECT_THAT(svg, HasSubstr(R"(<circle cx="0.0" cy="65.0")"));
  EXPECT_THAT(svg, Not(testing::ContainsRegex("nan|inf")));
}

TEST(Plot, ShortensLongNamesBetweenLetters) {
  std::string name;
  for (int i = 0; i < 100; ++i) name += "é";
  const Plot plot("", Axis::unit(""), Axis::categories({name}));
  EXPECT_THAT(plot.svg().source(), HasSubstr(">" + name.substr(0, 56) + "…<"));
}

TEST(Html, EscapesTextOnceAndMarkupNever) {
  const Html inner = html("<b>{}</b>", std::string("<i>{}"));
  EXPECT_EQ(html("<p>{} {} {}</p>", inner, "&", 3).source(), "<p><b>&#60;i&#62;{}</b> &#38; 3</p>");
  EXPECT_THAT(table({"<"}, {{"\""}}).source(), HasSubstr("<td>&#34;</td>"));
}

}  // namespace
}  // namespace locusfit
