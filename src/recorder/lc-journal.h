/* The rank's file. Records go straight into a shared mapping, so the kernel has them whatever
 * becomes of the process. The caller sees to it that one thread writes at a time. */
#pragma once

#include "config.h"

#include "formats/lc-recording-layout.h"

#include <endian.h>
#include <stdbool.h>

typedef struct {
    uint8_t *next;
    uint8_t *end;
    uint8_t *window;
    uint64_t window_offset;
    uint8_t *committed; /* `next`, when it last was */
    uint64_t last_time;
    LcRecordingHeader *header;
    _Atomic bool is_open;
} LcJournal;

extern __attribute__((visibility("hidden"))) LcJournal lc_journal;

/* Says why if it cannot. */
bool lc_journal_open(unsigned rank, unsigned n_ranks);
void lc_journal_close(LcRecordingState state);

/* Moves on to the next window. Without space for one, the journal is closed, and what is put
 * goes nowhere. */
void lc_journal_grow(void);

/* In nanoseconds, from no particular moment. */
uint64_t lc_journal_clock(void);

/* The most that one number or fixed field takes. */
#define LC_JOURNAL_ROOM 16

static inline uint8_t *lc_journal_reserve(void)
{
    if (__builtin_expect(lc_journal.end - lc_journal.next < LC_JOURNAL_ROOM, 0))
        lc_journal_grow();
    return lc_journal.next;
}

static inline void lc_put(uint64_t number)
{
    uint8_t *at = lc_journal_reserve();

    for (; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at = (uint8_t)number;
    lc_journal.next = at + 1;
}

/* A field of eight bytes, which can be changed later. */
void lc_put_fixed(uint64_t number);
void lc_journal_change(uint64_t offset, uint64_t number);

void lc_put_text(const char *text);

/* The time since the one put before. */
static inline void lc_put_time(void)
{
    uint64_t now = lc_journal_clock();

    lc_put(now - lc_journal.last_time);
    lc_journal.last_time = now;
}

static inline uint64_t lc_journal_offset(void)
{
    return lc_journal.window_offset + (uint64_t)(lc_journal.next - lc_journal.window);
}

/* Makes all that was put part of the recording. */
__attribute__((always_inline)) static inline void lc_journal_commit(void)
{
    if (lc_journal.next != lc_journal.committed && lc_journal.is_open) {
        __atomic_store_n(&lc_journal.header->length, htole64(lc_journal_offset()), __ATOMIC_RELEASE);
        lc_journal.committed = lc_journal.next;
    }
}
