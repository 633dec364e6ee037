//===- PreparedCall.cpp - A call with all of its memory -------------------===//

#include "PreparedCall.h"

#include <chrono>

using namespace mlir;
using namespace mlir::mgb;
using namespace std::chrono_literals;

llvm::Error PreparedCall::append(llvm::Expected<Array> array) {
  if (!array)
    return array.takeError();
  tensors.push_back(arrays.emplace_back(std::move(*array)).getTensor());
  return llvm::Error::success();
}

llvm::Error PreparedCall::allocateResultsAndWorkspace() {
  size_t numArguments = tensors.size();
  size_t numResults = executable.getFunction().numResults;
  std::vector<std::array<int64_t, MGB_MAX_RANK>> shapes(numResults);
  std::vector<DLTensor> results(numResults);
  for (auto [result, shape] : llvm::zip_equal(results, shapes))
    result.shape = shape.data();
  MgbCall query = {tensors.data(), numArguments, results.data(), numResults};
  MgbStatus status;
  if (executable.inferShapes(query, &status) != MGB_OK)
    return llvm::createStringError(Twine(status.message));

  for (const DLTensor &result : results)
    if (llvm::Error error = append(
            Array::zeros(result.dtype, ArrayRef(result.shape, result.ndim))))
      return error;
  if (llvm::Error error =
          append(Array::zeros({kDLUInt, 8, 1}, int64_t(query.workspaceBytes))))
    return error;
  call = {tensors.data(), numArguments,        &tensors[numArguments],
          numResults,     tensors.back().data, query.workspaceBytes};
  return llvm::Error::success();
}

llvm::Expected<PreparedCall> PreparedCall::create(Executable executable,
                                                  const Device &device,
                                                  ArrayRef<Array> arguments) {
  PreparedCall prepared(std::move(executable));
  prepared.context.device = device.index;
  for (const Array &argument : arguments)
    if (llvm::Error error = prepared.append(argument.clone()))
      return error;
  if (llvm::Error error = prepared.allocateResultsAndWorkspace())
    return error;
  return prepared;
}

llvm::Error PreparedCall::run() {
  MgbStatus status;
  if (executable.run(&context, call, &status) != MGB_OK)
    return llvm::createStringError(Twine(status.message));
  return llvm::Error::success();
}

llvm::Error PreparedCall::moveTo(const Device &device) {
  deviceMemory = std::make_unique<DeviceMemory>(device);
  const MgbParameter *parameters = executable.getFunction().parameters;
  for (size_t i = 0; i < call.numArguments + call.numResults; ++i)
    if (!(parameters[i].flags & MGB_PARAMETER_SCALAR))
      if (llvm::Error error =
              deviceMemory->upload(arrays[i]).moveInto(tensors[i]))
        return error;

  // Host tensors had no need of a workspace.
  std::vector<DLTensor> results(call.results, call.results + call.numResults);
  MgbCall query = call;
  query.results = results.data();
  executable.inferShapes(query, nullptr);
  auto blank = Array::zeros({kDLUInt, 8, 1}, int64_t(query.workspaceBytes));
  auto workspace = blank ? deviceMemory->upload(*blank) : blank.takeError();
  if (!workspace)
    return workspace.takeError();
  call.workspace = workspace->data;
  call.workspaceBytes = query.workspaceBytes;
  return run();
}

llvm::Expected<double> PreparedCall::measure() {
  using Clock = std::chrono::steady_clock;
  llvm::Error failure = llvm::Error::success();
  auto timeBatch = [&](size_t size) {
    Clock::time_point start = Clock::now();
    for (size_t i = 0; i < size; ++i)
      executable.run(&context, call, nullptr);
    if (deviceMemory && !failure)
      failure = deviceMemory->synchronize();
    return std::chrono::duration<double>(Clock::now() - start);
  };
  // Short calls are timed in batches, so that reading the clock, or waiting for
  // a device, does not count.
  std::chrono::microseconds batchTime = deviceMemory ? 5ms : 50us;
  size_t batchSize = 1;
  while (std::min(timeBatch(batchSize), timeBatch(batchSize)) < batchTime)
    batchSize *= 2;

  std::vector<double> samples;
  for (Clock::time_point end = Clock::now() + 500ms;
       samples.size() < 5 || Clock::now() < end;)
    samples.push_back(timeBatch(batchSize).count() / double(batchSize));
  if (failure)
    return failure;
  llvm::sort(samples);
  return samples[samples.size() / 2];
}

std::vector<PreparedCall::Output> PreparedCall::getOutputs() const {
  std::vector<Output> outputs;
  outputs.reserve(arrays.size());
  for (size_t i = 0; i < call.numResults; ++i)
    outputs.push_back(
        {"result " + std::to_string(i), &arrays[call.numArguments + i]});
  for (size_t i = 0; i < call.numArguments; ++i)
    if (executable.getFunction().parameters[i].flags & MGB_PARAMETER_WRITTEN)
      outputs.push_back({"argument " + std::to_string(i), &arrays[i]});
  return outputs;
}
