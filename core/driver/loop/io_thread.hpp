#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace roil::driver {

/// Runs jobs in order on a thread of its own. The queue is bounded, so a slow disk slows the run
/// and never grows memory. Once a job has thrown, the rest are dropped, and every call throws that.
class IoThread {
 public:
  static constexpr std::size_t capacity = 16;

  IoThread();
  /// Waits for the jobs that are queued.
  ~IoThread();

  /// Waits while the queue is full.
  void submit(std::function<void()> job);
  /// Waits until every job has run.
  void drain();
  /// Throws what a job has thrown, without waiting.
  void check();

 private:
  void work();
  void wait_until_at_most(std::size_t jobs, std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable changed_;
  /// The job that is running keeps its place at the front.
  std::deque<std::function<void()>> jobs_;
  std::exception_ptr failure_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace roil::driver
