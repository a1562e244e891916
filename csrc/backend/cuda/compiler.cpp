#include "backend/cuda/compiler.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <sstream>
#include <unordered_map>

#include "core/error.h"

namespace pd::cuda {
namespace {

struct Text {
  const char *name, *contents;
};

constexpr Text kTexts[] = {
#include "device_texts.inc"
};

constexpr const char* kFlags[] = {"--std=c++20", "--device-as-default-execution-space",
                                  "--minimal"};

// FNV-1a.
uint64_t digest(std::string_view text, uint64_t state = 0xcbf29ce484222325) {
  for (const unsigned char byte : text) state = (state ^ byte) * 0x100000001b3;
  return state;
}

// What profilers show: "pd_fold" for "fold<...>".
std::string entry_of(const KernelName& name) {
  return "pd_" + name.function.substr(0, name.function.find('<'));
}

// The device's own if NVRTC knows it. Otherwise the driver translates PTX for the newest below.
std::string arch_for(const Gpu& gpu) {
  if (!installation.arch.empty()) return installation.arch;
  int count;
  nvrtc().nvrtcGetNumSupportedArchs(&count);
  std::vector<int> known(count);
  nvrtc().nvrtcGetSupportedArchs(known.data());
  const int own = 10 * gpu.major + gpu.minor;
  std::erase_if(known, [=](int arch) { return arch > own; });
  PD_CHECK_AS(PreconditionNotMet, !known.empty() && own >= 70, "the ", gpu.name,
              " is too old, with a compute capability of ", gpu.major, ".", gpu.minor, ".");
  const int best = std::ranges::max(known);
  return (best == own ? "sm_" : "compute_") + describe(best);
}

// One kernel on disk. It starts with a line that says what it is, and a digest of the rest.
class CacheFile {
 public:
  CacheFile(const KernelName& name, const std::string& arch) {
    static const uint64_t build = [] {
      uint64_t state = digest(describe(nvrtc_version()));
      for (const char* flag : kFlags) state = digest(flag, state);
      for (const Text& text : kTexts) state = digest(text.contents, state);
      return state;
    }();
    title_ = describe(build) + " " + arch + " " + name.header + " " + name.function + " ";
    if (!installation.cache.empty()) path_ = installation.cache + "/" + describe(digest(title_));
  }

  // Empty unless the file is there and whole.
  std::string read() const {
    std::ifstream file(path_, std::ios::binary);
    std::string line;
    std::ostringstream image;
    if (!std::getline(file, line) || !(image << file.rdbuf())) return {};
    return line == first_line(image.str()) ? image.str() : "";
  }

  // A cache that cannot be written only costs time.
  void write(const std::string& image) const {
    if (path_.empty()) return;
    std::error_code ignored;
    std::filesystem::create_directories(installation.cache, ignored);
    const std::string draft = path_ + "." + describe(getpid());
    std::ofstream file(draft, std::ios::binary);
    file << first_line(image) << '\n' << image;
    file.close();
    if (file) std::filesystem::rename(draft, path_, ignored);
    std::filesystem::remove(draft, ignored);
  }

 private:
  std::string first_line(const std::string& image) const {
    return title_ + describe(digest(image));
  }

  std::string title_, path_;
};

struct LoadedKernels {
  struct Kernel {
    Handle function;
    std::string header;
  };

  std::mutex mutex;
  std::unordered_map<std::string, Kernel> by_function;
};

std::string fetch(Handle program, const Function<Handle, size_t*>& measure,
                  const Function<Handle, char*>& get) {
  size_t size;
  measure(program, &size);
  std::string text(size, '\0');
  get(program, text.data());
  return text;
}

}  // namespace

std::string compile(const KernelName& name, const std::string& arch) {
  const std::string source = "#include \"backend/cuda/device/" + name.header + ".h\"\n" +
                             "namespace pd::cuda { PD_ENTRY(" + entry_of(name) + ", " +
                             name.function + ") }\n";
  std::vector<const char*> names, contents, flags(std::begin(kFlags), std::end(kFlags));
  for (const Text& text : kTexts) {
    names.push_back(text.name);
    contents.push_back(text.contents);
  }
  const std::string target = "--gpu-architecture=" + arch;
  flags.push_back(target.c_str());

  const Nvrtc& api = nvrtc();
  Handle program;
  api.nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", std::size(kTexts), contents.data(),
                         names.data());
  const Descriptor owner(program, [&](Handle held) { api.nvrtcDestroyProgram.attempt(&held); });
  if (api.nvrtcCompileProgram.attempt(program, flags.size(), flags.data()) != 0) {
    PD_FAIL(PreconditionNotMet, "NVRTC cannot compile ", name.function, " for ", arch, ":\n",
            fetch(program, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog).c_str());
  }
  return arch.starts_with("sm_") ? fetch(program, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN)
                                 : fetch(program, api.nvrtcGetPTXSize, api.nvrtcGetPTX);
}

Handle load_kernel(Device device, const KernelName& name) {
  LoadedKernels& loaded = for_gpu<LoadedKernels>(device);
  const std::lock_guard lock(loaded.mutex);
  if (const auto found = loaded.by_function.find(name.function);
      found != loaded.by_function.end()) {
    return found->second.function;
  }
  const std::string arch = arch_for(activate(device));
  const CacheFile file(name, arch);
  std::string image = file.read();
  if (image.empty()) file.write(image = compile(name, arch));
  Handle module, function;
  driver().cuModuleLoadData(&module, image.data());
  driver().cuModuleGetFunction(&function, module, entry_of(name).c_str());
  loaded.by_function[name.function] = {function, name.header};
  return function;
}

std::vector<KernelName> loaded_kernels(Device device) {
  inspect(device);
  LoadedKernels& loaded = for_gpu<LoadedKernels>(device);
  const std::lock_guard lock(loaded.mutex);
  std::vector<KernelName> names;
  for (const auto& [function, kernel] : loaded.by_function)
    names.push_back({kernel.header, function});
  return names;
}

}  // namespace pd::cuda
