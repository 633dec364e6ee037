//===- Plan.h - All that one call does --------------------------*- C++ -*-===//

#ifndef MGB_PYTHON_PLAN_H
#define MGB_PYTHON_PLAN_H

#include "Device.h"
#include "Guards.h"
#include "Registers.h"

#include <algorithm>

namespace mlir::mgb::python {

/// Runs a compiled function on arguments of one signature.
class Plan {
public:
  /// Python's arithmetic on scalars, and a check on what it gives.
  struct Step {
    /// Null gives the one operand as it is.
    nb::handle function;
    std::vector<int> operands;
    nb::handle expected;
    /// Whether only the type of `expected` matters.
    bool checksType;
  };

  struct Result {
    nb::handle dtype;
    /// The function's own, reversed if the array is in Fortran order.
    std::vector<npy_intp> shape;
    size_t bytes;
    bool isFortran;
    bool isScalar;
    /// Gives the array, if that is on a device.
    nb::handle allocator;
  };

  /// `recipe` is an `mgb.plan.Recipe`.
  explicit Plan(nb::handle recipe);

  /// Whether the state that the plan was made from has changed.
  bool isStale() const { return !std::ranges::all_of(guards, &Guards::hold); }

  /// Appends the steps' values, or leaves `registers` as they were and returns
  /// false if the plan is for other scalars.
  bool evaluate(Registers &registers) const;

  /// Whether an array that is written might share memory with one that must not
  /// see the write.
  bool hasHazard(const Registers &registers) const;

  nb::object run(Registers &registers) const;

  /// How much memory the plan keeps alive.
  size_t getWeight() const { return weight; }

  /// The leaves that `run` changes.
  const std::vector<int> &getWritten() const { return written; }

  int traverse(visitproc visit, void *arg) const {
    return references.traverse(visit, arg);
  }

private:
  /// Negative registers name the constants, from -1 downwards.
  nb::handle read(const Registers &registers, int index) const {
    return index < 0 ? constants.at(-index - 1) : registers[index];
  }
  nb::object evaluate(const Step &step, const Registers &registers) const;
  void placeArguments(const Executable &executable);
  void *getData(nb::handle value, const Tensor &argument,
                int64_t &scalar) const;
  void launch(Registers &registers) const;

  std::vector<const Guards *> guards;
  std::vector<nb::handle> constants;
  std::vector<Step> steps;
  std::vector<std::pair<int, int>> hazards;
  PreparedCall call;
  std::vector<Tensor> arguments;
  std::vector<Result> results;
  size_t workspaceBytes;
  bool releasesGil;
  /// A tree of registers.
  nb::handle returned;
  size_t weight;
  std::vector<int> written;
  /// None if the arrays are in host memory.
  std::optional<Device> device;
  References references;
};

} // namespace mlir::mgb::python

#endif // MGB_PYTHON_PLAN_H
