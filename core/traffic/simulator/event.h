#pragma once

#include <cstdint>
#include <span>

// One access to one line, packed in a word: the line number, a counter *bucket*, and a kind. A
// bucket identifies an array or a class of references, and whether its traffic is counted.
namespace rafter::traffic {

using CacheEvent = std::uint64_t;

// The odd kinds make a line dirty.
enum EventKind : std::uint8_t {
  LoadEvent = 0,
  StoreEvent = 1,
  AllocateEvent = 2,
  WriteBackEvent = 3,
  ModifyEvent = 3, // a load and then a store; only the first cache receives it, and no write-backs
};

inline constexpr unsigned kindBits = 2;
inline constexpr unsigned labelBits = 20; // the bucket and the kind
inline constexpr CacheEvent kindMask = (CacheEvent{1} << kindBits) - 1;
inline constexpr CacheEvent labelMask = (CacheEvent{1} << labelBits) - 1;
inline constexpr std::size_t maxBuckets = std::size_t{1} << (labelBits - kindBits);
inline constexpr std::size_t eventBatchSize = 1024;

class EventSink {
public:
  virtual ~EventSink() = default;
  // At most `eventBatchSize`, all from one thread.
  virtual void consume(int thread, std::span<const CacheEvent> events) = 0;
};

} // namespace rafter::traffic
