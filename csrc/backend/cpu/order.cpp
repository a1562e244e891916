// Elements become unsigned keys that compare as they do, so two sorts serve every dtype.
#include "ops/order.h"

#include <array>
#include <bit>
#include <numeric>

#include "backend/cpu/buffer.h"
#include "backend/cpu/thread_pool.h"
#include "core/dispatch.h"

namespace pd::cpu {
namespace {

template <class T>
using KeyOf = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

template <class T>
KeyOf<T> key_of(T value) {
  using Key = KeyOf<T>;
  constexpr Key kSign = Key{1} << (8 * sizeof(Key) - 1);
  if constexpr (std::is_integral_v<T>) {
    return static_cast<Key>(value) ^ kSign;
  } else {
    const Key bits = std::bit_cast<Key>(value + T{0});  // The sum turns -0 into +0.
    const Key flips = -Key{bits >= kSign} | kSign;
    return (bits ^ flips) | -Key{value != value};
  }
}

// A key in the upper half and its position in the lower: no two are equal, and any sort is stable.
template <class T>
using ItemOf = std::conditional_t<sizeof(T) == 4, uint64_t, __uint128_t>;

// Sorts by the keys alone, a byte at a time, so the items must arrive in order of position.
template <class Item>
void radix_sort(Item* items, Item* spare, int64_t count) {
  constexpr int kDigits = sizeof(Item) / 2;
  const auto digit = [](Item item, int place) {
    return static_cast<uint8_t>(static_cast<uint64_t>(item >> 8 * kDigits) >> 8 * place);
  };
  Item differing = 0;
  for (int64_t i = 0; i < count; ++i) differing |= items[i] ^ items[0];
  Item *from = items, *to = spare;
  for (int place = 0; place < kDigits; ++place) {
    if (digit(differing, place) == 0) continue;
    std::array<int64_t, 256> next = {};
    for (int64_t i = 0; i < count; ++i) ++next[digit(from[i], place)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), int64_t{0});
    for (int64_t i = 0; i < count; ++i) to[next[digit(from[i], place)]++] = from[i];
    std::swap(from, to);
  }
  if (from != items) std::copy_n(from, count, items);
}

template <class Item>
void sort_items(Item* items, Item* spare, int64_t count) {
  constexpr int64_t kWorthCounting = 8 * sizeof(Item);
  if (count < kWorthCounting) return std::sort(items, items + count);
  radix_sort(items, spare, count);
}

// Sorts `pieces` runs at once and merges them in pairs. Returns the buffer that holds the result.
template <class Item>
Item* sort_in_pieces(Item* items, Item* spare, int64_t count, int64_t pieces) {
  const int64_t size = ceil_div(count, pieces);
  parallel_for(ceil_div(count, size), 1, [&](int64_t begin, int64_t end) {
    for (int64_t at = begin * size; at < end * size; at += size) {
      sort_items(items + at, spare + at, std::min(size, count - at));
    }
  });
  for (int64_t run = size; run < count; run *= 2) {
    parallel_for(ceil_div(count, 2 * run), 1, [&](int64_t begin, int64_t end) {
      for (int64_t at = begin * 2 * run; at < end * 2 * run; at += 2 * run) {
        Item* const middle = items + std::min(at + run, count);
        std::merge(items + at, middle, middle, items + std::min(at + 2 * run, count), spare + at);
      }
    });
    std::swap(items, spare);
  }
  return items;
}

// Leaves the `count` smallest items at the front of `kept`, in order. Most items fail one
// comparison with the largest that is still in the running, a block of keys at a time. A few are
// kept in order; a buffer of more is cut back when it fills.
template <class Item, class Keys, class Items>
void select_smallest(Keys key_at, Items item_at, int64_t length, int64_t count, Item* kept,
                     int64_t capacity) {
  constexpr int64_t kFew = 16, kBlock = 16;
  using Key = decltype(key_at(0));
  Item bar = ~Item{0};
  int64_t size = 0;
  const auto cut = [&] {
    std::nth_element(kept, kept + count - 1, kept + size);
    bar = kept[count - 1];
    size = count;
  };
  const auto admit = [&](Item item) {
    if (count > kFew) {
      kept[size++] = item;
      if (size == capacity) cut();
      return;
    }
    int64_t place = (size += size < count) - 1;
    for (; place > 0 && item < kept[place - 1]; --place) kept[place] = kept[place - 1];
    kept[place] = item;
    if (size == count) bar = kept[count - 1];
  };
  for (int64_t first = 0; first < length; first += kBlock) {
    if (first + kBlock <= length) {
      const auto bound = static_cast<Key>(bar >> 8 * sizeof(Key));
      Key passes = 0;
#pragma GCC unroll 1
      for (int64_t i = 0; i < kBlock; ++i) passes |= key_at(first + i) <= bound;
      if (!passes) continue;
    }
    for (int64_t i = first; i < std::min(first + kBlock, length); ++i) {
      if (const Item item = item_at(i); item < bar) admit(item);
    }
  }
  if (count <= kFew) return;
  cut();
  std::sort(kept, kept + count);
}

template <class T>
void sort_lanes(const Tensor& x, bool descending, const Tensor& result) {
  using Key = KeyOf<T>;
  using Item = ItemOf<T>;
  const int64_t length = x.size(-1), count = result.size(-1), lanes = x.numel() / length;
  const Key flips = descending ? ~Key{0} : 0;
  const bool selects = count <= std::max<int64_t>(length / 8, 4);
  const int64_t capacity = selects ? 2 * count + 16 : 2 * length;
  // Lanes are shared among the threads; if there are too few for that, each lane is.
  const int64_t pieces =
      selects || lanes >= thread_count() ? 1 : std::min<int64_t>(thread_count(), length / kGrain);

  const auto sort_some = [&](int64_t begin, int64_t end) {
    const Buffer<Item> buffer(capacity);
    for (int64_t lane = begin; lane < end; ++lane) {
      const auto key_at = [flips, in = x.data<T>() + lane * length](int64_t i) -> Key {
        return key_of(in[i]) ^ flips;
      };
      const auto item_at = [key_at](int64_t i) {
        return Item{key_at(i)} << 8 * sizeof(Key) | static_cast<Key>(i);
      };
      Item* items = buffer.data();
      if (selects) {
        select_smallest(key_at, item_at, length, count, items, capacity);
      } else {
        for (int64_t i = 0; i < length; ++i) items[i] = item_at(i);
        if (pieces > 1) {
          items = sort_in_pieces(items, items + length, length, pieces);
        } else {
          sort_items(items, items + length, length);
        }
      }
      int64_t* const out = result.data<int64_t>() + lane * count;
      for (int64_t i = 0; i < count; ++i) out[i] = static_cast<Key>(items[i]);
    }
  };
  if (pieces > 1) return sort_some(0, lanes);
  parallel_for(lanes, grain_for(8 * length), sort_some);
}

template <class T>
void search_lanes(const Tensor& sorted, const Tensor& values, bool right, const Tensor& result) {
  const int64_t length = sorted.size(-1);
  const int64_t per_lane = sorted.ndim() == 1 ? values.numel() : values.size(-1);
  const T *const sequences = sorted.data<T>(), *const in = values.data<T>();
  int64_t* const out = result.data<int64_t>();
  if (length == 0) return void(std::fill_n(out, values.numel(), 0));
  // Several searches advance together and without branches, so that their loads overlap.
  constexpr int64_t kAtOnce = 8;
  const auto search = [=](int64_t first, int64_t count, auto precedes) {
    const T *starts[kAtOnce], *lows[kAtOnce];
    T wanted[kAtOnce];
    for (int64_t j = 0; j < kAtOnce; ++j) {
      const int64_t i = first + std::min(j, count - 1);
      starts[j] = lows[j] = sequences + (i < per_lane ? 0 : i / per_lane * length);
      wanted[j] = in[i];
    }
    for (int64_t left = length; left > 1; left -= left / 2) {
      const int64_t half = left / 2;
      for (int64_t j = 0; j < kAtOnce; ++j) lows[j] += half & -precedes(lows[j][half], wanted[j]);
    }
    for (int64_t j = 0; j < count; ++j) {
      out[first + j] = lows[j] - starts[j] + precedes(*lows[j], wanted[j]);
    }
  };
  parallel_for(values.numel(), kGrain / 8, [=](int64_t begin, int64_t end) {
    for (int64_t first = begin; first < end; first += kAtOnce) {
      const int64_t count = std::min(kAtOnce, end - first);
      if (right) {
        search(first, count, [](T a, T b) -> int64_t { return (a <= b) | (b != b); });
      } else {
        search(first, count, [](T a, T b) -> int64_t { return !(a >= b) & (a == a); });
      }
    }
  });
}

void argsort(const Tensor& x, bool descending, const Tensor& result) {
  if (result.numel() == 0) return;
  dispatch<float, double, int32_t, int64_t>(
      x.dtype(), [&]<class T>() { sort_lanes<T>(x, descending, result); });
}

void searchsorted(const Tensor& sorted, const Tensor& values, bool right, const Tensor& result) {
  dispatch<float, double, int32_t, int64_t>(
      sorted.dtype(), [&]<class T>() { search_lanes<T>(sorted, values, right, result); });
}

PD_PROVIDE(CPU, argsort);
PD_PROVIDE(CPU, searchsorted);

}  // namespace
}  // namespace pd::cpu
