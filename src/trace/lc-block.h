/* A block holds up to 1,024 rows of integer columns, with the same bytes in memory and in a
 * cache. Each column stores differences from its least value in 0, 1, 2, 4 or 8 bytes, so a
 * constant column costs nothing and any cell is still one load away. */
#pragma once

#include "base/lc-arena.h"

#include <string.h>

#define LC_BLOCK_SHIFT 10
#define LC_BLOCK_ROWS (1U << LC_BLOCK_SHIFT)
#define LC_BLOCK_MAX_COLUMNS 32

typedef struct {
    gint64 base;
    guint32 offset; /* from the start of the block */
    guint32 width;
} LcBlockColumn;

typedef struct {
    guint32 size; /* in bytes, a multiple of 8 */
    guint32 n_rows;
    guint64 text_offset;
    LcBlockColumn columns[];
} LcBlock;

/* One column before packing. The padding keeps columns from competing for one cache set. */
typedef gint64 LcLooseColumn[LC_BLOCK_ROWS + 8];

const LcBlock *lc_block_pack(LcArena *arena, LcLooseColumn *columns, guint n_columns, guint n_rows,
                             const GString *text, GError **error);

LC_ALWAYS_INLINE gint64 lc_block_get(const LcBlock *block, guint column, guint row)
{
    static const guint64 masks[9] = {
        [1] = G_MAXUINT8, [2] = G_MAXUINT16, [4] = G_MAXUINT32, [8] = G_MAXUINT64};
    const LcBlockColumn *place = &block->columns[column];
    guint64 cell;

    memcpy(&cell, (const guint8 *)block + place->offset + (gsize)row * place->width, sizeof cell);
    return (gint64)((guint64)place->base + (GUINT64_FROM_LE(cell) & masks[place->width]));
}

LC_ALWAYS_INLINE void lc_block_prefetch(const LcBlock *block, guint column, guint row)
{
    __builtin_prefetch((const guint8 *)block + block->columns[column].offset +
                       (gsize)row * block->columns[column].width);
}

/* Reads `count` cells of a column from row `first` on; faster than one by one. */
void lc_block_unpack(const LcBlock *block, guint column, guint first, guint count, gint64 *values);

/* Lists the rows whose cell has that value, and returns how many they are. */
guint lc_block_select(const LcBlock *block, guint column, gint64 value, guint16 rows[LC_BLOCK_ROWS]);

static inline const char *lc_block_text(const LcBlock *block)
{
    return (const char *)block + block->text_offset;
}
