/* A record's fields as text. */
#include "base/lc-text.h"
#include "formats/lc-ctf-private.h"

// NOLINTBEGIN(misc-no-recursion): no deeper than the library went to decode the field

static inline void append(GString *text, const char *more, gsize size)
{
    memcpy(lc_string_extend(text, size), more, size);
}

/* How a field is written, which is the same for all of its class. */
typedef struct {
    bt_field_class_type type;
    gboolean is_hexadecimal;
} Form;

typedef struct {
    Form form;
    const char *name;
    gsize size; /* with its terminator */
} Member;

typedef struct {
    guint64 count;
    Member members[];
} Plan;

static Form form_of(const bt_field *field)
{
    bt_field_class_type type = bt_field_get_class_type(field);

    return (Form){type, bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_INTEGER) &&
                            bt_field_class_integer_get_preferred_display_base(bt_field_borrow_class_const(
                                field)) == BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_HEXADECIMAL};
}

static inline void append_integer(GString *text, const bt_field *field, Form form)
{
    gboolean is_signed = bt_field_class_type_is(form.type, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER);
    guint64 value = is_signed ? (guint64)bt_field_integer_signed_get_value(field)
                              : bt_field_integer_unsigned_get_value(field);
    char *at = lc_string_extend(text, LC_NUMBER_ROOM);

    if (form.is_hexadecimal) {
        at = mempcpy(at, "0x", 2);
        for (int shift = (63 - __builtin_clzll(value | 1)) / 4 * 4; shift >= 0; shift -= 4)
            *at++ = "0123456789abcdef"[value >> shift & 15];
    } else {
        at = is_signed ? lc_put_int(at, (gint64)value) : lc_put_uint(at, value);
    }
    text->len = (gsize)(at - text->str);
}

static void append_label(GString *text, const bt_field *field, bt_field_class_type type)
{
    bt_field_class_enumeration_mapping_label_array labels = NULL;
    guint64 count = 0;

    if (type == BT_FIELD_CLASS_TYPE_SIGNED_ENUMERATION)
        bt_field_enumeration_signed_get_mapping_labels(field, &labels, &count);
    else
        bt_field_enumeration_unsigned_get_mapping_labels(field, &labels, &count);
    if (count > 0) {
        append(text, " (", 2);
        append(text, labels[0], strlen(labels[0]));
        append(text, ")", 1);
    }
}

static const char *member_name(const bt_field_class *structure, guint64 index)
{
    return bt_field_class_structure_member_get_name(
        bt_field_class_structure_borrow_member_by_index_const(structure, index));
}

static void append_value(GString *text, const bt_field *field, Form form);

static void append_parts(GString *text, const bt_field *field, gboolean is_array)
{
    const bt_field_class *class = bt_field_borrow_class_const(field);
    guint64 count =
        is_array ? bt_field_array_get_length(field) : bt_field_class_structure_get_member_count(class);

    append(text, is_array ? "[" : "{", 1);
    for (guint64 i = 0; i < count; i++) {
        const bt_field *part = is_array ? bt_field_array_borrow_element_field_by_index_const(field, i)
                                        : bt_field_structure_borrow_member_field_by_index_const(field, i);

        append(text, ",", i > 0);
        if (!is_array) {
            append(text, member_name(class, i), strlen(member_name(class, i)));
            append(text, "=", 1);
        }
        append_value(text, part, form_of(part));
    }
    append(text, is_array ? "]" : "}", 1);
}

static void append_value(GString *text, const bt_field *field, Form form)
{
    bt_field_class_type type = form.type;
    char number[G_ASCII_DTOSTR_BUF_SIZE];

    if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_INTEGER)) {
        append_integer(text, field, form);
        if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_ENUMERATION))
            append_label(text, field, type);
    } else if (type == BT_FIELD_CLASS_TYPE_STRING) {
        const char *value = bt_field_string_get_value(field);

        append(text, value, strlen(value));
    } else if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_REAL)) {
        if (type == BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL)
            g_ascii_formatd(number, sizeof number, "%.9g", bt_field_real_single_precision_get_value(field));
        else
            g_ascii_dtostr(number, sizeof number, bt_field_real_double_precision_get_value(field));
        append(text, number, strlen(number));
    } else if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_VARIANT)) {
        field = bt_field_variant_borrow_selected_option_field_const(field);
        append_value(text, field, form_of(field));
    } else if (type == BT_FIELD_CLASS_TYPE_STRUCTURE ||
               bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_ARRAY)) {
        append_parts(text, field, type != BT_FIELD_CLASS_TYPE_STRUCTURE);
    }
}

static const Plan *find_plan(LcCtfFields *fields, const bt_field *structure)
{
    const bt_field_class *class = bt_field_borrow_class_const(structure);
    Plan *plan = lc_map_get_pointer(&fields->plans, (guintptr) class);

    if (G_LIKELY(plan != NULL))
        return plan;

    guint64 count = bt_field_class_structure_get_member_count(class);
    plan = g_malloc(sizeof *plan + count * sizeof *plan->members);
    plan->count = count;
    for (guint64 i = 0; i < count; i++) {
        const char *name = *member_name(class, i) != '\0' ? member_name(class, i) : "_";

        plan->members[i] =
            (Member){form_of(bt_field_structure_borrow_member_field_by_index_const(structure, i)), name,
                     strlen(name) + 1};
    }
    lc_map_set_pointer(&fields->plans, (guintptr) class, plan);
    return plan;
}

void lc_ctf_add_fields(LcCtfFields *fields, GString *pairs, const bt_field *structure)
{
    const Plan *plan = structure ? find_plan(fields, structure) : &(Plan){0};
    gsize prefix_size = fields->prefix->len;

    for (guint64 i = 0; i < plan->count; i++) {
        const bt_field *field = bt_field_structure_borrow_member_field_by_index_const(structure, i);
        const Member *member = &plan->members[i];
        Form form = member->form;

        for (; bt_field_class_type_is(form.type, BT_FIELD_CLASS_TYPE_VARIANT); form = form_of(field))
            field = bt_field_variant_borrow_selected_option_field_const(field);
        if (form.type == BT_FIELD_CLASS_TYPE_STRUCTURE) {
            g_string_append_c(g_string_append(fields->prefix, member->name), '.');
            lc_ctf_add_fields(fields, pairs, field);
            g_string_truncate(fields->prefix, prefix_size);
            continue;
        }
        if (prefix_size > 0)
            append(pairs, fields->prefix->str, prefix_size);
        append(pairs, member->name, member->size);
        if (form.type == BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER ||
            form.type == BT_FIELD_CLASS_TYPE_SIGNED_INTEGER)
            append_integer(pairs, field, form);
        else
            append_value(pairs, field, form);
        memset(lc_string_extend(pairs, 1), 0, 2);
    }
}
// NOLINTEND(misc-no-recursion)
