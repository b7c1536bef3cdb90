#include "interpret/variant_file.hpp"

#include <algorithm>
#include <iostream>

#include <fmt/core.h>

#include "core/tsv.hpp"
#include "engine/logistic.hpp"

namespace locusfit {
namespace {

struct Measure {
  const char* column;
  const char* tag;
  const char* meaning;
  float (*of_logits)(float ref, float alt);
};

constexpr std::array<Measure, 4> measures = {
    {{"ref_score", "LF_REF", "Probability with the REF allele",
      [](float ref, float) { return probability(ref); }},
     {"alt_score", "LF_ALT", "Probability with the ALT allele",
      [](float, float alt) { return probability(alt); }},
     {"delta", "LF_DELTA", "ALT's probability less REF's",
      [](float ref, float alt) { return probability(alt) - probability(ref); }},
     {"logit_delta", "LF_LOGIT_DELTA", "ALT's logit less REF's",
      [](float ref, float alt) { return alt - ref; }}}};

std::string table_header(const std::vector<std::string>& labels) {
  std::vector<std::string> cells = {"chrom", "pos", "id", "ref", "alt"};
  for (const std::string& label : labels) {
    for (const Measure& measure : measures) {
      cells.push_back((labels.size() == 1 ? "" : label + '.') + measure.column);
    }
  }
  cells.insert(cells.end(), {"status", "genome_ref"});
  return tsv_line(cells);
}

std::string vcf_header(const Chromosomes& chromosomes, const std::vector<std::string>& labels) {
  std::string text = "##fileformat=VCFv4.2\n##source=locusfit\n";
  for (int i = 0; i < chromosomes.size(); ++i) {
    text += fmt::format("##contig=<ID={},length={}>\n", chromosomes.name(i), chromosomes.length(i));
  }
  std::string order = list_some(labels, labels.size());
  std::ranges::replace_if(order, [](char c) { return c == '"' || c == '\\' || c == '\n'; }, '_');
  for (const Measure& measure : measures) {
    text += fmt::format("##INFO=<ID={},Number={},Type=Float,Description=\"{}, for {}\">\n",
                        measure.tag, labels.size() == 1 ? "A" : std::to_string(labels.size()),
                        measure.meaning, order);
  }
  return text +
         "##INFO=<ID=LF_STATUS,Number=1,Type=String,Description=\"Why there are no scores\">\n"
         "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n";
}

}  // namespace

VariantWriter::VariantWriter(const fs::path& path, const Chromosomes& chromosomes,
                             const std::vector<std::string>& labels)
    : is_vcf_(format_extension(path) == ".vcf"), labels_(labels.size()) {
  if (!path.empty()) file_.emplace(path);
  write(is_vcf_ ? vcf_header(chromosomes, labels) : table_header(labels));
}

void VariantWriter::add(const Allele& allele, std::span<const float> logits) {
  const VcfSite& site = allele.site;
  const char* const outcome = outcome_names[static_cast<std::size_t>(allele.outcome)];
  const auto value = [&](const Measure& measure, std::size_t label) {
    if (logits.empty()) return std::string("NA");
    return fmt::format("{:.6g}", measure.of_logits(logits[label], logits[labels_ + label]));
  };
  std::string text = fmt::format("{}\t{}\t{}\t{}\t{}", site.chromosome, site.position, site.id,
                                 site.alleles[0], site.alleles[1]);
  if (!is_vcf_) {
    for (std::size_t label = 0; label < labels_; ++label) {
      for (const Measure& measure : measures) text += '\t' + value(measure, label);
    }
    return write(fmt::format("{}\t{}\t{}\n", text, outcome,
                             allele.genome_ref.empty() ? "NA" : allele.genome_ref));
  }
  if (allele.chromosome < 0) return;  // The header could not declare its contig.
  if (logits.empty()) return write(fmt::format("{}\t.\t.\tLF_STATUS={}\n", text, outcome));
  for (const Measure& measure : measures) {
    text += fmt::format("{}{}=", &measure == measures.data() ? "\t.\t.\t" : ";", measure.tag);
    for (std::size_t label = 0; label < labels_; ++label) {
      text += (label == 0 ? "" : ",") + value(measure, label);
    }
  }
  write(text + '\n');
}

void VariantWriter::write(const std::string& text) {
  if (file_) return file_->write(text);
  std::cout << text;
}

void VariantWriter::publish() {
  if (file_) file_->publish();
}

}  // namespace locusfit
