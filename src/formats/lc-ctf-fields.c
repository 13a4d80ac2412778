/* A record's fields as text. */
#include "base/lc-text.h"
#include "formats/lc-ctf-private.h"

// NOLINTBEGIN(misc-no-recursion): no deeper than the library went to decode the field

static inline void append(GString *text, const char *more, gsize size)
{
    memcpy(lc_string_extend(text, size), more, size);
}

static inline void append_integer(GString *text, const bt_field *field, bt_field_class_type type)
{
    gboolean is_signed = bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER);
    guint64 value = is_signed ? (guint64)bt_field_integer_signed_get_value(field)
                              : bt_field_integer_unsigned_get_value(field);
    char *at = lc_string_extend(text, LC_NUMBER_ROOM);

    if (bt_field_class_integer_get_preferred_display_base(bt_field_borrow_class_const(field)) ==
        BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_HEXADECIMAL) {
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

static void append_value(GString *text, const bt_field *field, bt_field_class_type type);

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
        append_value(text, part, bt_field_get_class_type(part));
    }
    append(text, is_array ? "]" : "}", 1);
}

static void append_value(GString *text, const bt_field *field, bt_field_class_type type)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];

    if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_INTEGER)) {
        append_integer(text, field, type);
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
        append_value(text, field, bt_field_get_class_type(field));
    } else if (type == BT_FIELD_CLASS_TYPE_STRUCTURE ||
               bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_ARRAY)) {
        append_parts(text, field, type != BT_FIELD_CLASS_TYPE_STRUCTURE);
    }
}

/* `prefix` is the outer names. */
void lc_ctf_add_fields(GString *pairs, const bt_field *structure, GString *prefix)
{
    const bt_field_class *class = structure ? bt_field_borrow_class_const(structure) : NULL;
    gsize prefix_size = prefix->len;

    for (guint64 i = 0, count = class ? bt_field_class_structure_get_member_count(class) : 0; i < count;
         i++) {
        const bt_field *field = bt_field_structure_borrow_member_field_by_index_const(structure, i);
        bt_field_class_type type = bt_field_get_class_type(field);
        const char *name = member_name(class, i);

        for (; bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_VARIANT);
             type = bt_field_get_class_type(field))
            field = bt_field_variant_borrow_selected_option_field_const(field);
        name = *name != '\0' ? name : "_";
        if (type == BT_FIELD_CLASS_TYPE_STRUCTURE) {
            lc_ctf_add_fields(pairs, field, g_string_append_c(g_string_append(prefix, name), '.'));
            g_string_truncate(prefix, prefix_size);
            continue;
        }
        if (prefix_size > 0)
            append(pairs, prefix->str, prefix_size);
        append(pairs, name, strlen(name) + 1);
        append_value(pairs, field, type);
        memset(lc_string_extend(pairs, 1), 0, 2);
    }
}
// NOLINTEND(misc-no-recursion)
