// The few functions of Python's stable ABI that this needs are looked up at run time, so the
// library links to no Python and works inside any.

#include "gst/python/interpreter.hpp"

#include <dlfcn.h>
#include <glib.h>

#include "util/fail.hpp"
#include "util/installation.hpp"

namespace vidette {
namespace {

template <typename Function>
Function* symbol(const char* name) {
  void* found = dlsym(RTLD_DEFAULT, name);
  if (found == nullptr) fail("this Python has no ", name, "; expected Python 3.10 or later");
  return reinterpret_cast<Function*>(found);
}

struct Api {
  int (*ensureGil)() = symbol<int()>("PyGILState_Ensure");
  void (*releaseGil)(int) = symbol<void(int)>("PyGILState_Release");
  void* (*importModule)(const char*) = symbol<void*(const char*)>("PyImport_ImportModule");
  void* (*callMethod)(void*, const char*, const char*, ...) =
      symbol<void*(void*, const char*, const char*, ...)>("PyObject_CallMethod");
  const char* (*asText)(void*,
                        ssize_t*) = symbol<const char*(void*, ssize_t*)>("PyUnicode_AsUTF8AndSize");
  void (*release)(void*) = symbol<void(void*)>("Py_DecRef");
  void (*printError)() = symbol<void()>("PyErr_Print");
  void* (*systemObject)(const char*) = symbol<void*(const char*)>("PySys_GetObject");
};

void startInterpreter() {
  if (dlsym(RTLD_DEFAULT, "Py_IsInitialized") == nullptr) {
    const char* chosen = g_getenv("VIDETTE_LIBPYTHON");
    // Global, since extension modules expect to find the interpreter's symbols.
    if (dlopen(chosen != nullptr ? chosen : VIDETTE_LIBPYTHON, RTLD_NOW | RTLD_GLOBAL) == nullptr)
      fail("cannot load Python: ", dlerror(), ". Set VIDETTE_LIBPYTHON to its library.");
  }
  if (symbol<int()>("Py_IsInitialized")() != 0) return;
  symbol<void(int)>("Py_InitializeEx")(0);  // The host keeps its signal handlers.
  symbol<void*()>("PyEval_SaveThread")();
}

const Api& python() {
  static const Api kApi = [] {
    startInterpreter();
    return Api{};
  }();
  return kApi;
}

class Gil {
 public:
  Gil() : api_(python()), state_(api_.ensureGil()) {}
  ~Gil() { api_.releaseGil(state_); }
  Gil(const Gil&) = delete;
  Gil& operator=(const Gil&) = delete;

 private:
  const Api& api_;
  int state_;
};

void* checked(void* object) {
  if (object != nullptr) return object;
  python().printError();
  fail("Vidette's own Python code failed: see the messages above");
}

/// Takes over a method's result.
std::string answerOf(void* result) {
  const char* text = python().asText(checked(result), nullptr);
  std::string answer = text != nullptr ? text : "!it gave text that is not Unicode";
  python().release(result);
  if (answer.starts_with('!')) fail("the Python callback failed:\n", answer.substr(1));
  return answer;
}

}  // namespace

PythonCallback::PythonCallback(const std::string& file, const std::string& function) {
  const Api& api = python();
  const Gil gil;
  static bool findable = false;  // Guarded by the GIL.
  if (!findable)
    api.release(checked(api.callMethod(api.systemObject("path"), "append", "s",
                                       (dataFolder() / "python").c_str())));
  findable = true;
  void* module = checked(api.importModule("vidette.callback"));
  object_ = checked(api.callMethod(module, "Callback", nullptr));
  api.release(module);
  try {
    answerOf(api.callMethod(object_, "open", "ss", file.c_str(), function.c_str()));
  } catch (...) {
    api.release(object_);
    throw;
  }
}

// NOLINTNEXTLINE(bugprone-exception-escape): python() can throw only on its first call.
PythonCallback::~PythonCallback() {
  const Gil gil;
  void* result = python().callMethod(object_, "close", nullptr);
  result != nullptr ? python().release(result) : python().printError();
  python().release(object_);
}

std::string PythonCallback::process(const std::string& record, ReadPixels readPixels,
                                    void* context) {
  const Gil gil;
  const auto address = [](auto* pointer) { return reinterpret_cast<unsigned long long>(pointer); };
  return answerOf(python().callMethod(object_, "process", "sKK", record.c_str(),
                                      address(readPixels), address(context)));
}

}  // namespace vidette
