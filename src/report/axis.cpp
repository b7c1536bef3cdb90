#include "report/axis.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <fmt/core.h>

namespace locusfit {

Axis Axis::spanning(std::string title, std::span<const double> values, bool whole) {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (const double value : values) {
    if (!(std::abs(value) < 1e100)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  if (low > high) return unit(std::move(title));
  const double least_step = std::max(whole ? 1 : 1e-9, std::abs(high) / 1e4);
  const double rough = high > low ? (high - low) / 6 : std::max(std::abs(high), 1.0) / 100;
  const double wanted = std::max(rough, least_step);
  const double power = std::pow(10, std::floor(std::log10(wanted)));
  constexpr std::array multiples = {1.0, 2.0, 5.0, 10.0, 20.0};
  const double step = power * *std::ranges::lower_bound(multiples, wanted / power - 1e-9);
  const long last = std::lround(std::ceil(high / step - 1e-9));
  const long first = std::min(std::lround(std::floor(low / step + 1e-9)), last - 1);

  Axis axis{std::move(title), Scale::Linear, first * step, last * step};
  const int decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(step) - 1e-9)));
  for (long i = first; i <= last; ++i) {
    const double value = static_cast<double>(i) * step;
    axis.ticks.push_back({value, step > 1e4 || decimals > 5
                                     ? fmt::format("{:.5g}", value)
                                     : fmt::format("{:.{}f}", value, decimals)});
  }
  return axis;
}

Axis Axis::unit(std::string title) { return spanning(std::move(title), std::array{0.0, 1.0}); }

Axis Axis::logarithmic(std::string title, double most) {
  Axis axis{std::move(title), Scale::Logarithmic, 0.8, 1.25 * std::max(most, 1.0)};
  for (long power = 1; power < 1'000'000; power *= 10) {
    for (const long value : {power, 2 * power, 5 * power}) {
      const auto place = static_cast<double>(value);
      if (place > axis.high || (most > 200 && value != power)) continue;
      axis.ticks.push_back({place, std::to_string(value)});
    }
  }
  return axis;
}

Axis Axis::categories(const std::vector<std::string>& names, std::string title) {
  Axis axis{std::move(title), Scale::Categories, -0.6, static_cast<double>(names.size()) - 0.4};
  for (const std::string& name : names) {
    axis.ticks.push_back({static_cast<double>(axis.ticks.size()), name});
  }
  return axis;
}

double Axis::share(double value) const {
  value = std::clamp(value, low, high);
  if (scale == Scale::Logarithmic) return std::log(value / low) / std::log(high / low);
  return (value - low) / (high - low);
}

}  // namespace locusfit
