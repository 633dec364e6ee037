//===- Dispatcher.cpp - From a call to its plan ---------------------------===//

#include "Module.h"
#include "Signature.h"

#include <algorithm>
#include <unordered_map>

namespace mlir::mgb::python {

// Past these a dispatcher forgets plans. Making one again costs a trace, but no
// compilation.
constexpr size_t kMaxPlansPerKey = 64;
constexpr size_t kMaxWeight = size_t{256} << 20;

namespace {

struct KeyHash : std::hash<std::string_view> {
  using is_transparent = void; // NOLINT(readability-identifier-naming)
};

/// The base class of compiled functions. A call that no plan suits goes to the
/// subclass's `_call_slowly`.
///
/// Guards, steps and destructors may run Python code, and so let in another
/// thread: nothing here holds an iterator across them.
class Dispatcher {
public:
  /// The plan that suits the call, with its steps evaluated, or null.
  nb::object find(Signature &signature) {
    for (size_t position = 0;; ++position) {
      auto entry = plans.find(signature.getKey());
      if (entry == plans.end() || position >= entry->second.size())
        return {};
      nb::object plan = entry->second.rbegin()[Py_ssize_t(position)];
      if (get(plan).isStale()) {
        forget(signature.getKey(), plan);
        --position;
      } else if (get(plan).evaluate(signature.getRegisters())) {
        return plan;
      }
    }
  }

  void remember(std::string_view key, nb::object plan) {
    Plans evicted;
    if (weight > kMaxWeight)
      evicted = release();
    weight += get(plan).getWeight();
    std::vector<nb::object> &rivals = plans[std::string(key)];
    rivals.push_back(std::move(plan));
    if (rivals.size() > kMaxPlansPerKey)
      forget(key, nb::object(rivals.front()));
  }

  using Plans = std::unordered_map<std::string, std::vector<nb::object>,
                                   KeyHash, std::equal_to<>>;

  Plans release() {
    weight = 0;
    return std::exchange(plans, {});
  }

  int traverse(visitproc visit, void *arg) const {
    for (const auto &[key, rivals] : plans)
      for (const nb::object &plan : rivals)
        Py_VISIT(plan.ptr());
    return 0;
  }

  static const Plan &get(nb::handle plan) { return *nb::inst_ptr<Plan>(plan); }

private:
  /// The caller holds `plan`, so that no destructor runs in here.
  void forget(std::string_view key, const nb::object &plan) {
    auto entry = plans.find(key);
    if (entry == plans.end())
      return;
    auto isPlan = [&](const nb::object &rival) { return rival.is(plan); };
    weight -= std::erase_if(entry->second, isPlan) * get(plan).getWeight();
    if (entry->second.empty())
      plans.erase(entry);
  }

  /// For each key, the oldest first.
  Plans plans;
  size_t weight = 0;
};

} // namespace

static nb::object dispatch(nb::handle self, nb::handle positional,
                           nb::handle keywords) {
  if (!nb::inst_ready(self))
    throw nb::type_error("the dispatcher has not been initialised");
  {
    Signature signature(positional, keywords);
    if (nb::object plan = nb::inst_ptr<Dispatcher>(self)->find(signature);
        plan && !Dispatcher::get(plan).hasHazard(signature.getRegisters()))
      return Dispatcher::get(plan).run(signature.getRegisters());
  }
  return self.attr("_call_slowly")(positional,
                                   keywords ? keywords : nb::dict());
}

/// A slot of its own spares each call nanobind's matching of arguments.
static PyObject *callSlot(PyObject *self, PyObject *positional,
                          PyObject *keywords) noexcept {
  try {
    return dispatch(self, positional, keywords).release().ptr();
  } catch (nb::python_error &error) {
    error.restore();
  } catch (const std::bad_alloc &) {
    PyErr_NoMemory();
  } catch (const nb::builtin_exception &error) {
    bool isValue = error.type() == nb::exception_type::value_error;
    PyErr_SetString(isValue ? PyExc_ValueError : PyExc_TypeError, error.what());
  } catch (const std::exception &error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

static int clearSlot(PyObject *self) {
  if (nb::inst_ready(self))
    nb::inst_ptr<Dispatcher>(self)->release();
  return 0;
}

void bindDispatcher(nb::module_ &module) {
  static PyType_Slot slots[] = {
      {Py_tp_call, reinterpret_cast<void *>(callSlot)},
      {Py_tp_clear, reinterpret_cast<void *>(clearSlot)},
      getTraverseSlot<Dispatcher>(),
      {}};
  nb::class_<Dispatcher>(module, "Dispatcher", nb::type_slots(slots))
      .def(nb::init<>())
      .def("_find",
           [](Dispatcher &self, const nb::tuple &positional,
              const nb::dict &keywords) {
             Signature signature(positional, keywords);
             nb::object plan = self.find(signature);
             return plan ? plan : nb::none();
           })
      .def("_remember", [](Dispatcher &self, const nb::tuple &positional,
                           const nb::dict &keywords, const Plan &plan) {
        self.remember(Signature(positional, keywords).getKey(), nb::find(plan));
      });
}

} // namespace mlir::mgb::python
