#include "roil/device/transfers/buffer_exchange.hpp"

namespace roil {

BufferExchange::BufferExchange(Stream& stream)
    : stream_(stream), side_(stream.device(), Stream::Priority::high), marked_(stream.device()) {}

void BufferExchange::exchange(const Messages& sent, const Messages& received) {
  const Communicator& ranks = stream_.device().ranks();
  marked_.synchronize();
  if (!stream_.on_gpu() || ranks.is_gpu_aware()) return ranks.exchange(sent, received);

  Messages leaving = sent, arriving = received;
  std::size_t bytes = 0;
  for (const Messages* all : {&sent, &received}) {
    for (const Communicator::Message& message : *all) bytes += message.bytes;
  }
  if (bytes > staging_.size()) staging_ = PinnedBuffer<std::byte>(stream_.device(), bytes);
  std::byte* place = staging_.data();
  for (Messages* all : {&leaving, &arriving}) {
    for (Communicator::Message& message : *all)
      message.data = std::exchange(place, place + message.bytes);
  }
  for (std::size_t k = 0; k < sent.size(); ++k)
    side_.copy(leaving[k].data, sent[k].data, sent[k].bytes);
  side_.synchronize();
  ranks.exchange(leaving, arriving);
  for (std::size_t k = 0; k < received.size(); ++k)
    side_.copy(received[k].data, arriving[k].data, received[k].bytes);
  side_.synchronize();
}

}  // namespace roil
