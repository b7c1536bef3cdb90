#include "interpret/vcf.hpp"

#include <htslib/hfile.h>
#include <htslib/hts_log.h>
#include <htslib/kstring.h>
#include <htslib/vcf.h>

#include <algorithm>
#include <cctype>
#include <new>

#include <fmt/core.h>

#include "core/error.hpp"
#include "genome/table.hpp"

namespace locusfit {
namespace {

constexpr const char* vcf_columns = "give a VCF file: CHROM, POS, ID, REF and ALT come first";
constexpr const char* fetch_again = "copy, download or convert it again";

struct Release {
  void operator()(htsFile* file) const { hts_close(file); }
  void operator()(bcf_hdr_t* header) const { bcf_hdr_destroy(header); }
  void operator()(bcf1_t* record) const { bcf_destroy(record); }
  void operator()(kstring_t* text) const { ks_free(text); }
};
template <typename T>
using Owned = std::unique_ptr<T, Release>;

/// <DEL>, *, a missing allele, or a breakend.
bool is_symbolic(const std::string& allele) {
  return allele == "*" || allele.find_first_of("<[]") != std::string::npos ||
         allele.starts_with('.') || allele.ends_with('.');
}

}  // namespace

bool is_spelt_out(const std::string& allele) {
  return !allele.empty() &&
         allele.find_first_not_of("ACGTNRYSWKMBDHVacgtnryswkmbdhv") == std::string::npos;
}

/// Text goes through the reader of all tables on its way to htslib, and so may be saved in as many
/// ways as they.
struct VcfReader::Source {
  std::unique_ptr<TableReader> text;
  Owned<htsFile> binary;
  Owned<bcf_hdr_t> header;
  Owned<bcf1_t> record{bcf_init()};
};

VcfReader::VcfReader(const fs::path& path) : path_(path), source_(std::make_unique<Source>()) {
  hts_set_log_level(HTS_LOG_OFF);
  if (format_extension(path) != ".bcf") {
    source_->text = std::make_unique<TableReader>(path);
    source_->header.reset(bcf_hdr_init("w"));
    if (!source_->header || bcf_hdr_sync(source_->header.get()) != 0) throw std::bad_alloc();
    return;
  }
  // By descriptor and with a name of ours, since htslib would act on a name that looks like a URL.
  hFILE* const stream = hdopen(open_local(path), "r");
  if (stream == nullptr) throw std::bad_alloc();
  htsFormat format{};
  if (hts_detect_format(stream, &format) == 0 && format.format == bcf) {
    source_->binary.reset(hts_hopen(stream, "variants.bcf", "r"));
  }
  if (!source_->binary) {
    hclose_abruptly(stream);
    throw InputError(path, "is not a BCF file", "end a VCF file's name in .vcf or .vcf.gz");
  }
  source_->header.reset(bcf_hdr_read(source_->binary.get()));
  if (!source_->header || hts_check_EOF(source_->binary.get()) <= 0) {
    throw InputError(path, "is cut short or damaged", fetch_again);
  }
}

VcfReader::~VcfReader() = default;

bool VcfReader::next_binary() {
  const int status = bcf_read(source_->binary.get(), source_->header.get(), source_->record.get());
  if (status < -1) fail("is cut short or damaged", fetch_again);
  return status == 0;
}

bool VcfReader::next_text() {
  TableReader& row = *source_->text;
  bool more = row.next();
  // Above the first site there may be titles, and a header that has lost its '#'.
  bool titled = false;
  for (int skipped = 0; sites_ == 1 && more && skipped < 20; ++skipped, more = row.next()) {
    if (row.is_numeric(1) || is_spelt_out(std::string(row[3]))) break;
    titled = lower_case(row[1]) != "pos";
  }
  if (!more && (titled || row.lines().line_number() == 0)) {
    throw InputError(path_, "holds no variants", vcf_columns);
  }
  if (!more) return false;
  if (row[0].empty() || row[4].empty()) fail(excerpt(row.line()) + " lacks columns", vcf_columns);
  const std::string line =
      fmt::format("{}\t{}\t{}\t{}\t{}\t.\t.\t.", row[0], row.coordinate(1, "POS"),
                  row[2].empty() ? "." : row[2], row[3], row[4]);
  kstring_t text = KS_INITIALIZE;
  const Owned<kstring_t> owner(&text);
  if (kputs(line.c_str(), &text) < 0) throw std::bad_alloc();
  if (vcf_parse(&text, source_->header.get(), source_->record.get()) != 0) {
    fail(excerpt(row.line()) + " is not a variant", vcf_columns);
  }
  return true;
}

bool VcfReader::next(VcfSite& site) {
  ++sites_;
  if (!(source_->binary ? next_binary() : next_text())) return false;
  bcf1_t* const record = source_->record.get();
  const char* const chromosome = bcf_seqname(source_->header.get(), record);
  if (chromosome == nullptr || bcf_unpack(record, BCF_UN_STR) != 0 || record->n_allele == 0) {
    fail("is damaged", fetch_again);
  }
  site = {chromosome,
          record->pos + 1,
          record->d.id,
          {record->d.allele, record->d.allele + record->n_allele}};
  for (std::string& allele : site.alleles) {
    const bool is_ref = &allele == site.alleles.data();
    if (is_spelt_out(allele)) {
      for (char& letter : allele) letter = static_cast<char>(std::toupper(letter));
    } else if (is_ref || !is_symbolic(allele)) {
      fail(fmt::format("{} {} is not an allele", is_ref ? "REF" : "ALT", excerpt(allele)),
           allele == "-" ? "write an indel with the base before it, as VCF does" : vcf_columns);
    }
  }
  return true;
}

void VcfReader::fail(const std::string& cause, const std::string& fix) const {
  if (source_->text) source_->text->lines().fail(cause, fix);
  throw InputError(path_, fmt::format("record {}: {}", sites_, cause), fix);
}

}  // namespace locusfit
