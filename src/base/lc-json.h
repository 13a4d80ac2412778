/* JSON text as a flat list of tokens, through simdjson. */
#pragma once

#include "config.h"

#include <glib.h>

G_BEGIN_DECLS

/* The text must be followed by this many readable bytes. */
#define LC_JSON_PADDING 64

typedef enum { LC_JSON_OBJECT, LC_JSON_ARRAY, LC_JSON_STRING, LC_JSON_ATOM } LcJsonType;

/* Neither key nor text ends in a zero byte. */
typedef struct {
    const char *key;  /* of a member */
    const char *text; /* a string's contents; else as written, or NULL if its parts follow */
    guint32 key_size;
    guint32 size;
    guint32 n_inner; /* the tokens within it, which follow it */
    LcJsonType type;
} LcJson;

typedef struct LcJsonParser LcJsonParser;

LcJsonParser *lc_json_parser_new(void);
void lc_json_parser_free(LcJsonParser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LcJsonParser, lc_json_parser_free)

/* Returns the token of an object or array, with the parts down to `depth` levels; or NULL if it is
 * malformed. They last until the next call. With `keeps_escapes`, strings are given as written. */
const LcJson *lc_json_parse(LcJsonParser *parser, const char *text, gsize size, guint depth,
                            gboolean keeps_escapes);

/* Removes the space between tokens, in place. Returns the new size. */
gsize lc_json_minify(char *text, gsize size);

#define LC_JSON_FOR_EACH(part, whole) \
    for (const LcJson *part = (whole) + 1; part <= (whole) + (whole)->n_inner; part += part->n_inner + 1)

#define LC_JSON_HAS_KEY(member, literal) \
    ((member)->key_size == sizeof(literal) - 1 && memcmp((member)->key, literal, sizeof(literal) - 1) == 0)

/* The first member with that key; NULL if there is none, or if `object` is NULL. */
const LcJson *lc_json_member(const LcJson *object, const char *key);

/* Empty for NULL, and for a token whose parts follow it. */
char *lc_json_dup(const LcJson *token);

G_END_DECLS
