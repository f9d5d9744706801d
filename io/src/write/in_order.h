// Makes blocks of text on several threads, and passes them on in order.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace geoarc::io {

// Blocks are made in slots, each of which is used again once its text has been passed on.
inline constexpr std::size_t kSlotsPerThread = 4;

using MakeText = std::function<std::string_view(std::size_t block, std::size_t thread, std::size_t slot)>;
using TakeText = std::function<void(std::size_t block, std::string_view text)>;

// `take` runs on one thread at a time, while the others make blocks ahead of it. Threads sleep when they must
// wait, so that they do not spin behind a slow pipe or on a busy machine.
void make_in_order(std::size_t blocks, std::size_t threads, const MakeText& make, const TakeText& take);

}  // namespace geoarc::io
