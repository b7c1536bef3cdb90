#include "baselines/fit.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <map>
#include <set>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/module.hpp"
#include "metrics/metrics.hpp"

namespace locusfit {
namespace {

constexpr std::int64_t shard_cache_bytes = std::int64_t{1} << 30;
constexpr std::size_t batch_values = 20'000'000;
constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// Features of the training sample, which several models may share.
struct FeatureTable {
  FeatureTable(FeatureSpec spec, const TrainingSample& windows, ThreadPool& pool)
      : sample(windows), features(spec, windows), matrix(windows.size(), features.columns()) {
    sample.for_each(pool, [&](const Shard& shard, std::size_t row, std::size_t place) {
      features.fill(shard, row, matrix[place]);
    });
  }

  const TrainingSample& sample;
  Features features;
  Matrix matrix;
};

/// One model for one label.
struct Job {
  const FeatureTable& table;
  const Learner& learner;
  std::size_t model = 0;
  std::size_t label = 0;
  std::vector<std::vector<double>> aucs;  // [folds, settings]; empty for a fold that lacks a class.
  std::size_t setting = 0;
  double tuned_auc = undefined;
  Predictor predictor;  // Empty if the training windows lack a class.

  [[nodiscard]] std::span<const std::uint8_t> labels() const { return table.sample.labels(label); }

  [[nodiscard]] bool has_both_classes(Rows rows) const {
    return std::ranges::any_of(rows, [&](auto row) { return labels()[row] != labels()[rows[0]]; });
  }

  void try_fold(int fold) {
    std::vector<std::uint32_t> training;
    std::vector<std::uint32_t> held_out;
    for (const std::uint32_t row : all_rows(table.matrix)) {
      (table.sample.folds()[row] == fold ? held_out : training).push_back(row);
    }
    if (!has_both_classes(training) || !has_both_classes(held_out)) return;
    const Matrix scores =
        learner.fit({training, labels()}, {0, learner.settings().size()})(table.matrix, held_out);
    for (std::size_t tried = 0; tried < scores.rows; ++tried) {
      ScoreTable tallies;
      for (std::uint32_t i = 0; i < held_out.size(); ++i) {
        tallies.push_back(tally_of(scores[tried][i], i, labels()[held_out[i]] != 0));
      }
      sort_table(tallies);
      aucs[fold].push_back(measure(tallies, 0).auc);
    }
  }

  void fit_best() {
    std::erase_if(aucs, [](const auto& fold) { return fold.empty(); });
    std::vector<double> means(learner.settings().size());
    for (const auto& fold : aucs) {
      for (std::size_t i = 0; i < means.size(); ++i) means[i] += fold[i] / aucs.size();
    }
    setting = aucs.empty() ? means.size() / 2 : std::ranges::max_element(means) - means.begin();
    if (!aucs.empty()) tuned_auc = means[setting];
    const std::vector<std::uint32_t> rows = all_rows(table.matrix);
    if (has_both_classes(rows)) predictor = learner.fit({rows, labels()}, {setting, setting + 1});
  }
};

/// All the models for one data set.
class Fitter {
 public:
  Fitter(const Dataset& data, const std::vector<BaselineModel>& models, int folds, ThreadPool& pool)
      : training_(data, Split::Train, shard_cache_bytes), folds_(folds), pool_(pool) {
    for (std::size_t index = 0; const BaselineModel& model : models) {
      const std::size_t most = std::min(model.most_windows, training_.samples());
      if (most < training_.samples()) {
        log_info("{} learns from {} of the {} training windows", model.name, most,
                 training_.samples());
      }
      const TrainingSample& sample =
          samples_.try_emplace(most, training_, most, folds).first->second;
      const FeatureTable& table =
          tables_.try_emplace(model.features, model.features, sample, pool).first->second;
      learners_.emplace_back(LOCUSFIT_MODULE_FUNCTION("learners", locusfit_new_learner)(
          model.method, table.matrix, pool.size()));
      for (std::size_t label = 0; label < data.schema().labels.size(); ++label) {
        jobs_.push_back({table, *learners_.back(), index, label});
        jobs_.back().aucs.resize(folds);
      }
      ++index;
    }
  }

  [[nodiscard]] const std::vector<Job>& jobs() const { return jobs_; }

  void fit() {
    ProgressBar progress("tuning", "fits", static_cast<std::int64_t>(jobs_.size()) * (folds_ + 1));
    // Whichever thread ends a job's last fold goes on to its final fit.
    std::deque<std::atomic<int>> folds_done(jobs_.size());
    pool_.for_each(jobs_.size() * folds_, [&](std::size_t task) {
      Job& job = jobs_[task / folds_];
      job.try_fold(static_cast<int>(task % folds_));
      progress.advance(1);
      if (++folds_done[task / folds_] < folds_) return;
      job.fit_best();
      progress.advance(1);
    });
  }

  /// One sorted table for each job.
  [[nodiscard]] std::vector<ScoreTable> score(const ShardSet& windows) const {
    std::vector<ScoreTable> tables(jobs_.size());
    std::size_t columns = 0;
    for (const auto& [spec, table] : tables_) columns += table.matrix.columns;
    const std::size_t batch = batch_values / columns + 1;
    ProgressBar progress("scoring", "windows", static_cast<std::int64_t>(windows.samples()));
    for (std::size_t index = 0; index < windows.shards(); ++index) {
      const auto shard = windows.load(index);
      for (std::size_t first = 0; first < shard->size(); first += batch) {
        const Range rows{first, std::min(first + batch, shard->size())};
        score_batch(*shard, rows, tables);
        progress.advance(static_cast<std::int64_t>(rows.size()));
      }
    }
    for (ScoreTable& table : tables) sort_table(table);
    return tables;
  }

