#include <set>

#include "genome/text_file.hpp"
#include "report/sections.hpp"
#include "report/summary_file.hpp"

namespace locusfit {
namespace {

constexpr std::size_t most_bars = 20;
constexpr std::size_t most_named_tracks = 40;
constexpr Colour selected_colour = palette[2];

Plot importance_plot(const Json& ranking, const std::set<std::string>& selected) {
  std::vector<std::string> names;
  std::vector<double> values;
  for (std::size_t i = 0; i < std::min(ranking.size(), most_bars); ++i) {
    names.push_back(text_at(ranking.at(i), "track"));
    values.push_back(number_at(ranking.at(i), "importance"));
  }
  // Useless tracks scatter around 0, which is no reason to extend the axis below it.
  const double most = values.empty() ? 0 : values.front();
  const double least = values.empty() || values.back() > -0.02 * most ? 0 : values.back();
  Plot plot("The most important tracks", Axis::spanning("Importance", std::array{least, 0.0, most}),
            Axis::categories(names), Width::Half);
  for (std::size_t i = 0; i < names.size(); ++i) {
    plot.bar(static_cast<double>(i), values[i],
             selected.contains(names[i]) ? selected_colour : network_colour);
  }
  plot.add_to_legend("selected", selected_colour);
  plot.add_to_legend("other", network_colour);
  return plot;
}

Plot quality_plot(const Json& summary, std::size_t selected) {
  Curve curve;
  std::vector<double> ends;
  double most = 1;
  for (const Json& point : summary.at("curve")) {
    const CurvePoint added{number_at(point, "tracks"),
                           number_at(point, "value"),
                           {number_at(point, "low"), number_at(point, "high")}};
    curve.push_back(added);
    ends.insert(ends.end(), {added.y, added.interval.low, added.interval.high});
    most = std::max(most, added.x);
  }
  Plot plot("Quality against the number of tracks", Axis::logarithmic("Tracks", most),
            Axis::spanning(figure_title(text_at(summary, "metric")) + " on validation", ends),
            Width::Half);
  plot.band(curve, network_colour);
  plot.line(curve, network_colour);
  for (const CurvePoint& point : curve) {
    plot.dot(point.x, point.y,
             point.x == static_cast<double>(selected) ? selected_colour : network_colour);
  }
  plot.add_to_legend("selected", selected_colour);
  plot.add_to_legend("with 95% interval", network_colour);
  return plot;
}

}  // namespace

void add_tracks(Page& page, const fs::path& folder) {
  page.begin_section("Tracks");
  read_summary(folder, "locusfit-tracks", 1, "select-tracks", [&](const Json& summary) {
    const auto selected = summary.at("selected").get<std::vector<std::string>>();
    page.add_figure("track-importance",
                    importance_plot(summary.at("ranking"), {selected.begin(), selected.end()}));
    page.add_figure("track-selection", quality_plot(summary, selected.size()));
    page.add(html("<p>The smallest set within the tolerance of {:g} has {} of the {}: {}</p>\n",
                  number_at(summary, "tolerance"), grouped(selected.size()),
                  counted(summary.at("ranking").size(), "track"),
                  list_some(selected, most_named_tracks)));
  });
}

}  // namespace locusfit
