#include "roil/driver/loop/io_thread.hpp"

#include <utility>

namespace roil::driver {
namespace {

/// Runs a job and destroys it, outside the lock, which frees its snapshot for the next job.
std::exception_ptr attempt(std::function<void()>&& job) {
  try {
    std::exchange(job, nullptr)();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace

IoThread::IoThread() : thread_([this] { work(); }) {}

IoThread::~IoThread() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void IoThread::submit(std::function<void()> job) {
  std::unique_lock lock(mutex_);
  wait_until_at_most(capacity - 1, lock);
  jobs_.push_back(std::move(job));
  changed_.notify_all();
}

void IoThread::drain() {
  std::unique_lock lock(mutex_);
  wait_until_at_most(0, lock);
}

void IoThread::check() {
  std::unique_lock lock(mutex_);
  wait_until_at_most(capacity, lock);
}

void IoThread::wait_until_at_most(std::size_t jobs, std::unique_lock<std::mutex>& lock) {
  changed_.wait(lock, [&] { return jobs_.size() <= jobs; });
  if (failure_) std::rethrow_exception(failure_);
}

void IoThread::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return closing_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    std::function<void()> job = std::exchange(jobs_.front(), nullptr);
    lock.unlock();
    const std::exception_ptr failure = attempt(std::move(job));
    lock.lock();
    jobs_.pop_front();
    if (failure) {
      failure_ = failure;
      jobs_.clear();
    }
    changed_.notify_all();
  }
}

}  // namespace roil::driver
