#include "timeline/lc-names.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct {
    LcStringId id;
    gsize size;
    char text[];
} Name;

LcStringId lc_names_intern(LcNames *names, const char *text, gsize size)
{
    if (size == 0)
        return 0;
    for (guint64 hash = XXH3_64bits(text, size);; hash++) {
        Name *name = lc_map_get_pointer(&names->known, hash);

        if (G_UNLIKELY(name == NULL)) {
            name = g_malloc0(sizeof *name + size + 1);
            name->size = size;
            name->id = lc_builder_intern(names->builder, memcpy(name->text, text, size));
            lc_map_set_pointer(&names->known, hash, name);
        }
        if (G_LIKELY(name->size == size && memcmp(name->text, text, size) == 0))
            return name->id;
    }
}

void lc_names_clear(LcNames *names)
{
    lc_map_clear(&names->known, g_free);
}

guint64 lc_key_add_text(guint64 key, const char *text, gsize size)
{
    return XXH3_64bits_withSeed(text, size, key);
}
