#pragma once

#include <array>

#include "metrics/curves.hpp"
#include "report/axis.hpp"
#include "report/html.hpp"

namespace locusfit {

using Colour = std::string_view;

/// Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
inline constexpr std::array<Colour, 7> palette = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                                  "#56b4e9", "#d55e00", "#6b5b95"};
inline constexpr Colour network_colour = palette[0];
inline constexpr Colour baseline_colour = palette[1];
inline constexpr Colour chance_colour = "#8a929c";

/// In pixels: a third, a half and the whole of the page.
enum class Width { Third = 350, Half = 535, Full = 1090 };

/// One chart as SVG. Marks are placed by the axes' values, and those that are not finite left out.
class Plot {
 public:
  /// Both axes have ticks. Categories on y run from the top down, and set the height.
  Plot(std::string title, Axis x, Axis y, Width width = Width::Third);

  void line(const Curve& curve, Colour colour, bool dashed = false);
  /// Shades the curve's intervals.
  void band(const Curve& curve, Colour colour);
  void dot(double x, double y, Colour colour);

  // These run along the axis that has no categories, or else along y. `place` is on the other one.
  void dot_with_interval(double place, double value, Bounds interval, Colour colour);
  /// From 0. Neighbouring categories are a `thickness` of 1 apart.
  void bar(double place, double value, Colour colour, double thickness = 0.7);
  /// Tukey's box and whiskers. A few values are also drawn one by one.
  void box(double place, const std::vector<double>& values, Colour colour);
  /// A dashed line across the chart, in a shaded stripe.
  void reference(double value, Bounds stripe);

  void add_to_legend(std::string label, Colour colour);

  [[nodiscard]] Html svg() const;

 private:
  struct Pixel {
    double x;
    double y;
  };

  [[nodiscard]] bool is_sideways() const { return y_.scale == Axis::Scale::Categories; }
  [[nodiscard]] Pixel at(double x, double y) const;
  [[nodiscard]] Pixel along(double place, double value) const;
  void circle(Pixel centre, double radius, Colour colour, double opacity = 1);
  void stroke(Pixel from, Pixel to, Colour colour, double width, bool dashed = false);
  void rectangle(Pixel from, Pixel to, Colour colour, double opacity);
  [[nodiscard]] Html x_axis() const;
  [[nodiscard]] Html y_axis() const;

  std::string title_;
  Axis x_;
  Axis y_;
  double width_;
  double left_ = 0;  // The margins and the size of the area that holds the marks.
  double bottom_ = 0;
  double area_width_ = 0;
  double area_height_ = 0;
  bool slanted_ = false;  // The x axis's labels.
  Html marks_;
  std::vector<std::pair<std::string, Colour>> legend_;
};

}  // namespace locusfit
