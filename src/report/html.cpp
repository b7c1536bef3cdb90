#include "report/html.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

namespace locusfit {

Html table(const Row& headings, const std::vector<Row>& rows, bool sortable) {
  Html head;
  for (const Html& heading : headings) {
    head += sortable ? html("<th><button>{}</button></th>", heading) : html("<th>{}</th>", heading);
  }
  Html body;
  for (const Row& row : rows) {
    Html cells;
    for (const Html& cell : row) cells += html("<td>{}</td>", cell);
    body += html("<tr>{}</tr>\n", cells);
  }
  return html(
      "<div class=\"table{}\"><table><thead><tr>{}</tr></thead>\n<tbody>{}</tbody></table></div>\n",
      sortable ? " sortable" : "", head, body);
}

std::string decimal(double value, bool sign) {
  if (!std::isfinite(value)) return "–";
  return sign ? fmt::format("{:+.3f}", value) : fmt::format("{:.3f}", value);
}

std::string interval_text(double low, double high, bool sign) {
  return decimal(low, sign) + " to " + decimal(high, sign);
}

Html with_interval(double value, double low, double high, bool sign) {
  if (!std::isfinite(value)) return decimal(value);
  return html("{} <small>{}</small>", decimal(value, sign), interval_text(low, high, sign));
}

std::string grouped(std::uint64_t count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{},{:03}", grouped(count / 1000), count % 1000);
}

std::string counted(std::uint64_t count, const std::string& noun) {
  return grouped(count) + ' ' + noun + (count == 1 ? "" : "s");
}

std::string figure_title(std::string_view name) {
  if (name == "auc") return "AUC";
  if (name == "mcc") return "MCC";
  if (name == "window_auc") return "AUC per window";
  std::string title(name);
  std::ranges::replace(title, '_', ' ');
  if (!title.empty()) title[0] = static_cast<char>(std::toupper(title[0] & 0xff));
  return title;
}

}  // namespace locusfit
