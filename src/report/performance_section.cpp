#include <cmath>

#include "engine/logistic.hpp"
#include "report/sections.hpp"

namespace locusfit {
namespace {

constexpr std::size_t most_drawn_labels = 8;

/// The scores of windows, or those of bases.
struct Level {
  std::string noun;
  const Assessment& assessment;
  const std::vector<ScoreTable>& tables;
  const ScoredModel* rival = nullptr;
};

struct RankingChart {
  const char* file;
  const char* title;
  const char* x;
  const char* y;
  Curve Curves::* curve;
  Curve Curves::* chance;
  double Metrics::* area;
};

constexpr std::array<RankingChart, 2> ranking_charts = {
    {{"roc", "ROC", "False positive rate", "True positive rate", &Curves::roc, &Curves::roc_chance,
      &Metrics::auc},
     {"precision-recall", "Precision and recall", "Recall", "Precision", &Curves::precision,
      &Curves::precision_chance, &Metrics::average_precision}}};

Plot calibration_plot(const Curves& curves, const std::string& title) {
  Plot plot(title, Axis::unit("Predicted probability"), Axis::unit("Share that is positive"));
  plot.line({{0, 0}, {1, 1}}, chance_colour, true);
  plot.line(curves.calibration, network_colour);
  for (const auto& [x, y, interval] : curves.calibration) {
    plot.dot_with_interval(x, y, interval, network_colour);
  }
  plot.add_to_legend("network", network_colour);
  plot.add_to_legend("perfect", chance_colour);
  return plot;
}

void add_curves(Page& page, const Level& level, std::size_t label, const std::string& subject,
                ThreadPool& pool) {
  const Curves curves = trace_curves(level.tables[label], pool);
  if (curves.roc.empty()) {
    return page.add_note(html("No curves {}: only one class is present.", subject));
  }
  for (const RankingChart& chart : ranking_charts) {
    Plot plot(chart.title + (' ' + subject), Axis::unit(chart.x), Axis::unit(chart.y));
    plot.band(curves.*chart.chance, chance_colour);
    plot.line(curves.*chart.chance, chance_colour, true);
    plot.band(curves.*chart.curve, network_colour);
    plot.add_to_legend("network " + decimal(level.assessment.labels[label].metrics.*chart.area),
                       network_colour);
    if (level.rival != nullptr) {
      const ScoreTable& table = level.rival->scores.tables[label];
      plot.line(trace_plain_curves(table).*chart.curve, baseline_colour);
      plot.add_to_legend(level.rival->name + ' ' + decimal(measure(table, 0).*chart.area),
                         baseline_colour);
    }
    plot.line(curves.*chart.curve, network_colour);
    plot.add_to_legend("chance", chance_colour);
    page.add_figure(chart.file + (' ' + subject), plot);
  }
  page.add_figure("calibration " + subject, calibration_plot(curves, "Calibration " + subject));
}

Html metric_table(const Level& level, const std::vector<std::string>& labels) {
  const Assessment& all = level.assessment;
  Row headings = {"Label", "Positives", "Threshold"};
  Row means = {"mean", "", ""};
  for (const auto& [name, field] : metric_fields) {
    headings.emplace_back(figure_title(name));
    means.push_back(html("{}<br><small>{}</small>", decimal(all.metrics.*field),
                         interval_text(all.low.*field, all.high.*field)));
  }
  std::vector<Row> rows;
  for (const LabelAssessment& label : all.labels) {
    Row row = {labels[rows.size()], grouped(label.positives) + " of " + grouped(all.samples),
               fmt::format("{:.3g}", probability(label.threshold))};
    for (const MetricField& field : metric_fields) {
      row.push_back(labels.size() == 1 ? means[row.size()] : decimal(label.metrics.*field.value));
    }
    rows.push_back(std::move(row));
  }
  if (labels.size() > 1) rows.push_back(std::move(means));
  return table(headings, rows);
}

void add_headline(Page& page, const Level& level, std::string_view name, double Metrics::* field) {
  const Assessment& all = level.assessment;
  page.add_headline(figure_title(name) + " per " + level.noun, decimal(all.metrics.*field),
                    "95% interval " + interval_text(all.low.*field, all.high.*field));
}

}  // namespace

void add_performance(Page& page, const Evaluation& evaluation, const std::optional<Rivals>& rivals,
                     ThreadPool& pool) {
  const std::vector<std::string>& labels = evaluation.labels;
  std::vector<Level> levels;
  if (evaluation.bases) {
    levels.push_back({"base", *evaluation.bases, evaluation.scores.bases});
    add_headline(page, levels.back(), "f1", &Metrics::f1);
  }
  levels.push_back({window_noun(evaluation), evaluation.windows, evaluation.scores.windows,
                    rivals ? &rivals->best : nullptr});
  add_headline(page, levels.back(), "auc", &Metrics::auc);
  add_headline(page, levels.front(), "average_precision", &Metrics::average_precision);

  const std::string_view split =
      evaluation.split == Split::Valid ? "validation" : split_name(evaluation.split);
  page.begin_section(fmt::format("Performance on the {} split", split));
  for (const Level& level : levels) {
    if (levels.size() > 1) page.add_heading("Per " + level.noun);
    for (std::size_t label = 0; label < std::min(labels.size(), most_drawn_labels); ++label) {
      const std::string subject = "per " + level.noun;
      add_curves(page, level, label, labels.size() > 1 ? subject + ": " + labels[label] : subject,
                 pool);
    }
    page.add(metric_table(level, labels));
    const auto& chance = level.assessment.chance_auc;
    page.add_note(html(
        "Intervals and blue bands hold 95% of {} resamples of {}. Random scores give an AUC of {}, "
        "and stay within the grey bands, 95% of the time.",
        grouped(resamples),
        level.noun == "base" ? "long stretches of tiles" : "the " + level.noun + "s",
        interval_text(chance.front(), chance.back())));
  }
  if (labels.size() > most_drawn_labels) {
    page.add_note(html("Curves are drawn for the first {} labels.", most_drawn_labels));
  }
}

}  // namespace locusfit
