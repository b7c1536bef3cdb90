#pragma once

#include <set>

#include "report/plot.hpp"
#include "store/result_folder.hpp"

namespace locusfit {

/// One HTML file that needs nothing else, and its figures as SVG files in a folder beside it.
class Page {
 public:
  /// Refuses to replace anything but an earlier report and its figures.
  explicit Page(fs::path path);

  void set_title(std::string title, std::string subtitle);
  /// A large figure at the top of the page.
  void add_headline(const std::string& label, const std::string& value, const std::string& detail,
                    bool is_warning = false);

  void begin_section(const std::string& title);
  void add(const Html& content);
  void add_heading(const std::string& text) { add(html("<h3>{}</h3>\n", text)); }
  void add_note(const Html& content) { add(html("<p class=\"note\">{}</p>\n", content)); }
  /// Figures that follow each other share rows. `name` becomes that of the file.
  void add_figure(const std::string& name, const Plot& plot);
  /// Saves a picture that the caller places, and returns it.
  Html keep_figure(const std::string& name, Html svg);

  void save();

  [[nodiscard]] const std::vector<std::string>& sections() const { return sections_; }
  /// "report_figures" for "report.html".
  [[nodiscard]] fs::path figure_folder() const;
  [[nodiscard]] const std::set<fs::path>& figure_files() const { return figure_files_; }

 private:
  fs::path path_;
  std::string title_;
  std::string subtitle_;
  Html headlines_;
  std::vector<std::string> sections_;
  std::vector<Html> contents_;  // Of each section.
  ResultFolder figures_;
  std::set<fs::path> figure_files_;
};

}  // namespace locusfit
