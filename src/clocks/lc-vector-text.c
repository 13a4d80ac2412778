#include "clocks/lc-vector-text.h"

#include "base/lc-text.h"

#define N_SLOTS 2048U

typedef struct {
    char digits[11]; /* and the comma */
    guint8 length;
    guint32 value;
} Slot;

struct LcVectorText {
    Slot slots[N_SLOTS];
};

static void fill(Slot *slot, guint32 value)
{
    char digits[LC_NUMBER_ROOM] = {0};
    char *end = lc_put_uint(digits, value);

    *end++ = ',';
    memcpy(slot->digits, digits, sizeof slot->digits);
    slot->length = (guint8)(end - digits);
    slot->value = value;
}

LcVectorText *lc_vector_text_new(void)
{
    LcVectorText *text = g_new0(LcVectorText, 1);

    fill(&text->slots[0], 0);
    return text;
}

char *lc_vector_text_put(LcVectorText *text, char *at, const guint32 *entries, guint32 count)
{
    for (guint32 i = 0; i < count; i++) {
        Slot *slot = &text->slots[entries[i] % N_SLOTS];

        if (G_UNLIKELY(slot->value != entries[i]))
            fill(slot, entries[i]);

        gsize length = slot->length;
        memcpy(at, slot, sizeof *slot);
        at += length;
    }
    return at - (count > 0);
}
