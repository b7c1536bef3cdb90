#include "onnx/export.hpp"

#include "cli/model_options.hpp"

namespace locusfit {

void export_command(const Arguments& arguments) {
  CommandLine line(
      "export RUN -o FILE.onnx",
      "Writes a run's best model as ONNX. Inputs: \"sequence\" [batch, length, 4] in the\n"
      "order ACGT, and raw \"tracks\" [batch, length, tracks]. Output: \"probability\".",
      "locusfit export run -o model.onnx");
  std::string run;
  std::string output;
  line.operand("RUN", &run);
  line.options()("output,o", po::value(&output)->required()->value_name("FILE"),
                 "the file to write");
  const StrandOption strands(line);
  if (!line.parse(arguments)) return;
  if (output.ends_with(".h5")) line.reject("-o names an HDF5 file, not an ONNX one");
  export_onnx(strands.load(run), output);
}

}  // namespace locusfit
