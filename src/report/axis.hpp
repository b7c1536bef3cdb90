#pragma once

#include <span>
#include <string>
#include <vector>

namespace locusfit {

struct Tick {
  double value = 0;
  std::string label;
};

struct Axis {
  /// Round ticks that enclose the finite values. With `whole`, they are whole numbers.
  static Axis spanning(std::string title, std::span<const double> values, bool whole = false);
  /// From 0 to 1.
  static Axis unit(std::string title);
  /// For counts from 1 to `most`.
  static Axis logarithmic(std::string title, double most);
  /// Name i stands at the value i.
  static Axis categories(const std::vector<std::string>& names, std::string title = "");

  /// How far along a value lies, from 0 to 1. Values beyond the ends lie at the ends.
  [[nodiscard]] double share(double value) const;

  enum class Scale { Linear, Logarithmic, Categories };

  std::string title;
  Scale scale = Scale::Linear;
  double low = 0;
  double high = 1;
  std::vector<Tick> ticks;
};

}  // namespace locusfit
