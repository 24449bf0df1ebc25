// Where a kept point goes in a compacted list. Each 32 points have a word of
// marks, and a start: the number of marks in all the words before.
#ifndef RANK_H
#define RANK_H
#include "prelude.h"

#define UNRANKED 0xffffffffu

FUNC u32 rank_in(u32 marks, u32 start, u32 i) {
  u32 bit = 1u << i % 32;
  return marks & bit ? start + count_bits(marks & (bit - 1)) : UNRANKED;
}

#endif
