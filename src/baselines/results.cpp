#include "baselines/results.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/tsv.hpp"
#include "engine/logistic.hpp"
#include "store/hdf5.hpp"
#include "store/version.hpp"

namespace locusfit {
namespace {

constexpr const char* scores_file = "scores.h5";

constexpr const char* remedy = "run `locusfit baseline` again, into a new folder";

/// A set as arrays with one row for each label of each model, and windows in their split's order.
struct Arrays {
  std::vector<std::string> models;
  std::vector<std::string> settings;
  std::vector<double> tuned_aucs;
  std::vector<float> thresholds;
  std::vector<float> logits;         // [rows, windows]
  std::vector<std::uint8_t> labels;  // [labels, windows]
  std::size_t windows = 0;
};

Arrays arrays_of(const BaselineSet& set) {
  const std::vector<ScoreTable>& first = set.models.front().scores.tables;
  Arrays arrays{.windows = first.front().size()};
  arrays.labels.resize(first.size() * arrays.windows);
  for (const ScoredModel& model : set.models) {
    arrays.models.push_back(model.name);
    for (std::size_t label = 0; label < first.size(); ++label) {
      const std::size_t start = arrays.logits.size();
      arrays.logits.resize(start + arrays.windows);
      for (const Tally& tally : model.scores.tables[label]) {
        arrays.logits[start + tally.block] = tally.score;
        arrays.labels[label * arrays.windows + tally.block] = tally.positives > 0 ? 1 : 0;
      }
      arrays.settings.push_back(model.settings[label]);
      arrays.tuned_aucs.push_back(model.tuned_aucs[label]);
      arrays.thresholds.push_back(model.scores.thresholds[label]);
    }
  }
  return arrays;
}

std::vector<ScoredModel> models_of(const Arrays& arrays) {
  std::vector<ScoredModel> models;
  for (std::size_t row = 0; const std::string& name : arrays.models) {
    ScoredModel& model = models.emplace_back(ScoredModel{name});
    for (std::size_t start = 0; start < arrays.labels.size(); start += arrays.windows, ++row) {
      ScoreTable& table = model.scores.tables.emplace_back();
      for (std::uint32_t i = 0; i < arrays.windows; ++i) {
        table.push_back(
            tally_of(arrays.logits[row * arrays.windows + i], i, arrays.labels[start + i] != 0));
      }
      sort_table(table);
      model.settings.push_back(arrays.settings[row]);
      model.tuned_aucs.push_back(arrays.tuned_aucs[row]);
      model.scores.thresholds.push_back(arrays.thresholds[row]);
    }
  }
  return models;
}

bool is_sound(const Arrays& arrays) {
  const std::size_t rows = arrays.settings.size();
  return rows > 0 && arrays.windows > 0 && arrays.labels.size() % arrays.windows == 0 &&
         rows == arrays.models.size() * (arrays.labels.size() / arrays.windows) &&
         arrays.tuned_aucs.size() == rows && arrays.thresholds.size() == rows &&
         arrays.logits.size() == rows * arrays.windows &&
         std::ranges::none_of(arrays.logits, [](float logit) { return std::isnan(logit); });
}

void list_windows(const BaselineSet& set, const Arrays& arrays, std::size_t number,
                  std::string& text) {
  const Dataset data(set.data_folder);
  const std::vector<std::string>& labels = data.schema().labels;
  for (std::size_t index = 0, window = 0; window < arrays.windows; ++index) {
    for (const std::string& name : data.read(set.split, index).names) {
      for (std::size_t label = 0; label < labels.size(); ++label) {
        std::vector<std::string> cells = {
            name, std::to_string(number), labels[label],
            std::to_string(arrays.labels[label * arrays.windows + window])};
        for (std::size_t row = label; row < arrays.settings.size(); row += labels.size()) {
          const float logit = arrays.logits[row * arrays.windows + window];
          cells.push_back(fmt::format("{:.6g}", probability(logit)));
        }
        text += tsv_line(cells);
      }
      ++window;
    }
  }
}

std::string item(const char* name, std::size_t set) { return fmt::format("{}_{}", name, set); }

}  // namespace

void save_scores(ResultFolder& folder, std::span<const BaselineSet> sets) {
  Hdf5Writer file(folder.stage(scores_file));
  file.set_attribute("format", baseline_format);
  file.set_attribute("version", baseline_format_version);
  std::vector<std::string> header = {"name", "data_set", "label", "positive"};
  for (const ScoredModel& model : sets.front().models) header.push_back(model.name);
  std::string text = tsv_line(header);
  for (std::size_t index = 0; const BaselineSet& set : sets) {
    const Arrays arrays = arrays_of(set);
    file.set_attribute(item("data", index), set.data_folder.string());
    file.set_attribute(item("data_id", index), set.data_id);
    file.set_attribute(item("split", index), split_name(set.split));
    file.set_attribute(item("tuning", index), set.tuning);
    file.write_texts(item("models", index), arrays.models);
    file.write_texts(item("settings", index), arrays.settings);
    file.write(item("tuned_aucs", index), arrays.tuned_aucs);
    file.write(item("thresholds", index), arrays.thresholds);
    file.write(item("logits", index), arrays.logits, arrays.windows);
    file.write(item("labels", index), arrays.labels, arrays.windows);
    list_windows(set, arrays, index++, text);
  }
  file.publish();
  folder.write("scores.tsv", text);
}

std::vector<BaselineSet> load_scores(const fs::path& folder) {
  const fs::path path = folder / scores_file;
  if (!fs::exists(path)) return {};
  const Hdf5Reader file(path, remedy);
  require_known_version(file.integer_attribute("version"), baseline_format_version, path);
  std::vector<BaselineSet> sets;
  for (std::size_t index = 0; file.contains(item("logits", index)); ++index) {
    const std::vector<std::size_t> shape = file.shape(item("logits", index));
    const Arrays arrays{file.read_texts(item("models", index)),
                        file.read_texts(item("settings", index)),
                        file.read<double>(item("tuned_aucs", index)),
                        file.read<float>(item("thresholds", index)),
                        file.read<float>(item("logits", index)),
                        file.read<std::uint8_t>(item("labels", index)),
                        shape.empty() ? 0 : shape.back()};
    if (!is_sound(arrays)) throw InputError(path, "is damaged", remedy);
    sets.push_back({file.text_attribute(item("data", index)),
                    file.text_attribute(item("data_id", index)),
                    parse_split(file.text_attribute(item("split", index))),
                    file.text_attribute(item("tuning", index)), models_of(arrays)});
  }
  return sets;
}

}  // namespace locusfit