 private:
  void score_batch(const Shard& shard, Range rows, std::vector<ScoreTable>& tables) const {
    std::map<const FeatureTable*, Matrix> batches;
    for (const auto& [spec, table] : tables_) {
      const Features& features = table.features;
      Matrix& batch = batches[&table] = Matrix(rows.size(), features.columns());
      pool_.for_each(rows.size(), [&](auto i) { features.fill(shard, rows.begin + i, batch[i]); });
    }
    pool_.for_each(jobs_.size(), [&](std::size_t index) {
      const Job& job = jobs_[index];
      const Matrix& batch = batches.at(&job.table);
      const Matrix scores =
          job.predictor ? job.predictor(batch, all_rows(batch)) : Matrix(1, batch.rows);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        tables[index].push_back(tally_of(scores[0][i] - job.table.sample.log_odds_shift(),
                                         static_cast<std::uint32_t>(tables[index].size()),
                                         shard.labels_of(rows.begin + i)[job.label] != 0));
      }
    });
  }

  ShardSet training_;
  int folds_;
  ThreadPool& pool_;
  std::map<std::size_t, TrainingSample> samples_;
  std::map<FeatureSpec, FeatureTable> tables_;
  std::vector<std::unique_ptr<Learner>> learners_;
  std::vector<Job> jobs_;
};

void require_usable(const Dataset& data, Split split) {
  if (data.manifest()[split].samples() == 0) {
    throw InputError(data.folder(), fmt::format("has no {} windows", split_name(split)),
                     "choose another --split");
  }
  const SplitInfo& training = data.manifest()[Split::Train];
  const auto is_mixed = [&](std::int64_t count) { return count > 0 && count < training.samples(); };
  if (std::ranges::none_of(training.label_positives, is_mixed)) {
    throw InputError(data.folder(), "its training windows are all of one class",
                     "prepare it with shorter tiles, or with both positives and negatives");
  }
}

void add_models(BaselineSet& set, const Dataset& data, const BaselineConfig& config,
                ThreadPool& pool) {
  std::vector<BaselineModel> models = choose_models(config, data.schema());
  std::erase_if(models, [&](const BaselineModel& model) {
    return std::ranges::count(set.models, model.name, &ScoredModel::name) > 0;
  });
  if (models.empty()) return;
  log_info("{}: tuning {} model(s) on {} folds of {} training windows", data.folder().string(),
           models.size(), config.folds, data.manifest()[Split::Train].samples());
  Fitter fitter(data, models, config.folds, pool);
  fitter.fit();

  std::vector<ScoreTable> scores = fitter.score(ShardSet(data, set.split, 0));
  // As for the networks: tiles with a site are too rare for a threshold of one half.
  const std::vector<ScoreTable> validation = data.schema().per_base
                                                 ? fitter.score(ShardSet(data, Split::Valid, 0))
                                                 : std::vector<ScoreTable>(scores.size());
  const std::size_t first = set.models.size();
  for (const BaselineModel& model : models) set.models.push_back({model.name});
  for (std::size_t index = 0; const Job& job : fitter.jobs()) {
    ScoredModel& model = set.models[first + job.model];
    model.settings.push_back(job.learner.settings()[job.setting]);
    model.tuned_aucs.push_back(job.tuned_auc);
    model.scores.thresholds.push_back(best_f1_threshold(validation[index], 0));
    model.scores.tables.push_back(std::move(scores[index++]));
  }
}

}  // namespace

void require_fittable(std::span<const Dataset> data_sets, Split split,
                      const BaselineConfig& config) {
  const Dataset& first = data_sets.front();
  choose_models(config, first.schema());
  if (!has_module("learners")) {
    throw Error("this build has no baselines",
                "install XGBoost, LIBSVM and libLBFGS, and build locusfit again");
  }
  const auto kind_of = [](const Schema& s) {
    return std::tie(s.labels, s.has_sequence, s.per_base);
  };
  std::set<std::string> ids;
  for (const Dataset& data : data_sets) {
    require_usable(data, split);
    const bool is_new = ids.insert(data.manifest().id).second;
    if (is_new && kind_of(data.schema()) == kind_of(first.schema())) continue;
    throw InputError(data.folder(), "is not another fold of the data in " + first.folder().string(),
                     "name data sets that differ only in the --fold of `prepare`");
  }
}

std::vector<BaselineSet> fit_baselines(std::span<const Dataset> data_sets, Split split,
                                       const BaselineConfig& config,
                                       std::vector<BaselineSet> earlier, ThreadPool& pool) {
  require_fittable(data_sets, split, config);
  const std::string tuning = fmt::format("locusfit {} --folds {} --max-windows {}",
                                         LOCUSFIT_VERSION, config.folds, config.most_windows);
  const auto is_same = [&](const BaselineSet& set, const Dataset& data) {
    return set.data_id == data.manifest().id && set.split == split && set.tuning == tuning;
  };
  const bool goes_on = std::ranges::equal(earlier, data_sets, is_same);
  if (goes_on) log_info("keeping the {} model(s) fitted earlier", earlier[0].models.size());
  std::vector<BaselineSet> sets;
  for (const Dataset& data : data_sets) {
    BaselineSet set{fs::weakly_canonical(fs::absolute(data.folder())), data.manifest().id, split,
                    tuning};
    if (goes_on) set.models = std::move(earlier[sets.size()].models);
    add_models(set, data, config, pool);
    sets.push_back(std::move(set));
  }
  return sets;
}

}  // namespace locusfit
