#pragma once

#include <cmath>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "train/checkpoint.hpp"

namespace locusfit {

/// A model's figures by name: "loss", the metrics, and "window_auc".
using Figures = std::map<std::string, double>;

/// Those names, in the order of a table.
inline const std::vector<std::string>& figure_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all = {"loss"};
    for (const MetricField& field : metric_fields) all.emplace_back(field.name);
    all.emplace_back("window_auc");
    return all;
  }();
  return names;
}

/// The epoch's validation figures.
inline Figures figures_of(const EpochRecord& epoch) {
  Figures figures = {{"loss", epoch.valid_loss}, {"window_auc", epoch.window_auc}};
  for (const auto& [name, value] : metric_fields) figures[std::string(name)] = epoch.valid.*value;
  return figures;
}

inline constexpr double worst_merit = -std::numeric_limits<double>::infinity();

/// One figure such that higher is better; the worst if it is missing or undefined.
inline double merit_of(const Figures& figures, const std::string& name) {
  const auto found = figures.find(name);
  if (found == figures.end() || !std::isfinite(found->second)) return worst_merit;
  return name == "loss" ? -found->second : found->second;
}

}  // namespace locusfit
