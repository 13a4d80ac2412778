#include "trace/lc-block.h"

/* lc_block_get() always loads eight bytes. */
#define SLACK 8

#define AS_IS(value) (value)

/* Expands to a switch that runs LOOP(type, byte order conversion) for a column's width. */
#define FOR_WIDTH(width, LOOP)              \
    switch (width) {                        \
    case 1:                                 \
        LOOP(guint8, AS_IS) break;          \
    case 2:                                 \
        LOOP(guint16, GUINT16_TO_LE) break; \
    case 4:                                 \
        LOOP(guint32, GUINT32_TO_LE) break; \
    case 8:                                 \
        LOOP(guint64, GUINT64_TO_LE) break; \
    default:                                \
        break;                              \
    }

LC_SIMD static guint64 measure(const gint64 *values, guint count, gint64 *least)
{
    gint64 low = G_MAXINT64;
    gint64 high = G_MININT64;

    for (guint i = 0; i < count; i++) {
        low = MIN(low, values[i]);
        high = MAX(high, values[i]);
    }
    *least = low;
    return (guint64)high - (guint64)low;
}

LC_SIMD static void narrow(const gint64 *restrict values, guint count, LcBlockColumn column,
                           void *restrict cells)
{
#define NARROW(type, order)           \
    for (guint i = 0; i < count; i++) \
        ((type *)cells)[i] = order((type)((guint64)values[i] - (guint64)column.base));
    FOR_WIDTH(column.width, NARROW)
}

LC_SIMD static void widen(const void *restrict cells, guint count, LcBlockColumn column,
                          gint64 *restrict values)
{
#define WIDEN(type, order)            \
    for (guint i = 0; i < count; i++) \
        values[i] = (gint64)((guint64)column.base + order(((const type *)cells)[i]));
    FOR_WIDTH(column.width, WIDEN)
    for (guint i = 0; column.width == 0 && i < count; i++)
        values[i] = column.base;
}

void lc_block_unpack(const LcBlock *block, guint column, guint first, guint count, gint64 *values)
{
    LcBlockColumn place = block->columns[column];

    widen((const guint8 *)block + place.offset + (gsize)first * place.width, count, place, values);
}

guint lc_block_select(const LcBlock *block, guint column, gint64 value, guint16 rows[restrict LC_BLOCK_ROWS])
{
    guint count = 0;

    for (guint row = 0; row < block->n_rows; row++) {
        rows[count] = (guint16)row;
        count += lc_block_get(block, column, row) == value;
    }
    return count;
}

static guint32 width_for(guint64 range)
{
    if (range > G_MAXUINT16)
        return range > G_MAXUINT32 ? 8 : 4;
    return range > G_MAXUINT8 ? 2 : range > 0;
}

/* What a call asked for mostly equals what it got; such columns share their cells. */
static guint find_twin(LcLooseColumn *columns, const LcBlockColumn *places, guint column, guint n_rows)
{
    guint twin = 0;

    while (twin < column &&
           (places[twin].base != places[column].base || places[twin].width != places[column].width ||
            memcmp(columns[twin], columns[column], n_rows * sizeof(gint64)) != 0))
        twin++;
    return twin;
}

const LcBlock *lc_block_pack(LcArena *arena, LcLooseColumn *columns, guint n_columns, guint n_rows,
                             const GString *text, GError **error)
{
    LcBlockColumn places[LC_BLOCK_MAX_COLUMNS] = {0};
    gboolean has_cells[LC_BLOCK_MAX_COLUMNS] = {0};
    gsize size = sizeof(LcBlock) + n_columns * sizeof(LcBlockColumn);

    g_assert(n_columns <= LC_BLOCK_MAX_COLUMNS);
    for (guint c = 0; c < n_columns; c++) {
        places[c].width = width_for(measure(columns[c], n_rows, &places[c].base));
        if (places[c].width == 0)
            continue;
        guint twin = find_twin(columns, places, c, n_rows);
        has_cells[c] = twin == c;
        places[c].offset = has_cells[c] ? (guint32)size : places[twin].offset;
        if (has_cells[c])
            size += LC_ROUND_UP((gsize)n_rows * places[c].width, 8);
    }

    gsize total = LC_ROUND_UP(size + text->len + SLACK, 8);
    if (total > G_MAXINT32) {
        lc_fail(error, LC_ERROR_LIMIT, _("the arguments of %u events in a row take more than 2 GiB"), n_rows);
        return NULL;
    }
    LcBlock *block = lc_arena_alloc(arena, total, error);
    if (block == NULL)
        return NULL;
    *block = (LcBlock){.size = (guint32)total, .n_rows = n_rows, .text_offset = size};
    for (guint c = 0; c < n_columns; c++) {
        block->columns[c] = places[c];
        if (has_cells[c])
            narrow(columns[c], n_rows, places[c], (guint8 *)block + places[c].offset);
    }
    memcpy((guint8 *)block + size, text->str, text->len);
    return block;
}
