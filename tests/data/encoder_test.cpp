// Holds the encoder's run arithmetic to dense arrays that are cut and reversed base by base.

#include "data/encoder.hpp"

#include <gtest/gtest.h>

#include "core/error.hpp"
#include "data/random_windows.hpp"

namespace locusfit {
namespace {

float value_at(std::span<const Run> runs, int channel, int position) {
  for (const Run& run : runs) {
    if (run.channel == channel && run.start <= position && position < run.end) return run.value;
  }
  return 0;
}

class Views : public testing::Test {
 protected:
  template <typename Check>
  void for_each_view(const Plan& plan, const Check& check) {
    const Encoder encoder(plan, schema, schema);
    for (std::size_t row = 0; row < shard.size(); ++row) {
      for (const int shift : {-9, -1, 0, 4, 9}) {
        for (const bool reversed : {false, true}) {
          const View view{shard, row, shift, reversed};
          Batch batch;
          encoder.add_input(batch, view);
          encoder.add_targets(batch, view, 2);
          check(view, batch);
        }
      }
    }
  }

  /// Where a base of the view lies in the stored window.
  [[nodiscard]] int stored(const View& view, int base) const {
    return schema.flank + view.shift + (view.reversed ? schema.window - 1 - base : base);
  }

  [[nodiscard]] float mean_label(const View& view, int label, int start, int end) const {
    start = std::max(start, 0);
    end = std::min(end, schema.window);
    float sum = 0;
    for (int base = start; base < end; ++base) {
      sum += value_at(shard.sites[view.row], label, stored(view, base));
    }
    return sum / static_cast<float>(end - start);
  }

  Schema schema = tile_schema();
  Shard shard = random_tiles(schema, 1, 40);
};

TEST_F(Views, BasesAndTracksMoveTogetherAndStrandTracksSwap) {
  for_each_view(small_plan("zdna", schema), [&](const View& view, const Batch& batch) {
    for (int base = 0; base < schema.window; ++base) {
      const Base letter = shard.stored_bases(view.row)[stored(view, base)];
      ASSERT_EQ(batch.bases[base], view.reversed ? complement(letter) : letter);
      for (int channel = 0; const TrackInfo& track : schema.tracks) {
        ASSERT_EQ(value_at(batch.tracks[0], view.reversed ? track.mate : channel, base),
                  value_at(shard.tracks[view.row], channel, stored(view, base)) * track.scale);
        ++channel;
      }
    }
  });
}

TEST_F(Views, ATargetIsTheMeanLabelAroundItsBase) {
  for (const char* architecture : {"zdna", "zdna-track"}) {
    const Plan plan = small_plan(architecture, schema);
    const int reach = plan.spec().target_width / 2;
    for_each_view(plan, [&](const View& view, const Batch& batch) {
      for (int output = 0; output < plan.outputs(); ++output) {
        const int base = output * plan.output_stride();
        const bool counts =
            base < schema.window && value_at(shard.masked[view.row], 0, stored(view, base)) == 0;
        ASSERT_FLOAT_EQ(batch.weights[output], counts ? 2.0F / plan.outputs() : 0);
        for (int label = 0; counts && label < 2; ++label) {
          ASSERT_FLOAT_EQ(batch.targets[2 * output + label],
                          mean_label(view, label, base - reach, base + reach + 1));
        }
      }
    });
  }
}

TEST_F(Views, ATileIsPositiveWhileASiteIsInView) {
  for_each_view(small_plan("zdna-window", schema), [&](const View& view, const Batch& batch) {
    for (int label = 0; label < 2; ++label) {
      ASSERT_EQ(batch.targets[label] == 1, mean_label(view, label, 0, schema.window) > 0);
    }
  });
}

TEST_F(Views, TracksAreMatchedByNameAndGetTheModelsScales) {
  const Plan plan = small_plan("zdna", schema);
  Schema other = schema;
  other.tracks = {{"y.minus", 9, 0}, {"unused", 9, 1}, {"x", 9, 2}};
  EXPECT_THROW(Encoder(plan, schema, other), Error);
  other.tracks.push_back({"y.plus", 9, 3});
  Batch batch;
  Encoder(plan, schema, other).add_input(batch, {shard, 6});
  EXPECT_EQ(value_at(batch.tracks[0], 2, 0), 7 * 5);
  for (const auto& run : batch.tracks.runs) EXPECT_NE(run.channel, 1);
}

}  // namespace
}  // namespace locusfit
