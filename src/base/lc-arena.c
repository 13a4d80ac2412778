#include "base/lc-arena.h"

#include <pthread.h>
#include <sys/mman.h>

#define CACHE_LINE ((gsize)64)
#define FIRST_REGION ((gsize)256 << 10)
#define LARGEST_REGION ((gsize)64 << 20)

typedef struct {
    guint8 *start;
    gsize size;
} Region;

struct LcArena {
    pthread_mutex_t lock;
    GArray *regions;
    guint8 *next;
    gsize left;
    gsize region_size;
};

LcArena *lc_arena_new(void)
{
    LcArena *arena = g_new0(LcArena, 1);

    pthread_mutex_init(&arena->lock, NULL);
    arena->regions = g_array_new(FALSE, FALSE, sizeof(Region));
    arena->region_size = FIRST_REGION;
    return arena;
}

void lc_arena_free(LcArena *arena)
{
    for (guint i = 0; i < arena->regions->len; i++) {
        Region *region = &g_array_index(arena->regions, Region, i);
        munmap(region->start, region->size);
    }
    g_array_unref(arena->regions);
    pthread_mutex_destroy(&arena->lock);
    g_free(arena);
}

static guint8 *add_region(LcArena *arena, gsize size)
{
    Region region = {.size = size >= LC_HUGE_PAGE ? LC_ROUND_UP(size, LC_HUGE_PAGE) : size};

    region.start = mmap(NULL, region.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (region.start == MAP_FAILED)
        return NULL;
    if (size >= LC_HUGE_PAGE)
        madvise(region.start, region.size, MADV_HUGEPAGE);
    g_array_append_val(arena->regions, region);
    return region.start;
}

static gpointer alloc_locked(LcArena *arena, gsize size)
{
    if (size > arena->left) {
        if (size > arena->region_size / 2)
            return add_region(arena, size);
        arena->next = add_region(arena, arena->region_size);
        arena->left = arena->next ? arena->region_size : 0;
        if (arena->next == NULL)
            return NULL;
        arena->region_size = MIN(arena->region_size * 4, LARGEST_REGION);
    }
    arena->next += size;
    arena->left -= size;
    return arena->next - size;
}

gpointer lc_arena_alloc(LcArena *arena, gsize size, GError **error)
{
    pthread_mutex_lock(&arena->lock);
    gpointer memory = alloc_locked(arena, LC_ROUND_UP(MAX(size, 1), CACHE_LINE));
    pthread_mutex_unlock(&arena->lock);
    if (memory == NULL)
        lc_fail(error, LC_ERROR_LIMIT, _("there is not enough memory for this trace"));
    return memory;
}

static gpointer resize_locked(LcArena *arena, gpointer memory, gsize size)
{
    for (guint i = 0; i < arena->regions->len; i++) {
        Region *region = &g_array_index(arena->regions, Region, i);

        if (region->start != memory)
            continue;
        memory = mremap(memory, region->size, size, MREMAP_MAYMOVE);
        if (memory == MAP_FAILED)
            return NULL;
        *region = (Region){memory, size};
        if (size >= LC_HUGE_PAGE)
            madvise(memory, size, MADV_HUGEPAGE);
        return memory;
    }
    return add_region(arena, size);
}

gpointer lc_arena_resize(LcArena *arena, gpointer memory, gsize size)
{
    pthread_mutex_lock(&arena->lock);
    memory = resize_locked(arena, memory, size);
    pthread_mutex_unlock(&arena->lock);
    return memory;
}

void lc_array_reserve(GArray *array, gsize count)
{
    guint length = array->len;
    gsize size = (length + count) * g_array_get_element_size(array);

    g_array_set_size(g_array_set_size(array, (guint)MIN(length + count, G_MAXINT32)), length);

    gsize skipped = -(guintptr)array->data % LC_HUGE_PAGE;
    if (size >= skipped + LC_HUGE_PAGE)
        madvise(array->data + skipped, (size - skipped) / LC_HUGE_PAGE * LC_HUGE_PAGE, MADV_HUGEPAGE);
}
