#include "roil/mdsim/features/plumed/plumed_process.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string>
#include <system_error>
#include <utility>

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "roil/model/errors.hpp"

namespace roil::mdsim {

/// It is in shared memory, and the arrays follow it there.
struct PlumedMailbox {
  std::span<Vec3d> positions, forces;
  /// The first `needed` of them.
  std::span<int> atoms;
  int needed;
  std::int64_t step;
  Box box;
  md::EnergyAndVirial result;
  /// Empty unless the last command has failed.
  std::array<char, 4096> error;
};

namespace {

enum PlumedCommand : char { prepare_step, evaluate_step, update_step, flush_files, close_files };

/// The layout of `plumed_symbol_table`, through which programs call PLUMED 2.5 and later.
struct PlumedFunctions {
  struct ErrorHandler {
    void* context;
    void (*handle)(void* context, int code, const char* message, const void* details);
  };

  int version;
  void* (*create)();
  void (*throwing_command)(void*, const char*, const void*);
  void (*finalize)(void*);
  void (*command)(void*, const char*, const void*, ErrorHandler);
};

/// As PLUMED_KERNEL says, or beside the `plumed` on the PATH, or wherever the loader finds it.
std::string find_plumed_kernel() {
  constexpr const char* name = "libplumedKernel.so";
  if (const char* given = std::getenv("PLUMED_KERNEL"); given && *given != '\0') return given;
  const char* folders = std::getenv("PATH");
  std::istringstream list(folders ? folders : "");
  for (std::string folder; std::getline(list, folder, ':');) {
    const std::filesystem::path library = std::filesystem::path(folder) / "../lib" / name;
    std::error_code unreadable;
    if (std::filesystem::exists(folder + "/plumed", unreadable) && exists(library, unreadable))
      return library;
  }
  return name;
}

/// The child's side.
class PlumedServer {
 public:
  PlumedServer(const PlumedSettings& settings, PlumedMailbox& mailbox)
      : settings_(settings), mailbox_(mailbox) {}

  void start() {
    void* library = dlmopen(LM_ID_NEWLM, find_plumed_kernel().c_str(), RTLD_NOW);
    if (library) functions_ = static_cast<PlumedFunctions*>(dlsym(library, "plumed_symbol_table"));
    if (!functions_ || functions_->version < 2) {
      const char* cause = dlerror();
      throw InputError(fmt::format(
          "needs PLUMED 2.5 or later, which could not be loaded ({}). Install it, as with "
          "'micromamba create -p ~/plumed -c conda-forge plumed', and then 'export "
          "PLUMED_KERNEL=~/plumed/lib/libplumedKernel.so'",
          cause ? cause : "it is too old"));
    }
    // The namespace has a C library of its own.
    flush_ = reinterpret_cast<int (*)(std::FILE*)>(dlsym(library, "fflush"));
    std::filesystem::current_path(settings_.folder);
    plumed_ = functions_->create();
    const int bytes = sizeof(double), restarts = settings_.restarts;
    const auto atoms = static_cast<int>(settings_.masses.size());
    call("setRealPrecision", &bytes);
    call("setMDEngine", "roil");
    if (settings_.is_reduced) call("setNaturalUnits");
    call("setNatoms", &atoms);
    call("setTimestep", &settings_.timestep);
    if (settings_.thermal_energy > 0) call("setKbT", &settings_.thermal_energy);
    call("setRestart", &restarts);
    call("setLogFile", "plumed.log");
    call("setPlumedDat", settings_.input.c_str());
    call("init");
  }

  void serve(char command) {
    if (command == evaluate_step) return evaluate();
    if (command == update_step) call("update");
    if (command == update_step || command == prepare_step) return prepare();
    if (command == close_files && plumed_) functions_->finalize(plumed_);
    if (flush_) flush_(nullptr);
  }

 private:
  void call(const char* key, const void* value = nullptr) {
    std::string error;
    const auto keep = [](void* text, int /*code*/, const char* message, const void* /*details*/) {
      *static_cast<std::string*>(text) = std::string("PLUMED: ") + message;
    };
    functions_->command(plumed_, key, value, {&error, keep});
    if (error.empty()) return;
    flush_(nullptr);
    throw InputError(error);
  }

  void prepare() {
    const long step = mailbox_.step;
    call("setStepLong", &step);
    call("prepareDependencies");
    int needs_energy = 0;
    call("isEnergyNeeded", &needs_energy);
    if (needs_energy != 0) throw InputError("uses ENERGY, which Roil does not pass to PLUMED");
    const int* atoms = nullptr;
    call("createFullList", &mailbox_.needed);
    call("getFullList", &atoms);
    std::copy_n(atoms, mailbox_.needed, mailbox_.atoms.begin());
    call("clearFullList");
  }

