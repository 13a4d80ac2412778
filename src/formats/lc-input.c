#include "formats/lc-input.h"

#include <string.h>

/* Small enough that the bytes are still in the CPU's cache when they are parsed. */
#define FIRST_CAPACITY ((gsize)128 << 10)

LcInput *lc_input_new(void)
{
    /* On cache lines of its own: each thread moves its `next` all the time. */
    LcInput *input = g_aligned_alloc0(1, LC_ROUND_UP(sizeof *input, 128), 128);

    input->buffer = g_malloc(FIRST_CAPACITY);
    input->capacity = FIRST_CAPACITY;
    return input;
}

void lc_input_free(LcInput *input)
{
    g_free(input->buffer);
    g_free(input->failure);
    g_aligned_free(input);
}

void lc_input_open(LcInput *input, const char *name, LcReadFunc read, gpointer handle, LcProgress *progress)
{
    g_free(input->failure);
    *input = (LcInput){
        .next = input->buffer,
        .end = input->buffer,
        .name = name,
        .buffer = input->buffer,
        .capacity = input->capacity,
        .read = read,
        .handle = handle,
        .progress = progress,
    };
}

gboolean lc_input_refill(LcInput *input, gsize size)
{
    gsize filled = (gsize)(input->end - input->next);

    input->buffer_offset = lc_input_offset(input);
    memmove(input->buffer, input->next, filled);
    while (filled < size && !input->at_end) {
        if (filled == input->capacity) {
            input->capacity *= 2;
            input->buffer = g_realloc(input->buffer, input->capacity);
        }
        gssize count = input->read(input, input->buffer + filled, input->capacity - filled);
        input->at_end = count <= 0 || !lc_progress_advance(input->progress, 0);
        filled += (gsize)MAX(count, 0);
    }
    input->next = input->buffer;
    input->end = input->buffer + filled;
    return filled >= size;
}

void lc_input_refuse(LcInput *input, char *failure)
{
    g_free(input->failure);
    input->failure = failure;
    input->is_refused = TRUE;
}

GString *lc_input_read_all(LcInput *input, gsize padding)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (; lc_input_has(input, 1); input->next = input->end) {
        if (g_string_append_len(text, (const char *)input->next, input->end - input->next)->len >
            LC_MAX_HELD) {
            lc_input_refuse(input, g_strdup(_("a file of this kind can have at most 1 GiB")));
            return NULL;
        }
    }

    gsize size = text->len;
    memset(g_string_set_size(text, size + padding)->str + size, 0, padding);
    return g_string_truncate(g_steal_pointer(&text), size);
}
