#include "motifs/logo.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/markup.hpp"

namespace locusfit {
namespace {

struct Glyph {
  const char* colour;
  const char* outline;  // Fills a square of 100.
};

constexpr std::array<Glyph, 4> glyphs = {
    {{"#109648", "M0 100 39 0H61L100 100H79L70 75H30L21 100ZM36 58H64L50 20Z"},
     {"#255c99", "M96 26A50 50 0 1 0 96 74L79 65A31 32 0 1 1 79 35Z"},
     {"#f7b32b", "M93 25A50 50 0 1 0 100 50V46H52V63H78A31 32 0 1 1 77 34Z"},
     {"#d62839", "M0 0H100V18H60V100H40V18H0Z"}}};

/// A letter that stands on `floor`, or hangs from it if `height` is negative.
std::string letter(int base, double left, double width, double floor, double height) {
  if (base >= unknown_base || std::abs(height) < 0.2) return {};
  return fmt::format(
             R"svg(<path d="{}" fill="{}" transform="matrix({:.3f} 0 0 {:.4f} {:.1f} {:.2f})"/>)svg",
             glyphs[base].outline, glyphs[base].colour, width / 100, height / 100, left,
             floor - height) +
         '\n';
}

std::string label(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\">{}</text>\n", x, y, anchor,
                     escape_markup(text));
}

std::string axes(const std::string& outline) {
  return fmt::format("<path d=\"{}\" fill=\"none\" stroke=\"#888\"/>\n", outline);
}

std::string picture(int width, int height, std::string_view title, const std::string& content) {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(font-family="sans-serif" font-size="10" fill="#444" fill-rule="evenodd" role="img">)"
      "\n<title>{2}</title>\n{3}</svg>\n",
      width, height, escape_markup(title), content);
}

}  // namespace

std::string motif_logo(const Motif& motif) {
  constexpr int left = 30;
  constexpr int step = 20;
  constexpr int bit = 32;
  constexpr int floor = 6 + 2 * bit;
  std::string content = axes(fmt::format("M{} {}h4v{}h-4h4v{}h-4", left - 7, floor, -bit, -bit));
  for (int bits = 0; bits <= 2; ++bits) {
    content += label(left - 9, floor - bits * bit + 3.5, "end", std::to_string(bits));
  }
  content +=
      fmt::format("<g transform=\"rotate(-90)\">{}</g>\n", label(bit - floor, 9, "middle", "bits"));
  for (int place = 0; place < motif.width(); ++place) {
    const Column& column = motif.columns[place];
    std::array order = {0, 1, 2, 3};
    std::ranges::sort(order, {}, [&](int base) { return std::pair(column[base], -base); });
    double top = floor;
    for (const int base : order) {
      const double height = column[base] * information(column) * bit;
      content += letter(base, left + place * step, step - 1, top, height);
      top -= height;
    }
    content += label(left + (place + 0.5) * step, floor + 12, "middle", std::to_string(place + 1));
  }
  return picture(left + motif.width() * step + 2, floor + 16, motif.id, content);
}

std::string score_logo(std::string_view title, std::span<const Base> bases,
                       std::span<const float> scores, std::int64_t first) {
  constexpr int left = 56;
  constexpr int step = 10;
  constexpr int per_row = 100;
  constexpr int tall = 70;
  constexpr int pitch = tall + 24;
  constexpr int heading = 28;
  float low = 0;
  float high = 1e-12F;
  for (const float score : scores) {
    low = std::min(low, score);
    high = std::max(high, score);
  }
  const double scale = tall / (high - low);
  const auto count = static_cast<int>(bases.size());
  std::string content =
      fmt::format("<g font-size=\"13\">{}</g>\n", label(left, 16, "start", title));
  int top = heading;
  for (int start = 0; start < count; start += per_row, top += pitch) {
    const int length = std::min(per_row, count - start);
    const double floor = top + high * scale;
    content += axes(fmt::format("M{} {}v{}M{} {:.2f}h{}", left - 2, top, tall, left - 2, floor,
                                length * step + 2));
    content += label(left - 6, top + 7, "end", fmt::format("{:.2g}", high));
    content += label(left - 6, top + tall, "end", fmt::format("{:.2g}", low));
    for (int i = 0; i < length; ++i) {
      content +=
          letter(bases[start + i], left + i * step, step - 0.5, floor, scores[start + i] * scale);
      if (i % 20 > 0) continue;
      content +=
          label(left + i * step, top + tall + 12, "start", std::to_string(first + start + i));
    }
  }
  return picture(left + per_row * step + 8, top, title, content);
}

}  // namespace locusfit
