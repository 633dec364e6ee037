//===- Dispatcher.cpp - From a call to its plan ---------------------------===//

#include "Module.h"
#include "Plan.h"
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
      const std::vector<nb::object> *rivals = lookUp(signature.getKey());
      if (!rivals || position >= rivals->size())
        return {};
      nb::object plan = rivals->rbegin()[Py_ssize_t(position)];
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
    recent = nullptr;
    return std::exchange(plans, {});
  }

  int traverse(visitproc visit, void *arg) const {
    for (const auto &[key, rivals] : plans)
      for (const nb::object &plan : rivals)
        Py_VISIT(plan.ptr());
    return 0;
  }

  static const Plan &get(nb::handle plan) { return *nb::inst_ptr<Plan>(plan); }

  /// CPython finds this by its offset in the object.
  vectorcallfunc vectorcall = nullptr;

private:
  /// Most calls have the key of the call before, which spares hashing it.
  const std::vector<nb::object> *lookUp(std::string_view key) {
    if (!recent || recent->first != key) {
      auto entry = plans.find(key);
      recent = entry == plans.end() ? nullptr : &*entry;
    }
    return recent ? &recent->second : nullptr;
  }

  /// The caller holds `plan`, so that no destructor runs in here.
  void forget(std::string_view key, const nb::object &plan) {
    auto entry = plans.find(key);
    if (entry == plans.end())
      return;
    auto isPlan = [&](const nb::object &rival) { return rival.is(plan); };
    weight -= std::erase_if(entry->second, isPlan) * get(plan).getWeight();
    recent = nullptr;
    if (entry->second.empty())
      plans.erase(entry);
  }

  /// For each key, the oldest first.
  Plans plans;
  const Plans::value_type *recent = nullptr;
  size_t weight = 0;
};

} // namespace

static nb::object callSlowly(nb::handle self, PyObject *const *arguments,
                             size_t numPositional, PyObject *keywordNames) {
  nb::list positional;
  for (size_t i = 0; i < numPositional; ++i)
    positional.append(nb::handle(*arguments++));
  nb::dict keywords;
  if (keywordNames)
    for (nb::handle name : nb::handle(keywordNames))
      keywords[name] = nb::handle(*arguments++);
  return self.attr("_call_slowly")(nb::tuple(positional), keywords);
}

static nb::object dispatch(nb::handle self, PyObject *const *arguments,
                           size_t numPositional, PyObject *keywordNames) {
  {
    Signature signature(arguments, numPositional, keywordNames);
    if (nb::object found = nb::inst_ptr<Dispatcher>(self)->find(signature))
      if (const Plan &plan = Dispatcher::get(found);
          !plan.hasHazard(signature.getRegisters()))
        return plan.run(signature.getRegisters());
  }
  return callSlowly(self, arguments, numPositional, keywordNames);
}

/// Spares each call a tuple, and nanobind's matching of arguments.
static PyObject *vectorcall(PyObject *self, PyObject *const *arguments,
                            size_t countAndFlag,
                            PyObject *keywordNames) noexcept {
  try {
    return dispatch(self, arguments, PyVectorcall_NARGS(countAndFlag),
                    keywordNames)
        .release()
        .ptr();
  } catch (...) {
    restoreException();
    return nullptr;
  }
}

/// nanobind decides the object's layout, and before Python 3.12 a subclass does
/// not inherit the flag, so an instance tells its class of both. Until then its
/// slot is null, and calling it is a `TypeError`.
static void initialize(nb::pointer_and_handle<Dispatcher> self) {
  vectorcallfunc &slot = (new (self.p) Dispatcher)->vectorcall;
  slot = vectorcall;
  PyTypeObject *type = Py_TYPE(self.h.ptr());
  type->tp_vectorcall_offset = intptr_t(&slot) - intptr_t(self.h.ptr());
  if (type->tp_call == PyVectorcall_Call)
    type->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
}

static int clearSlot(PyObject *self) {
  if (nb::inst_ready(self))
    nb::inst_ptr<Dispatcher>(self)->release();
  return 0;
}

void bindDispatcher(nb::module_ &module) {
  static PyType_Slot slots[] = {
      {Py_tp_call, reinterpret_cast<void *>(PyVectorcall_Call)},
      {Py_tp_clear, reinterpret_cast<void *>(clearSlot)},
      getTraverseSlot<Dispatcher>(),
      {}};
  nb::class_<Dispatcher>(module, "Dispatcher", nb::type_slots(slots))
      .def("__init__", initialize)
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
