#include "genome/input_path.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "core/error.hpp"
#include "core/text.hpp"

namespace locusfit {
namespace {

struct ForeignFormat {
  std::string_view magic;
  const char* name;
  const char* fix;
};

constexpr const char* from_two_bit = "convert it with UCSC's `twoBitToFa genome.2bit genome.fa`";
constexpr const char* from_reads = "make a track of it with `bamCoverage -b reads.bam -o track.bw`";
constexpr const char* from_utf16 =
    "save it as UTF-8, or convert it with `iconv -f UTF-16 -t UTF-8`";

constexpr auto foreign_formats = std::to_array<ForeignFormat>({
    {"\x43\x27\x41\x1A", "a 2bit genome", from_two_bit},
    {"\x1A\x41\x27\x43", "a 2bit genome", from_two_bit},
    {"\xEB\xF2\x89\x87", "a bigBed file", "convert it with UCSC's `bigBedToBed in.bb out.bed`"},
    {"\x26\xFC\x8F\x88", "a bigWig file", "give it as a track, uncompressed and named *.bw"},
    {"\x88\x8F\xFC\x26", "a big-endian bigWig file",
     "convert it with UCSC's `bigWigToBedGraph in.bw out.bedGraph`"},
    {"BAM\x01", "a BAM file of reads", from_reads},
    {"CRAM\x03", "a CRAM file of reads", from_reads},
    {"PK\x03\x04", "a zip archive or a spreadsheet", "unpack it, or save the sheet as CSV"},
    {"\xD0\xCF\x11\xE0", "a spreadsheet", "save the sheet as CSV"},
    {"BZh91AY", "compressed with bzip2", "unpack it with `bunzip2`"},
    {"\xFD\x37zXZ", "compressed with xz", "unpack it with `unxz`"},
    {"\x28\xB5\x2F\xFD", "compressed with Zstandard", "unpack it with `unzstd`"},
    {"\xFF\xFE", "UTF-16 text", from_utf16},
    {"\xFE\xFF", "UTF-16 text", from_utf16},
});

[[noreturn]] void throw_unreadable(const fs::path& path) {
  const std::string cause = std::generic_category().message(errno);
  const bool is_url = path.string().find("://") != std::string::npos;
  throw InputError(path, cause,
                   is_url ? "download it first: only local files are read" : "check the path");
}

fs::path without_compression(const fs::path& path) {
  return has_gzip_extension(path) ? path.stem() : path.filename();
}

}  // namespace

void require_local(const fs::path& path) {
  if (access(path.c_str(), R_OK) != 0) throw_unreadable(path);
  if (fs::is_directory(path)) throw InputError(path, "is a folder", "name a file");
}

int open_local(const fs::path& path) {
  require_local(path);
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw_unreadable(path);
  return descriptor;
}

bool has_gzip_extension(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".gz" || extension == ".bgz";
}

std::string format_extension(const fs::path& path) {
  return lower_case(without_compression(path).extension().string());
}

std::string format_stem(const fs::path& path) { return without_compression(path).stem(); }

void refuse_foreign_format(const fs::path& path, std::string_view head) {
  for (const auto& [magic, name, fix] : foreign_formats) {
    if (head.starts_with(magic)) throw InputError(path, std::string("is ") + name, fix);
  }
}

void throw_damaged(const fs::path& path) {
  throw InputError(path, "is cut short or damaged", "copy, download or compress it again");
}

}  // namespace locusfit
