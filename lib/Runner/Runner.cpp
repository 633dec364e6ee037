//===- Runner.cpp - Running a function on files ---------------------------===//

#include "Mgb/Runner/Runner.h"

#include "Arguments.h"
#include "Compare.h"
#include "Mgb/Dialect/Source.h"
#include "Mgb/Support/Outputs.h"
#include "Npy.h"
#include "PreparedCall.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>

using namespace mlir;
using namespace mlir::mgb;
using Clock = std::chrono::steady_clock;

namespace {

/// A function that has been compiled in one way, and has run once.
struct Run {
  PreparedCall call;
  std::chrono::duration<double> compileTime;
};

} // namespace

static llvm::Expected<Executable>
compile(Program &program, StringRef backendName, const CpuOptions &options,
        const Device &device, ArrayRef<DLTensor> examples) {
  llvm::Expected<const Backend &> backend =
      lookupBackend(device.driver, backendName);
  if (!backend)
    return backend.takeError();
  auto object = program.compile({*backend, options, examples, device});
  if (!object)
    return object.takeError();
  return backend->load(*object, program.getFunction().getName());
}

static llvm::Expected<Run> compileAndRun(Program &program,
                                         StringRef backendName,
                                         const CpuOptions &options,
                                         const Device &device,
                                         ArrayRef<Array> arguments) {
  auto examples = llvm::map_to_vector(
      arguments, [](const Array &array) { return array.getTensor(); });
  Clock::time_point start = Clock::now();
  llvm::Expected<Executable> executable =
      compile(program, backendName, options, device, examples);
  Clock::duration compileTime = Clock::now() - start;
  if (!executable)
    return executable.takeError();
  auto call = PreparedCall::create(std::move(*executable), device, arguments);
  if (!call)
    return call.takeError();
  if (llvm::Error error = call->run())
    return error;
  return Run{std::move(*call), compileTime};
}

static llvm::Error check(const Run &run, const Run &baseline, bool isExact,
                         raw_ostream &report) {
  double largest = 0;
  for (auto [actual, expected] :
       llvm::zip_equal(run.call.getOutputs(), baseline.call.getOutputs())) {
    auto difference = compare(*actual.array, *expected.array, isExact);
    if (!difference)
      return llvm::createStringError(actual.name +
                                     " differs from the unfused affine path: " +
                                     toString(difference.takeError()));
    largest = std::max(largest, *difference);
  }
  report << "check: passed, ";
  if (largest == 0)
    report << "equal to the unfused affine path\n";
  else
    report << llvm::format("within %.2g of the unfused affine path\n", largest);
  return llvm::Error::success();
}

static llvm::Error emitOutputs(const Run &run, const RunOptions &options,
                               raw_ostream &report) {
  std::vector<PreparedCall::Output> outputs = run.call.getOutputs();
  if (options.outputs.empty()) {
    for (const auto &[name, array] : outputs)
      report << name << ": " << summarize(*array) << "\n";
    return llvm::Error::success();
  }
  if (options.outputs.size() != outputs.size())
    return llvm::createStringError(llvm::formatv(
        "the function has {0} outputs, but was given {1} files for them",
        outputs.size(), options.outputs.size()));
  std::vector<OutputFile> files;
  for (auto [output, path] : llvm::zip_equal(outputs, options.outputs))
    files.push_back({path, [array = output.array](raw_ostream &stream) {
                       writeNpy(*array, stream);
                     }});
  report.flush();
  return writeOutputs(files);
}

static std::string formatTime(double seconds) {
  return seconds < 1e-6   ? llvm::formatv("{0:F0} ns", seconds * 1e9)
         : seconds < 1e-3 ? llvm::formatv("{0:F1} us", seconds * 1e6)
                          : llvm::formatv("{0:F1} ms", seconds * 1e3);
}

static llvm::Error benchmark(Run &run, std::optional<Run> &baseline,
                             const Device &device, raw_ostream &report) {
  if (llvm::Error error =
          device.isCpu() ? llvm::Error::success() : run.call.moveTo(device))
    return error;
  double seconds = 0;
  if (llvm::Error error = run.call.measure().moveInto(seconds))
    return error;
  report << "kernels: " << run.call.getNumKernels() << "\n"
         << "workspace: " << run.call.getWorkspaceBytes() << " bytes\n"
         << "compile time: " << formatTime(run.compileTime.count()) << "\n"
         << "time per call: " << formatTime(seconds) << "\n";
  if (!baseline)
    return llvm::Error::success();
  double baselineSeconds = llvm::cantFail(baseline->call.measure());
  report << llvm::formatv(
      "speed-up: {0:F1}x over the unfused affine path ({1} kernels, {2})\n",
      baselineSeconds / seconds, baseline->call.getNumKernels(),
      formatTime(baselineSeconds));
  return llvm::Error::success();
}

llvm::Error mgb::runFile(const RunOptions &options, raw_ostream &report) {
  llvm::Expected<Device> device = Device::find(options.device);
  if (!device)
    return device.takeError();
  auto source = loadSource(options.path);
  if (!source)
    return source.takeError();
  auto parsed = Program::parse(std::move(*source), options.function);
  if (!parsed)
    return parsed.takeError();
  Program &program = **parsed;
  auto arguments = makeArguments(program, options);
  if (!arguments)
    return arguments.takeError();
  llvm::Expected<Run> run = compileAndRun(program, /*backendName=*/"",
                                          options.cpu, *device, *arguments);
  if (!run)
    return run.takeError();

  std::optional<Run> baseline;
  if (options.check) {
    CpuOptions unfused{device->isCpu() ? options.cpu.target : "",
                       /*fuse=*/false, /*vectorize=*/false};
    if (llvm::Error error =
            compileAndRun(program, "MLIR", unfused, Device(), *arguments)
                .moveInto(baseline))
      return error;
    // A device has a maths library of its own.
    bool isExact = device->isCpu() && !roundsByOrder(program.getFunction());
    if (llvm::Error error = check(*run, *baseline, isExact, report))
      return error;
  }
  if (llvm::Error error = emitOutputs(*run, options, report))
    return error;
  if (options.benchmark)
    return benchmark(*run, baseline, *device, report);
  return llvm::Error::success();
}
