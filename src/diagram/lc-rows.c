#include "diagram/lc-rows.h"

#include "base/lc-text.h"

static int compare_places(gconstpointer a, gconstpointer b, gpointer data)
{
    const guint32 *places = data;
    guint32 left = places[*(const guint32 *)a];
    guint32 right = places[*(const guint32 *)b];

    return (left > right) - (left < right);
}

LcRows *lc_rows_new(guint32 n_processes, const guint32 *places)
{
    LcRows *rows = g_atomic_rc_box_new0(LcRows);
    guint32 n_shown = 0;

    rows->n_processes = n_processes;
    rows->row_of_process = g_new(guint32, n_processes);
    rows->processes = g_new(guint32, n_processes);
    rows->row_starts = g_new(guint32, n_processes + 1);
    for (guint32 p = 0; p < n_processes; p++) {
        rows->row_of_process[p] = LC_NO_ROW;
        if (places == NULL || places[p] != LC_NO_ROW)
            rows->processes[n_shown++] = p;
    }
    if (places != NULL)
        g_qsort_with_data(rows->processes, (int)n_shown, sizeof(guint32), compare_places, (gpointer)places);
    rows->is_plain = n_shown == n_processes;
    for (guint32 i = 0; i < n_shown; i++) {
        guint32 process = rows->processes[i];

        if (i == 0 || places == NULL || places[process] != places[rows->processes[i - 1]])
            rows->row_starts[rows->n_rows++] = i;
        rows->row_of_process[process] = rows->n_rows - 1;
        rows->is_plain &= rows->n_rows - 1 == process;
    }
    rows->row_starts[rows->n_rows] = n_shown;
    return rows;
}

LcRows *lc_rows_spread(const LcRows *rows, const guint32 *gaps)
{
    LcRows *spread = g_atomic_rc_box_new0(LcRows);
    GArray *starts = g_array_new(FALSE, FALSE, sizeof(guint32));

    spread->n_processes = rows->n_processes;
    spread->processes = g_memdup2(rows->processes, rows->n_processes * sizeof(guint32));
    spread->row_of_process = g_memdup2(rows->row_of_process, rows->n_processes * sizeof(guint32));
    for (guint32 row = 0; row < rows->n_rows; row++) {
        for (guint32 i = rows->row_starts[row]; i < rows->row_starts[row + 1]; i++)
            spread->row_of_process[rows->processes[i]] = starts->len;
        for (guint32 i = 0; i <= gaps[row]; i++)
            g_array_append_val(starts, rows->row_starts[row + (i > 0)]);
    }
    spread->n_rows = starts->len;
    spread->row_starts =
        (guint32 *)g_array_free(g_array_append_val(starts, rows->row_starts[rows->n_rows]), FALSE);
    return spread;
}

LcRows *lc_rows_ref(LcRows *rows)
{
    return g_atomic_rc_box_acquire(rows);
}

static void rows_clear(gpointer data)
{
    LcRows *rows = data;

    g_free(rows->row_of_process);
    g_free(rows->processes);
    g_free(rows->row_starts);
}

void lc_rows_unref(LcRows *rows)
{
    g_atomic_rc_box_release_full(rows, rows_clear);
}

guint32 *lc_rows_list_all(const LcRows *rows)
{
    guint32 *order = g_new0(guint32, rows->n_processes);
    guint32 count = 0;

    for (guint32 i = 0; i <= rows->row_starts[rows->n_rows]; i++) {
        guint32 next = 0;

        if (i > 0) {
            order[count++] = rows->processes[i - 1];
            next = rows->processes[i - 1] + 1;
        }
        for (; next < rows->n_processes && rows->row_of_process[next] == LC_NO_ROW; next++)
            order[count++] = next;
    }
    return order;
}

static gboolean stays_shown(LcRowsEdit edit, gboolean is_shown, gboolean is_chosen)
{
    switch (edit) {
    case LC_ROWS_HIDE:
        return is_shown && !is_chosen;
    case LC_ROWS_SHOW:
    case LC_ROWS_GROUP:
        return is_shown || is_chosen;
    case LC_ROWS_SHOW_ONLY:
        return is_chosen;
    default:
        return is_shown;
    }
}

LcRows *lc_rows_edit(const LcRows *rows, LcRowsEdit edit, const guint8 *chosen)
{
    g_autofree guint32 *order = lc_rows_list_all(rows);
    g_autofree guint32 *places = g_new(guint32, rows->n_processes);
    g_autofree guint32 *place_of_row = g_new0(guint32, rows->n_rows + 1);
    guint32 place_of_group = 0;

    for (guint32 i = 0; i < rows->n_processes; i++) {
        guint32 process = order[i];
        guint32 row = rows->row_of_process[process];
        guint32 own_place = 0;
        guint32 *place = &own_place;

        if (chosen[process] && edit == LC_ROWS_GROUP)
            place = &place_of_group;
        else if (row != LC_NO_ROW && !(chosen[process] && edit == LC_ROWS_UNGROUP))
            place = &place_of_row[row];
        if (*place == 0)
            *place = i + 1;
        places[process] = stays_shown(edit, row != LC_NO_ROW, chosen[process]) ? *place : LC_NO_ROW;
    }
    return lc_rows_new(rows->n_processes, places);
}

LcRows *lc_rows_move(const LcRows *rows, guint32 row, guint32 before)
{
    g_autofree guint32 *places = g_new(guint32, rows->n_processes);

    for (guint32 p = 0; p < rows->n_processes; p++) {
        guint32 old = rows->row_of_process[p];
        places[p] = old == LC_NO_ROW ? LC_NO_ROW : old == row ? 2 * before : 2 * old + 1;
    }
    return lc_rows_new(rows->n_processes, places);
}

char *lc_rows_name(const LcRows *rows, const LcTrace *trace, guint32 row, guint max_characters)
{
    g_autoptr(GString) name = g_string_new(NULL);

    for (guint32 i = rows->row_starts[row];
         i < rows->row_starts[row + 1] && name->len <= (gsize)max_characters * 4; i++) {
        g_string_append(name, i > rows->row_starts[row] ? ", " : "");
        g_string_append(name, lc_trace_string(trace, trace->processes[rows->processes[i]].name));
    }
    return lc_text_shorten(name->str, max_characters);
}
