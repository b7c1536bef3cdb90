#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include <fmt/core.h>

#include "core/markup.hpp"

namespace locusfit {

/// A piece of HTML or SVG. Any string that becomes one is escaped, so names stay text.
class Html {
 public:
  Html() = default;
  Html(const std::string& text) : source_(escape_markup(text)) {}
  Html(const char* text) : source_(escape_markup(text)) {}

  /// For markup that this program wrote.
  static Html trusted(std::string source) {
    Html result;
    result.source_ = std::move(source);
    return result;
  }

  Html& operator+=(const Html& more) {
    source_ += more.source_;
    return *this;
  }
  [[nodiscard]] const std::string& source() const { return source_; }

 private:
  std::string source_;
};

/// Fills a pattern of markup, as fmt::format does, with numbers, markup and text.
template <std::size_t Size, typename... Values>
Html html(const char (&pattern)[Size], const Values&... values) {
  [[maybe_unused]] const auto filling = []<typename T>(const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      return value;
    } else if constexpr (std::is_same_v<T, Html>) {
      return std::string_view(value.source());
    } else {
      return escape_markup(value);
    }
  };
  return Html::trusted(fmt::format(fmt::runtime(pattern), filling(values)...));
}

using Row = std::vector<Html>;

/// A click on a heading of a `sortable` table sorts by that column.
Html table(const Row& headings, const std::vector<Row>& rows, bool sortable = false);

/// "0.812", or a dash for NaN. With `sign`, "+0.812".
std::string decimal(double value, bool sign = false);
/// "0.786 to 0.837".
std::string interval_text(double low, double high, bool sign = false);
/// A value with its interval in small print.
Html with_interval(double value, double low, double high, bool sign = false);
/// "1,101".
std::string grouped(std::uint64_t count);
/// "1 window", "1,101 windows".
std::string counted(std::uint64_t count, const std::string& noun);
/// "AUC" for "auc", "Average precision" for "average_precision".
std::string figure_title(std::string_view name);

}  // namespace locusfit
