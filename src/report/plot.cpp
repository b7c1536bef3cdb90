#include "report/plot.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"

namespace locusfit {
namespace {

constexpr double line_height = 17;
constexpr std::size_t longest_label = 28;
constexpr std::size_t most_drawn_values = 24;

bool starts_letter(char byte) { return (byte & 0xc0) != 0x80; }  // In UTF-8.

std::string shortened(const std::string& text, std::size_t most = longest_label) {
  for (std::size_t i = 0, letters = 0; i < text.size(); ++i) {
    if (starts_letter(text[i]) && ++letters > most) return text.substr(0, i) + "…";
  }
  return text;
}

/// Near enough for Helvetica and its kin, at the size of 12.
double text_width(const std::string& text) {
  double width = 0;
  for (const char byte : shortened(text)) {
    if (!starts_letter(byte)) continue;
    const bool is_narrow = std::string_view(" .,-fijlrtI").find(byte) != std::string_view::npos;
    const bool is_wide =
        (byte >= 'A' && byte <= 'Z') || byte == 'm' || byte == 'w' || (byte & 0x80) != 0;
    width += is_narrow ? 4 : is_wide ? 9.3 : 6.9;
  }
  return width;
}

double widest_label(const Axis& axis) {
  double widest = 0;
  for (const Tick& tick : axis.ticks) widest = std::max(widest, text_width(tick.label));
  return widest;
}

Html label(double x, double y, const char* anchor, const std::string& text, int angle = 0) {
  const Html place = angle == 0
                         ? html(R"(x="{:.1f}" y="{:.1f}")", x, y)
                         : html("transform=\"translate({:.1f} {:.1f}) rotate({})\"", x, y, angle);
  return html("<text {} text-anchor=\"{}\">{}</text>\n", place, anchor, text);
}

Html dashes(bool dashed) { return dashed ? html(R"( stroke-dasharray="5 4")") : Html(); }

}  // namespace

Plot::Plot(std::string title, Axis x, Axis y, Width width)
    : title_(std::move(title)),
      x_(std::move(x)),
      y_(std::move(y)),
      width_(static_cast<int>(width)) {
  left_ = widest_label(y_) + (y_.title.empty() ? 14 : 32);
  area_width_ = width_ - left_ - 18;
  const bool is_square = x_.low == 0 && x_.high == 1 && y_.low == 0 && y_.high == 1;
  area_height_ = is_sideways() ? 20 * (y_.high - y_.low) : is_square ? 260 : 190;
  const double widest = widest_label(x_);
  const double room = area_width_ * std::min(1.0, x_.share(x_.ticks.back().value) -
                                                      x_.share(x_.ticks.front().value));
  slanted_ = (widest + 4) * static_cast<double>(x_.ticks.size() - 1) > room;
  bottom_ = (slanted_ ? 0.6 * widest + 22 : 24) + (x_.title.empty() ? 0 : line_height + 3);
}

Plot::Pixel Plot::at(double x, double y) const {
  return {x_.share(x) * area_width_,
          (is_sideways() ? y_.share(y) : 1 - y_.share(y)) * area_height_};
}

Plot::Pixel Plot::along(double place, double value) const {
  return is_sideways() ? at(value, place) : at(place, value);
}

void Plot::circle(Pixel centre, double radius, Colour colour, double opacity) {
  if (std::isnan(centre.x + centre.y)) return;
  marks_ += html("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{}\" fill=\"{}\" opacity=\"{}\"/>\n",
                 centre.x, centre.y, radius, colour, opacity);
}

void Plot::stroke(Pixel from, Pixel to, Colour colour, double width, bool dashed) {
  if (std::isnan(from.x + from.y + to.x + to.y)) return;
  marks_ += html("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" stroke=\"{}\" stroke-width=\"{}\"{}/>\n",
                 from.x, from.y, to.x, to.y, colour, width, dashes(dashed));
}

void Plot::rectangle(Pixel from, Pixel to, Colour colour, double opacity) {
  if (std::isnan(from.x + from.y + to.x + to.y)) return;
  marks_ += html("<path d=\"M{:.1f} {:.1f}H{:.1f}V{:.1f}H{:.1f}Z\" fill=\"{}\" opacity=\"{}\"/>\n",
                 from.x, from.y, to.x, to.y, from.x, colour, opacity);
}

void Plot::line(const Curve& curve, Colour colour, bool dashed) {
  Html points;
  for (const CurvePoint& point : curve) {
    const Pixel pixel = at(point.x, point.y);
    if (std::isfinite(point.y)) points += html("{:.1f},{:.1f} ", pixel.x, pixel.y);
  }
  marks_ += html(
      "<polyline points=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"{}\" "
      "stroke-linejoin=\"round\"{}/>\n",
      points, colour, dashed ? 1.2 : 2.0, dashes(dashed));
}

void Plot::band(const Curve& curve, Colour colour) {
  Html points;
  const auto add = [&](double x, double y) {
    if (std::isfinite(y)) points += html("{:.1f},{:.1f} ", at(x, y).x, at(x, y).y);
  };
  for (const CurvePoint& point : curve) add(point.x, point.interval.high);
  for (std::size_t i = curve.size(); i-- > 0;) add(curve[i].x, curve[i].interval.low);
  marks_ += html("<polygon points=\"{}\" fill=\"{}\" opacity=\"0.18\"/>\n", points, colour);
}

void Plot::dot(double x, double y, Colour colour) { circle(at(x, y), 4, colour); }

void Plot::dot_with_interval(double place, double value, Bounds interval, Colour colour) {
  stroke(along(place, interval.low), along(place, interval.high), colour, 1.6);
  circle(along(place, value), 4, colour);
}

void Plot::bar(double place, double value, Colour colour, double thickness) {
  rectangle(along(place - thickness / 2, 0), along(place + thickness / 2, value), colour, 1);
}

void Plot::box(double place, const std::vector<double>& values, Colour colour) {
  const double lower = quantile(values, 0.25);
  const double median = quantile(values, 0.5);
  const double upper = quantile(values, 0.75);
  const double reach = 1.5 * (upper - lower);
  const double half = std::min(0.32, is_sideways() ? 1 : 24 * (x_.high - x_.low) / area_width_);
  Bounds whiskers{lower, upper};
  for (std::size_t i = 0; const double value : values) {
    const bool is_outlier = value < lower - reach || value > upper + reach;
    if (!is_outlier) whiskers = {std::min(whiskers.low, value), std::max(whiskers.high, value)};
    if (!is_outlier && values.size() > most_drawn_values) continue;
    circle(along(place + half * (RandomKey(i++).uniform() - 0.5), value), 2, colour, 0.6);
  }
  stroke(along(place, whiskers.low), along(place, lower), colour, 1);
  stroke(along(place, upper), along(place, whiskers.high), colour, 1);
  rectangle(along(place - half, lower), along(place + half, upper), colour, 0.3);
  stroke(along(place - half, median), along(place + half, median), colour, 2.2);
}

void Plot::reference(double value, Bounds stripe) {
  const Axis& across = is_sideways() ? y_ : x_;
  rectangle(along(across.low, stripe.low), along(across.high, stripe.high), chance_colour, 0.18);
  stroke(along(across.low, value), along(across.high, value), chance_colour, 1.2, true);
}

void Plot::add_to_legend(std::string label, Colour colour) {
  legend_.emplace_back(std::move(label), colour);
}

Html Plot::x_axis() const {
  Html axis;
  const auto room = static_cast<std::size_t>(area_width_ / line_height);
  const std::size_t stride = slanted_ ? x_.ticks.size() / room + 1 : 1;
  for (std::size_t i = 0; i < x_.ticks.size(); i += stride) {
    const double x = at(x_.ticks[i].value, 0).x;
    const std::string text = shortened(x_.ticks[i].label);
    if (x_.scale != Axis::Scale::Categories) {
      axis += html("<path d=\"M{:.1f} 0V{:.1f}\" stroke=\"#e8ebef\"/>\n", x, area_height_);
    }
    axis += slanted_ ? label(x + 4, area_height_ + 14, "end", text, -35)
                     : label(x, area_height_ + 17, "middle", text);
  }
  return axis += label(area_width_ / 2, area_height_ + bottom_ - 7, "middle", x_.title);
}

Html Plot::y_axis() const {
  Html axis;
  for (const Tick& tick : y_.ticks) {
    const double y = at(1, tick.value).y;
    axis += html("<path d=\"M0 {:.1f}H{:.1f}\" stroke=\"{}\"/>\n", y, area_width_,
                 is_sideways() ? "#f3f5f7" : "#e8ebef");
    axis += label(-7, y + 4, "end", shortened(tick.label));
  }
  return axis += label(14 - left_, area_height_ / 2, "middle", y_.title, -90);
}

Html Plot::svg() const {
  Html legend;
  double top = 26;
  for (double x = width_; const auto& [text, colour] : legend_) {
    if (x + 15 + text_width(text) > width_) {
      x = 4;
      top += line_height;
    }
    legend += html("<rect x=\"{:.1f}\" y=\"{}\" width=\"10\" height=\"10\" rx=\"2\" fill=\"{}\"/>",
                   x, top - 17, colour);
    legend += label(x + 14, top - 8, "start", shortened(text));
    x += 24 + text_width(text);
  }
  return html(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1:.0f}\" "
      "viewBox=\"0 0 {0} {1:.0f}\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\" "
      "fill=\"#39424e\" role=\"img\">\n<title>{2}</title>\n"
      "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n"
      "<text x=\"4\" y=\"15\" font-size=\"13\" font-weight=\"bold\">{3}</text>\n{4}"
      "<g transform=\"translate({5:.1f} {6})\">\n{7}{8}"
      "<path d=\"M0 0V{9:.1f}H{10:.1f}\" fill=\"none\" stroke=\"#8a929c\"/>\n{11}</g>\n</svg>\n",
      width_, top + 4 + area_height_ + bottom_, title_,
      shortened(title_, static_cast<std::size_t>(width_ / 7.2)), legend, left_, top + 4, x_axis(),
      y_axis(), area_height_, area_width_, marks_);
}

}  // namespace locusfit
