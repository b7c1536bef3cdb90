#include <algorithm>

#include "core/log.hpp"
#include "report/sections.hpp"
#include "train/run_folder.hpp"

namespace locusfit {
namespace {

struct Series {
  const char* name;
  double (*value)(const EpochRecord&);
};

constexpr Series training_loss = {"training", [](const EpochRecord& e) { return e.train_loss; }};
constexpr Series validation_loss = {"validation",
                                    [](const EpochRecord& e) { return e.valid_loss; }};
constexpr Series auc = {"AUC", [](const EpochRecord& e) { return e.valid.auc; }};
constexpr Series precision = {"Average precision",
                              [](const EpochRecord& e) { return e.valid.average_precision; }};

/// One line for each series of each network, with a dot at the epoch that was kept.
Plot learning_curves(const std::vector<Progress>& networks, const std::string& title,
                     const std::string& axis, const std::vector<Series>& series) {
  std::vector<double> epochs = {0};
  std::vector<double> values;
  for (const Progress& network : networks) {
    epochs.push_back(network.finished_epochs());
    for (const Series& one : series) {
      std::ranges::transform(network.epochs, std::back_inserter(values), one.value);
    }
  }
  Plot plot(title, Axis::spanning("Epoch", epochs, /*whole=*/true), Axis::spanning(axis, values));
  for (std::size_t index = series.size(); index-- > 0;) {
    const Colour colour = index == 0 ? network_colour : chance_colour;
    plot.add_to_legend(series.size() > 1 ? series[index].name : "validation", colour);
    for (const Progress& network : networks) {
      Curve curve;
      for (const EpochRecord& epoch : network.epochs) {
        curve.push_back({static_cast<double>(curve.size() + 1), series[index].value(epoch)});
      }
      plot.line(curve, colour);
      plot.dot(network.best_epoch, series[index].value(network.best()), colour);
    }
  }
  return plot;
}

}  // namespace

void add_training(Page& page, const fs::path& run) {
  std::vector<Progress> networks;
  std::vector<Row> rows;
  const std::vector<fs::path> members = RunFolder(run).member_runs();
  for (const fs::path& member : members) {
    const RunFolder folder(member);
    const std::optional<Checkpoint> checkpoint = folder.checkpoint();
    if (!checkpoint || checkpoint->progress.best_epoch == 0) continue;
    const Progress& progress = networks.emplace_back(checkpoint->progress);
    double seconds = 0;
    for (const EpochRecord& epoch : progress.epochs) seconds += epoch.seconds;
    rows.push_back({fs::canonical(member).filename().string(),
                    folder.identity().settings.at("model.architecture"),
                    grouped(checkpoint->best.weights.size()),
                    std::to_string(progress.finished_epochs()), std::to_string(progress.best_epoch),
                    decimal(progress.best().valid_loss), decimal(progress.best().valid.auc),
                    format_duration(seconds)});
  }
  page.begin_section("Training");
  if (networks.size() < members.size()) {
    page.add_note(html("The epochs of {} cannot be shown: a checkpoint is gone.",
                       counted(members.size() - networks.size(), "network")));
  }
  if (networks.empty()) return;
  page.add_figure("learning-loss", learning_curves(networks, "Loss", "Cross-entropy",
                                                   {validation_loss, training_loss}));
  for (const Series& series : {auc, precision}) {
    page.add_figure(std::string("learning-") + series.name,
                    learning_curves(networks, series.name, series.name, {series}));
  }
  page.add(table({"Run", "Architecture", "Parameters", "Epochs", "Kept epoch", "Validation loss",
                  "Validation AUC", "Time"},
                 rows));
  page.add_note(
      "Dots mark the epoch that was kept. The training loss includes dropout and augmentation. "
      "Figures are per base for a network that scores bases.");
}

}  // namespace locusfit
