/* One cell of a result. */
#pragma once

#include "base/lc-base.h"

typedef enum {
    LC_VALUE_NONE,
    LC_VALUE_NUMBER,
    LC_VALUE_BOOLEAN,
    LC_VALUE_WORD, /* our own ASCII, without spaces, commas or quotes */
    LC_VALUE_TEXT, /* any bytes, such as a trace's */
} LcValueType;

typedef struct {
    LcValueType type;
    gint64 number;
    const char *text; /* borrowed */
} LcValue;

#define LC_NO_VALUE ((LcValue){.type = LC_VALUE_NONE})
#define LC_NUMBER(value) ((LcValue){.type = LC_VALUE_NUMBER, .number = (gint64)(value)})
#define LC_BOOLEAN(value) ((LcValue){.type = LC_VALUE_BOOLEAN, .number = (value) != 0})
#define LC_WORD(value) ((LcValue){.type = LC_VALUE_WORD, .text = (value)})

static inline LcValue lc_value_text(const char *text)
{
    return (LcValue){.type = text != NULL && *text != '\0' ? LC_VALUE_TEXT : LC_VALUE_NONE, .text = text};
}

/* Safe to show, and the same in every locale. */
void lc_value_append(GString *out, LcValue value);
char *lc_value_to_string(LcValue value);

/* Safe to show, in the user's language and with grouped digits. */
char *lc_value_for_people(LcValue value);
