#include "fuzz.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/random.hpp"

namespace locusfit {
namespace {

// clang-format off
const std::vector<std::string> words = {
    "", " ", "\t", "\n", "\r", "\r\n", ",", ";", "\"", "#", ">", "=", ":", "-", "+", ".", "[", "]",
    "{", "}", "//", "\xEF\xBB\xBF", "\xFF", {'\0'}, "0", "1", "2", "-1", "0.5", "1,000", "1.000.000",
    "1e3", "1e-320", "1e38", "1e308", "1e999", "4095", "4096", "32768", "2147483647", "2147483648",
    "4294967295", "4294967296", "9223372036854775807", "-9223372036854775808",
    "99999999999999999999", "nan", "inf", "NA", "null", "true", "[]", "{}", "\"\"", "track", "Total",
    "chr1", "MT", "start", "end", "width", "N"};
// clang-format on

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::stoull(text);
}

/// The start and the length of the stretch around `place` that holds none of `ends`.
std::pair<std::size_t, std::size_t> stretch_at(const std::string& text, std::size_t place,
                                               const char* ends) {
  const std::size_t start = place == 0 ? 0 : text.find_last_of(ends, place - 1) + 1;
  return {start, std::min(text.find_first_of(ends, place), text.size()) - start};
}

void mistype(std::string& text, const std::string& other, RandomKey key) {
  const std::size_t place = key.at("place").below(text.size() + 1);
  const std::string& word = words[key.at("word").below(words.size())];
  const std::size_t source = key.at("source").below(other.size() + 1);
  const char* const ends = key.at("unit").below(3) == 0 ? "\n" : " \t\n,;:=[]{}";
  const auto [start, length] = stretch_at(text, place, ends);
  const auto [from, count] = stretch_at(other, source, ends);
  switch (key.below(8)) {
    case 0:
      text.insert(place, word);
      break;
    case 1:
      text.erase(start, length + 1);
      break;
    case 2:
      text.insert(start, other, from, count + 1);
      break;
    case 3:
      text.replace(start, length, other, from, count);
      break;
    case 4:
      text.replace(place, 1, 1, static_cast<char>(key.at("byte").bits()));
      break;
    case 5:
      text.erase(place, key.at("length").below(2) == 0 ? 1 : text.size());
      break;
    default:
      text.replace(start, length, word);
  }
}

void corrupt(std::string& bytes, RandomKey key) {
  if (bytes.empty()) return;
  const std::size_t place = key.at("place").below(bytes.size());
  const std::size_t most = std::size_t{1} << key.at("scale").below(10);
  const std::size_t length = std::min(1 + key.at("length").below(most), bytes.size() - place);
  switch (key.below(8)) {
    case 0:
      bytes.resize(place);
      break;
    case 1:
      bytes.replace(place, length, length, '\0');
      break;
    case 2:
      bytes.replace(place, length, length, '\xFF');
      break;
    case 3:
      bytes.replace(place, length, bytes, key.at("from").below(bytes.size() - length + 1), length);
      break;
    case 4:
      bytes[place] = static_cast<char>(key.at("byte").bits());
      break;
    default:
      bytes[place] ^= 1 << key.at("bit").below(8);
  }
}

/// A new file each time, and never synced: replacing the content would wait for the disk.
void put(const fs::path& path, const std::string& content) {
  fs::remove(path);
  std::ofstream(path, std::ios::binary) << content;
}

}  // namespace

void fuzz(const fs::path& path, const std::vector<std::string>& samples, Damage damage,
          const std::function<void()>& read, int slowness) {
  mute_log();
  for (const std::string& sample : samples) {
    put(path, sample);
    ASSERT_NO_THROW(read()) << sample.substr(0, 200);
  }
  const std::uint64_t rounds = setting("FUZZ_ROUNDS", 2000) / slowness;
  const RandomKey seed = RandomKey(setting("FUZZ_SEED", 1)).at(path.filename().string());
  for (std::uint64_t round = 0; round < rounds && !testing::Test::HasFailure(); ++round) {
    const RandomKey key = seed.at(round);
    std::string content = samples[key.at("sample").below(samples.size())];
    for (std::uint64_t change = 0; change <= key.at("changes").below(3); ++change) {
      const std::string& other = samples[key.at(change).at("other").below(samples.size())];
      damage == Damage::Typing ? mistype(content, other, key.at(change))
                               : corrupt(content, key.at(change));
    }
    put(path, content);
    try {
      read();
    } catch (const Error& refusal) {
      EXPECT_STRNE(refusal.what(), "");
    } catch (const std::exception& error) {
      ADD_FAILURE() << "not an Error: " << error.what();
    }
    ASSERT_FALSE(testing::Test::HasFailure())
        << path.filename() << " in round " << round << ": "
        << (damage == Damage::Typing ? testing::PrintToString(content) : "");
  }
}

void fuzz(const fs::path& path, Damage damage, const std::function<void()>& read, int slowness) {
  const std::string whole = read_file(path);
  fuzz(path, {whole}, damage, read, slowness);
  put(path, whole);
}

}  // namespace locusfit

/// These libraries do not free all that they hold when they meet a damaged file.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __lsan_default_suppressions() {
  return "leak:H5FL_\nleak:H5MM_\nleak:libhdf5\nleak:libhts\n";
}
