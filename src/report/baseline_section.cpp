#include <fmt/ranges.h>

#include "report/sections.hpp"

namespace locusfit {
namespace {

Plot auc_plot(const Leaderboard& board, const std::string& title, const std::string& axis,
              Estimate Comparison::* field, double reference, Bounds stripe) {
  std::vector<std::string> names;
  std::vector<double> ends = {stripe.low, stripe.high};
  for (const RankedModel& model : board.models) {
    names.push_back(model.name);
    ends.push_back((model.comparison.*field).low.auc);
    ends.push_back((model.comparison.*field).high.auc);
  }
  Plot plot(title, Axis::spanning(axis, ends), Axis::categories(names), Width::Half);
  plot.reference(reference, stripe);
  for (std::size_t i = field == &Comparison::lead ? 1 : 0; i < names.size(); ++i) {
    const auto& [value, low, high] = board.models[i].comparison.*field;
    plot.dot_with_interval(static_cast<double>(i), value.auc, {low.auc, high.auc},
                           i == 0 ? network_colour : baseline_colour);
  }
  return plot;
}

Html model_table(const Leaderboard& board) {
  std::vector<Row> rows;
  for (const RankedModel& model : board.models) {
    const auto& [own, lead] = model.comparison;
    rows.push_back(
        {model.name, decimal(model.tuned_auc),
         with_interval(own.value.auc, own.low.auc, own.high.auc),
         rows.empty() ? Html() : with_interval(lead.value.auc, lead.low.auc, lead.high.auc, true),
         decimal(own.value.average_precision), decimal(own.value.accuracy), decimal(own.value.mcc),
         decimal(own.value.f1), fmt::format("{}", fmt::join(model.settings, "; "))});
  }
  return table({"Model", "AUC in tuning", "AUC", "The network's lead", "Average precision",
                "Accuracy", "MCC", "F1", "Chosen setting"},
               rows, /*sortable=*/true);
}

}  // namespace

void add_baselines(Page& page, const Rivals& rivals, const Assessment& network) {
  const Leaderboard& board = rivals.board;
  const auto& [lead, low, high] = board.models[1].comparison.lead;
  page.add_headline("Lead in AUC over " + rivals.best.name, decimal(lead.auc, true),
                    "95% interval " + interval_text(low.auc, high.auc, true));
  page.begin_section("Baselines");
  page.add_figure("baselines",
                  auc_plot(board, "The network beside the baselines", "AUC", &Comparison::own, 0.5,
                           {network.chance_auc.front(), network.chance_auc.back()}));
  page.add_figure("baselines-paired", auc_plot(board, "The network's lead over each",
                                               "Difference in AUC", &Comparison::lead, 0, {}));
  page.add_note(html(
      "All models scored the same {}, and the leads' 95% intervals come from resampling them in "
      "pairs: one that includes 0 does not tell the two models apart. Baselines stand in the order "
      "of their cross-validation within the training split. The grey stripe is chance.",
      counted(board.windows, "window")));
  page.add(model_table(board));
}

}  // namespace locusfit
