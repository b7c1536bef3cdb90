#include "report/page.hpp"

#include <algorithm>
#include <cctype>
#include <fstream>

#include "core/error.hpp"

namespace locusfit {
namespace {

#include "page_assets.inc"

/// How the files begin, and so how they are told from the user's own.
constexpr std::string_view page_mark = "<!DOCTYPE html>\n<!-- A locusfit report. -->\n";
constexpr std::string_view figure_mark = "<!-- A figure of a locusfit report. -->\n";

bool begins_with(const fs::path& path, std::string_view mark) {
  std::string start(mark.size(), ' ');
  return fs::is_regular_file(path) && std::ifstream(path).read(start.data(), std::ssize(start)) &&
         start == mark;
}

void require_replaceable(const fs::path& path, std::string_view mark) {
  if (!fs::exists(path) || begins_with(path, mark)) return;
  if (fs::is_regular_file(path) && fs::is_empty(path)) return;
  throw InputError(path, "exists, and is not from an earlier report", "give -o another file name");
}

std::string slug(std::string text) {
  for (char& letter : text) {
    letter = std::isalnum(letter & 0xff) != 0 ? static_cast<char>(std::tolower(letter)) : '-';
  }
  return text.substr(0, 100);
}

}  // namespace

Page::Page(fs::path path) : path_(std::move(path)) {
  if (!path_.has_filename()) throw UsageError("--output names no file", "name one, as report.html");
  require_replaceable(path_, page_mark);
  if (!fs::is_directory(figure_folder())) require_replaceable(figure_folder(), page_mark);
}

void Page::set_title(std::string title, std::string subtitle) {
  title_ = std::move(title);
  subtitle_ = std::move(subtitle);
}

void Page::add_headline(const std::string& label, const std::string& value,
                        const std::string& detail, bool is_warning) {
  headlines_ += html("<div class=\"headline{}\">{}<strong>{}</strong><small>{}</small></div>\n",
                     is_warning ? " warning" : "", label, value, detail);
}

void Page::begin_section(const std::string& title) {
  sections_.push_back(title);
  contents_.emplace_back();
}

void Page::add(const Html& content) { contents_.back() += content; }

void Page::add_figure(const std::string& name, const Plot& plot) {
  add(html("<figure>{}</figure>", keep_figure(name, plot.svg())));
}

Html Page::keep_figure(const std::string& name, Html svg) {
  std::string stem = slug(name);
  for (int copy = 2; !figures_.emplace(figure_folder() / (stem + ".svg"), svg).second; ++copy) {
    stem = fmt::format("{}-{}", slug(name), copy);
  }
  return svg;
}

fs::path Page::figure_folder() const { return path_.parent_path() / (path_.stem() += "_figures"); }

std::vector<fs::path> Page::figure_files() const {
  std::vector<fs::path> files;
  files.reserve(figures_.size());
  for (const auto& [file, svg] : figures_) files.push_back(file);
  return files;
}

void Page::save() const {
  for (const auto& [file, svg] : figures_) require_replaceable(file, figure_mark);
  for (const auto& [file, svg] : figures_)
    write_file(file, std::string(figure_mark) + svg.source());

  Html links;
  Html body;
  for (std::size_t i = 0; i < sections_.size(); ++i) {
    links += html("<a href=\"#{}\">{}</a>", slug(sections_[i]), sections_[i]);
    body += html("<section id=\"{}\">\n<h2>{}</h2>\n{}</section>\n", slug(sections_[i]),
                 sections_[i], contents_[i]);
  }
  const Html page = html(R"(<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0} · locusfit</title>
<style>
{1}</style>
</head>
<body>
<header><h1>{0}</h1><p>{2}</p><nav>{3}</nav></header>
<main>
<div class="headlines">
{4}</div>
{5}</main>
<script>
{6}</script>
</body>
</html>
)",
                         title_, Html::trusted(page_css), subtitle_, links, headlines_, body,
                         Html::trusted(page_js));
  write_file(path_, std::string(page_mark) + page.source());
}

}  // namespace locusfit
