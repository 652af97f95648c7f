// All communication here is non-blocking. A rank that waits also polls for failure notices, so that
// a failure on any rank unwinds all of them, and the root can still write its summary.

#include <algorithm>
#include <chrono>
#include <optional>
#include <thread>

#include "roil/device/ranks/launcher.hpp"
#include "roil/device/ranks/transport.hpp"

#if ROIL_HAS_MPI
#include <mpi.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif
#endif

namespace roil {
namespace {

[[noreturn]] void refuse_launch(const Launcher& launcher, const std::string& cause_and_fix) {
  throw LauncherError("this is one of several processes (" + launcher.evidence + "), but " +
                      cause_and_fix +
                      ". If each has work and an output folder of its own, set ROIL_ALONE=1");
}

#if ROIL_HAS_MPI

using namespace std::chrono_literals;
using Requests = std::vector<MPI_Request>;

/// MPI counts in 32 bits.
constexpr std::size_t max_message_bytes = 1 << 30;

class MpiTransport final : public Communicator::Transport {
 public:
  MpiTransport() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm node{};
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &rank_on_node);
    MPI_Comm_size(node, &size_on_node);
    MPI_Comm_free(&node);
    MPI_Comm_dup(MPI_COMM_WORLD, &notices_);
#ifdef MPIX_CUDA_AWARE_SUPPORT
    is_gpu_aware = uses_gpu_aware_mpi(MPIX_Query_cuda_support() == 1);
#else
    // This MPI can't be asked whether it supports CUDA, so the user's setting decides.
    is_gpu_aware = uses_gpu_aware_mpi(true);
#endif
  }

  void gather(std::span<const std::byte> given, void* all) override {
    Requests requests(1);
    const auto bytes = static_cast<int>(given.size());
    MPI_Iallgather(given.data(), bytes, MPI_BYTE, all, bytes, MPI_BYTE, MPI_COMM_WORLD,
                   requests.data());
    wait(requests);
  }

  void merge(std::span<std::byte> bytes) override {
    Requests requests;
    in_pieces({0, bytes.data(), bytes.size()}, [&](void* data, int length) {
      MPI_Ireduce(rank == 0 ? MPI_IN_PLACE : data, rank == 0 ? data : nullptr, length, MPI_BYTE,
                  MPI_BOR, 0, MPI_COMM_WORLD, &requests.emplace_back());
    });
    wait(requests);
  }

  void exchange(const std::vector<Communicator::Message>& sent,
                const std::vector<Communicator::Message>& received) override {
    Requests requests;
    for (const Communicator::Message& message : received) {
      in_pieces(message, [&](void* data, int length) {
        MPI_Irecv(data, length, MPI_BYTE, message.rank, 0, MPI_COMM_WORLD,
                  &requests.emplace_back());
      });
    }
    for (const Communicator::Message& message : sent) {
      in_pieces(message, [&](void* data, int length) {
        MPI_Isend(data, length, MPI_BYTE, message.rank, 0, MPI_COMM_WORLD,
                  &requests.emplace_back());
      });
    }
    wait(requests);
  }

  void report_failure(int status, const std::string& reason) override {
    reason_ = reason;
    MPI_Request request{};
    MPI_Isend(reason_.data(), static_cast<int>(reason_.size()), MPI_CHAR, 0, status, notices_,
              &request);
    MPI_Request_free(&request);
  }

  int leave(int status) override {
    Requests requests(rank == 0 ? size - 1 : 0);
    for (int worker = 1; worker <= std::ssize(requests); ++worker)
      MPI_Issend(nullptr, 0, MPI_CHAR, worker, status, notices_, &requests[worker - 1]);
    // After a failure, a rank may be too busy to receive the status. The launcher then kills it.
    poll([&](auto waited) {
      return rank == 0 ? are_done(requests) || (status != 0 && waited > 10s) : has_notice();
    });
    if (rank != 0) status = notice_->status;
    // A failure leaves requests open, with which MPI can't be finalised.
    if (status == 0 || status == stopped) MPI_Finalize();
    return status;
  }

 private:
  /// The status of a run that will be resumed.
  static constexpr int stopped = 75;

  template <class Post>
  static void in_pieces(const Communicator::Message& message, Post post) {
    for (std::size_t done = 0; done < message.bytes; done += max_message_bytes) {
      post(static_cast<std::byte*>(message.data) + done,
           static_cast<int>(std::min(message.bytes - done, max_message_bytes)));
    }
  }

  /// Yields while it waits, since ranks may outnumber the cores.
  template <class Done>
  static void poll(Done is_done) {
    const auto start = std::chrono::steady_clock::now();
    while (true) {
      const auto waited = std::chrono::steady_clock::now() - start;
      if (is_done(waited)) return;
      waited < 200ms ? std::this_thread::yield() : std::this_thread::sleep_for(100us);
    }
  }

  static bool are_done(Requests& requests) {
    int done = 0;
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
    return done != 0;
  }

  /// A notice has an exit status as its tag.
  bool has_notice() {
    if (notice_) return true;
    int found = 0, length = 0;
    MPI_Status about{};
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, notices_, &found, &about);
    if (found == 0) return false;
    MPI_Get_count(&about, MPI_CHAR, &length);
    std::string text(length, ' ');
    MPI_Recv(text.data(), length, MPI_CHAR, about.MPI_SOURCE, about.MPI_TAG, notices_, &about);
    notice_.emplace(about.MPI_TAG,
                    rank == 0 ? "rank " + std::to_string(about.MPI_SOURCE) + ": " + text : "");
    return true;
  }

  /// A failed rank may already have done its part of these requests, and this rank may be about to
  /// find the same fault itself. So a failure notice ends a wait only after a second.
  void wait(Requests& requests) {
    poll([&](auto waited) {
      if (are_done(requests)) return true;
      if (waited > 1s && has_notice()) throw RankFailure(*notice_);
      return false;
    });
  }

  MPI_Comm notices_{};
  std::optional<RankFailure> notice_;
  std::string reason_;
};

/// Such as "Open MPI v4.1.4".
std::string library_name() {
  char text[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  MPI_Get_library_version(text, &length);
  const std::string all = text;
  return all.substr(0, all.find_first_of(",\n"));
}

[[noreturn]] void refuse_foreign_launcher(const Launcher& launcher) {
  refuse_launch(launcher, "this build's MPI, " + library_name() +
                              ", can't reach the others. Start them with its own mpirun, or with "
                              "srun --mpi=" +
                              pmi_kinds().preferred);
}

#endif

}  // namespace

PmiKinds pmi_kinds() {
#ifdef OPEN_MPI
  return {"pmix", "pmix"};
#else
  return {"pmi2", "pmi|cray"};
#endif
}

std::shared_ptr<Communicator::Transport> Communicator::Transport::open() {
  const Launcher launcher = Launcher::find();
  // Starting MPI takes a good part of a second, and outside a launcher it fails on many clusters.
  if (launcher.count == 1) return nullptr;
#if ROIL_HAS_MPI
#ifdef OPEN_MPI
  // MPI_Init would abort, with no advice on what to do.
  if (!launcher.has_pmi) refuse_foreign_launcher(launcher);
#endif
  auto transport = std::make_shared<MpiTransport>();
  // Under a launcher that it doesn't know, MPI makes each process a world of its own.
  if (transport->size >= launcher.count) return transport;
  MPI_Finalize();
  refuse_foreign_launcher(launcher);
#else
  refuse_launch(launcher, "this build has no MPI. Start one process, or build with -DROIL_MPI=ON");
#endif
}

}  // namespace roil