  void evaluate() {
    for (const int atom : mailbox_.atoms.first(mailbox_.needed)) mailbox_.forces[atom] = {};
    // PLUMED has a periodic box or none, so an open axis gets an edge too long to matter.
    std::array edges{mailbox_.box.a, mailbox_.box.b, mailbox_.box.c};
    for (int axis = 0; axis < 3; ++axis) {
      if (!settings_.periodic[axis]) edges[axis] *= settings_.periodic == Periodic{} ? 0 : 1e4;
    }
    std::array<Vec3d, 3> virial{};
    call("setBox", edges.data());
    call("setMasses", settings_.masses.data());
    call("setCharges", settings_.charges.data());
    call("setPositions", mailbox_.positions.data());
    call("setForces", mailbox_.forces.data());
    call("setVirial", virial.data());
    call("shareData");
    call("performCalcNoUpdate");
    call("getBias", &mailbox_.result.energy);
    // PLUMED's is the sum of -r f.
    const auto [x, y, z] = virial;
    mailbox_.result.virial = md::Symmetric<double>{x.x, y.y, z.z, y.x, z.x, z.y} * -1.0;
  }

  const PlumedSettings& settings_;
  PlumedMailbox& mailbox_;
  const PlumedFunctions* functions_ = nullptr;
  int (*flush_)(std::FILE*) = nullptr;
  void* plumed_ = nullptr;
};

/// Answers each command with a byte, until the parent says to stop or is gone.
[[noreturn]] void run_plumed_child(const PlumedSettings& settings, PlumedMailbox& mailbox,
                                   int socket) {
  // Signals that stop the run are the parent's to handle. Its files and locks are not for the
  // child.
  for (const int stopping : {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2})
    std::signal(stopping, SIG_IGN);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  dup2(socket, STDIN_FILENO);
  for (int descriptor = STDERR_FILENO + 1; descriptor < 4096; ++descriptor) close(descriptor);

  PlumedServer server(settings, mailbox);
  char command = 0;
  for (bool has_started = false; !has_started || read(STDIN_FILENO, &command, 1) == 1;) {
    try {
      std::exchange(has_started, true) ? server.serve(command) : server.start();
    } catch (const std::exception& error) {
      std::snprintf(mailbox.error.data(), mailbox.error.size(), "%s", error.what());
    }
    if (command == close_files || mailbox.error[0] != '\0') break;
    if (::send(STDIN_FILENO, &command, 1, MSG_NOSIGNAL) != 1) break;
  }
  _exit(0);
}

[[noreturn]] void throw_start_error() {
  throw std::system_error(errno, std::generic_category(), "cannot start a process for PLUMED");
}

std::shared_ptr<PlumedMailbox> make_plumed_mailbox(std::size_t atoms) {
  const std::size_t bytes = sizeof(PlumedMailbox) + atoms * (2 * sizeof(Vec3d) + sizeof(int));
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw_start_error();
  auto* vectors = reinterpret_cast<Vec3d*>(static_cast<PlumedMailbox*>(memory) + 1);
  auto* mailbox =
      new (memory) PlumedMailbox{.positions = {vectors, atoms},
                                 .forces = {vectors + atoms, atoms},
                                 .atoms = {reinterpret_cast<int*>(vectors + 2 * atoms), atoms}};
  return {mailbox, [bytes](PlumedMailbox* mapped) { munmap(mapped, bytes); }};
}

}  // namespace

PlumedProcess::PlumedProcess(const PlumedSettings& settings)
    : mailbox_(make_plumed_mailbox(settings.masses.size())) {
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) throw_start_error();
  child_ = fork();
  if (child_ == 0) run_plumed_child(settings, *mailbox_, sockets[1]);
  close(sockets[1]);
  socket_ = sockets[0];
  is_busy_ = true;
  try {
    if (child_ < 0) throw_start_error();
    wait();
  } catch (...) {
    stop();
    throw;
  }
}

PlumedProcess::~PlumedProcess() { stop(); }

void PlumedProcess::stop() {
  const char command = close_files;
  ::send(socket_, &command, 1, MSG_NOSIGNAL);
  while (child_ > 0 && waitpid(child_, nullptr, 0) < 0 && errno == EINTR) continue;
  close(socket_);
}

void PlumedProcess::send(char command) {
  ::send(socket_, &command, 1, MSG_NOSIGNAL);
  is_busy_ = true;
}

void PlumedProcess::wait() {
  if (!is_busy_) return;
  char answer = 0;
  ssize_t count = 0;
  while ((count = read(socket_, &answer, 1)) < 0 && errno == EINTR) continue;
  if (count != 1)
    throw InputError(mailbox_->error[0] != '\0' ? mailbox_->error.data() : "PLUMED has crashed");
  is_busy_ = false;
}

std::span<const int> PlumedProcess::prepare(std::int64_t step) {
  wait();
  if (!is_prepared_ || mailbox_->step != step) {
    mailbox_->step = step;
    send(prepare_step);
    wait();
  }
  is_prepared_ = true;
  return mailbox_->atoms.first(mailbox_->needed);
}

std::span<Vec3d> PlumedProcess::positions() { return mailbox_->positions; }
std::span<Vec3d> PlumedProcess::forces() { return mailbox_->forces; }

md::EnergyAndVirial PlumedProcess::evaluate(const Box& box) {
  mailbox_->box = box;
  is_prepared_ = false;
  send(evaluate_step);
  wait();
  return mailbox_->result;
}

void PlumedProcess::update() {
  ++mailbox_->step;
  is_prepared_ = true;
  send(update_step);
}

void PlumedProcess::flush() {
  wait();
  send(flush_files);
  wait();
}

}  // namespace roil::mdsim
