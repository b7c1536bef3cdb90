#include "report/page.hpp"

#include <algorithm>
#include <cctype>
#include <fstream>

#include <nlohmann/json.hpp>

#include "core/error.hpp"

namespace locusfit {
namespace {

#include "page_assets.inc"

/// How a page begins, and so how it is told from the user's own files.
constexpr std::string_view page_mark = "<!DOCTYPE html>\n<!-- A locusfit report. -->\n";

fs::path replaceable(fs::path path) {
  if (!path.has_filename()) throw UsageError("--output names no file", "name one, as report.html");
  if (!fs::exists(path)) return path;
  if (fs::is_regular_file(path)) {
    std::string start(page_mark.size(), ' ');
    std::ifstream(path).read(start.data(), std::ssize(start));
    if (start == page_mark || fs::is_empty(path)) return path;
  }
  throw InputError(path, "exists, and is not from an earlier report", "give -o another file name");
}

std::string slug(std::string text) {
  for (char& letter : text) {
    letter = std::isalnum(letter & 0xff) != 0 ? static_cast<char>(std::tolower(letter)) : '-';
  }
  return text.substr(0, 100);
}

}  // namespace

Page::Page(fs::path path)
    : path_(replaceable(std::move(path))), figures_(figure_folder(), "locusfit-figures", {}) {}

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
  std::string file = slug(name) + ".svg";
  for (int copy = 2; !figure_files_.insert(figure_folder() / file).second; ++copy) {
    file = fmt::format("{}-{}.svg", slug(name), copy);
  }
  figures_.write(file, svg.source());
  return svg;
}

fs::path Page::figure_folder() const { return path_.parent_path() / (path_.stem() += "_figures"); }

void Page::save() {
  figures_.publish(Json::object());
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
