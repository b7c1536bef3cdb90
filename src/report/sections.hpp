#pragma once

#include "baselines/leaderboard.hpp"
#include "infer/evaluate.hpp"
#include "report/page.hpp"

/// The parts of a report. Each adds its section, and its headlines, to the page.
namespace locusfit {

class Board;

/// The baselines that were scored on the same windows as the network.
struct Rivals {
  Leaderboard board;  // The network first.
  ScoredModel best;   // By its tuned AUC.
};

void add_performance(Page& page, const Evaluation& evaluation, const std::optional<Rivals>& rivals,
                     ThreadPool& pool);
void add_baselines(Page& page, const Rivals& rivals, const Assessment& network);
void add_sweep(Page& page, const Board& board);
/// Learning curves, for each of an ensemble's networks.
void add_training(Page& page, const fs::path& run);
/// `folder` is one that `motifs` wrote.
void add_motifs(Page& page, const fs::path& folder);
/// `folder` is one that `select-tracks` wrote.
void add_tracks(Page& page, const fs::path& folder);
void add_data(Page& page, const Dataset& data, ThreadPool& pool);

/// A result that the page lacks, and the words between "locusfit" and the run that would add it.
struct Omission {
  std::string what;
  std::string command;
};

/// `sweep` is null for a run on its own.
void add_repeating(Page& page, const fs::path& run, const Board* sweep,
                   const std::vector<Omission>& omissions);

/// "window" or "tile".
inline std::string window_noun(const Evaluation& evaluation) {
  return evaluation.bases ? "tile" : "window";
}

}  // namespace locusfit
