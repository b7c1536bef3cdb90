#pragma once

#include <string>
#include <vector>

namespace locusfit {

struct CommandHelp;

/// What a subcommand is called with. It passes this on to `CommandLine::parse`.
struct Arguments {
  std::vector<std::string> words;  // Those after its name.
  CommandHelp* help = nullptr;     // If set, it only describes itself here.
};

void simulate_command(const Arguments& arguments);
void prepare_command(const Arguments& arguments);
void inspect_command(const Arguments& arguments);

void train_command(const Arguments& arguments);
void sweep_command(const Arguments& arguments);
void status_command(const Arguments& arguments);
void bench_command(const Arguments& arguments);
void evaluate_command(const Arguments& arguments);
void predict_command(const Arguments& arguments);
void export_command(const Arguments& arguments);
void doctor_command(const Arguments& arguments);

void ensemble_command(const Arguments& arguments);
void baseline_command(const Arguments& arguments);
void motifs_command(const Arguments& arguments);
void explain_command(const Arguments& arguments);
void variants_command(const Arguments& arguments);
void select_tracks_command(const Arguments& arguments);
void report_command(const Arguments& arguments);

}  // namespace locusfit
