#include "diagram/lc-scene.h"

#include "analysis/lc-time.h"
#include "diagram/lc-lanes.h"

#include <math.h>

/* Times past this, such as nanoseconds since 1970, are shown from the trace's start. */
#define LARGEST_PLAIN_TIME (G_GINT64_CONSTANT(1) << 48)
#define RARE_FRACTION 50

G_STATIC_ASSERT(LC_N_CALL_COLORS == LC_N_COLOR_SLOTS);

/* The palette slot for a colour that belongs to a call. Past the last, slots are shared. */
static guint claim_slot(LcScene *scene, GHashTable *slots, LcStringId call, LcColor color)
{
    guint first = scene->style.markers & LC_MARKER_CALL ? 0 : LC_N_KINDS;
    gpointer known;

    if (g_hash_table_lookup_extended(slots, GUINT_TO_POINTER(call), NULL, &known))
        return GPOINTER_TO_UINT(known);

    guint slot = first + g_hash_table_size(slots) % (LC_N_COLOR_SLOTS - first);
    if (first + g_hash_table_size(slots) < LC_N_COLOR_SLOTS)
        scene->palette[slot] = color ? color : scene->theme->calls[slot];
    g_hash_table_insert(slots, GUINT_TO_POINTER(call), GUINT_TO_POINTER(slot));
    return slot;
}

/* Returns whether every event has the colour bit of its kind. */
static gboolean resolve_looks(LcScene *scene)
{
    g_autoptr(GHashTable) slots = g_hash_table_new(NULL, NULL);
    guint64 counts[LC_N_COLOR_SLOTS] = {0};
    gboolean is_plain = TRUE;
    guint n_calls;
    const LcCallCount *calls = lc_trace_calls(scene->trace, &n_calls);

    scene->n_looks = LC_N_KINDS;
    for (guint i = 0; i < n_calls; i++)
        scene->n_looks = MAX(scene->n_looks, ((gsize)calls[i].call + 1) * LC_N_KINDS);
    scene->looks = g_new0(LcLook, scene->n_looks);
    scene->color_bits = g_new0(guint16, scene->n_looks);
    for (LcKind kind = 0; kind < LC_N_KINDS; kind++)
        scene->palette[kind] = lc_style_resolve_kind(&scene->style, kind).color;
    for (const LcCallCount *call = calls; call < calls + n_calls; call++) {
        gsize position = (gsize)call->call * LC_N_KINDS + call->kind;
        LcLook look = lc_style_resolve_kind(&scene->style, call->kind);
        LcLook own = lc_style_get_call(&scene->style, lc_trace_string(scene->trace, call->call));
        guint slot = call->kind;

        if (own.color != 0 || (scene->style.markers & LC_MARKER_CALL)) {
            slot = claim_slot(scene, slots, call->call, own.color);
            look.color = own.color ? own.color : scene->palette[slot];
        }
        look.glyph = own.glyph ? own.glyph : look.glyph;
        look.is_hidden |= own.is_hidden;
        scene->looks[position] = look;
        scene->color_bits[position] = look.is_hidden ? 0 : (guint16)(1U << slot);
        counts[slot] += call->count;
        is_plain &= !look.is_hidden && slot == call->kind;
    }
    for (guint slot = 0; slot < LC_N_COLOR_SLOTS; slot++) {
        if (counts[slot] * RARE_FRACTION < scene->trace->totals->n_events)
            scene->rare_traits |= (guint16)(1U << slot);
    }
    return is_plain;
}

static void add_mark(LcScene *scene, LcMarkers marker, LcTraits trait, LcColor color)
{
    scene->palette[__builtin_ctz(trait)] = color;
    scene->rare_traits |= (guint16)trait;
    if (scene->style.markers & marker)
        scene->shown_traits |= (guint16)trait;
}

static void set_extent(LcScene *scene)
{
    const LcTotals *totals = scene->trace->totals;

    if (scene->axis == LC_AXIS_LOGICAL) {
        scene->first = 1;
        scene->last = MAX(totals->max_lamport, 1);
    } else {
        scene->origin = ABS(totals->first_time) > LARGEST_PLAIN_TIME ? totals->first_time : 0;
        scene->first = (double)(totals->first_time - scene->origin);
        scene->last = (double)(totals->last_time - scene->origin);
    }
    /* Room to show what processes are blocked in. */
    if (totals->n_blocked > 0)
        scene->last += fmax(ceil((scene->last - scene->first) / 7), 4);
}

static gboolean sees_the_same(const LcScene *a, const LcScene *b)
{
    return a->trace == b->trace && a->axis == b->axis && a->lens.marks_site == b->lens.marks_site &&
           a->lens.site_file == b->lens.site_file && a->lens.site_line == b->lens.site_line &&
           (a->hidden_categories && b->hidden_categories
                ? memcmp(a->hidden_categories, b->hidden_categories, lc_trace_n_strings(a->trace)) == 0
                : a->hidden_categories == b->hidden_categories) &&
           memcmp(a->color_bits, b->color_bits, a->n_looks * sizeof *a->color_bits) == 0 &&
           memcmp(a->rows->row_of_process, b->rows->row_of_process, a->rows->n_processes * sizeof(guint32)) ==
               0;
}

LcScene *lc_scene_new(LcTrace *trace, LcAxis axis, LcRows *rows, const LcStyle *style, LcEventId site,
                      const LcScene *previous)
{
    LcScene *scene = g_atomic_rc_box_new0(LcScene);

    scene->trace = lc_trace_ref(trace);
    scene->axis = trace->totals->n_events == 0 && trace->totals->n_marks > 0 ? LC_AXIS_PHYSICAL : axis;
    scene->rows = rows ? lc_rows_ref(rows) : lc_rows_new(trace->totals->n_processes, NULL);
    if (lc_scene_has_tracks(scene)) {
        g_autofree guint8 *is_expanded = lc_lanes_resolve(trace, style->expanded);
        g_autoptr(LcRows) folded = scene->rows;

        scene->rows = lc_lanes_spread(folded, trace, is_expanded);
    }
    lc_style_copy(&scene->style, style);
    scene->theme = lc_style_theme(style);
    set_extent(scene);
    scene->shown_traits = LC_TRAIT_COLORS;
    add_mark(scene, LC_MARKER_WILDCARD, LC_TRAIT_WILDCARD, scene->theme->wildcard);
    add_mark(scene, LC_MARKER_MISMATCH, LC_TRAIT_MISMATCH, scene->theme->mismatch);
    add_mark(scene, LC_MARKER_LINE, LC_TRAIT_SITE, scene->theme->same_line);
    scene->lens.color_bits = resolve_looks(scene) ? NULL : scene->color_bits;
    scene->lens.hidden_categories = scene->hidden_categories =
        lc_categories_resolve(trace, (const char *const *)style->hidden_categories);
    scene->lens.row_of_process = scene->rows->is_plain ? NULL : scene->rows->row_of_process;
    if (site != LC_NO_EVENT && (style->markers & LC_MARKER_LINE)) {
        LcEvent event;

        lc_trace_get_event(trace, site, &event);
        scene->lens.marks_site = (event.flags & LC_HAS_LINE) != 0;
        scene->lens.site_file = event.file;
        scene->lens.site_line = event.line;
    }
    if (previous != NULL && previous->summary != NULL && sees_the_same(scene, previous))
        scene->summary = lc_summary_ref(previous->summary);
    return scene;
}

LcScene *lc_scene_ref(LcScene *scene)
{
    return g_atomic_rc_box_acquire(scene);
}

static void scene_clear(gpointer data)
{
    LcScene *scene = data;

    g_clear_pointer(&scene->summary, lc_summary_unref);
    g_free(scene->hidden_categories);
    g_free(scene->color_bits);
    g_free(scene->looks);
    lc_style_clear(&scene->style);
    lc_rows_unref(scene->rows);
    lc_trace_unref(scene->trace);
}

void lc_scene_unref(LcScene *scene)
{
    g_atomic_rc_box_release_full(scene, scene_clear);
}

gboolean lc_scene_is_quick(const LcScene *scene)
{
    return scene->summary != NULL || lc_trace_is_small(scene->trace) ||
           lc_summary_is_stored(scene->trace, &scene->lens, scene->axis);
}

gboolean lc_scene_prepare(LcScene *scene, LcProgress *progress, GError **error)
{
    if (scene->axis == LC_AXIS_PHYSICAL && !scene->trace->totals->has_time)
        return lc_fail(error, LC_ERROR_USAGE, _("%s has no times, or not for all events"),
                       scene->trace->path);
    if (scene->summary == NULL)
        scene->summary = lc_summary_new(scene->trace, &scene->lens, scene->axis, progress, error);
    return scene->summary != NULL;
}

LcPlace lc_scene_place(const LcScene *scene, LcEventId event)
{
    guint32 process = lc_trace_process_of(scene->trace, event);
    LcPlace place = {.row = scene->rows->row_of_process[process]};

    if (scene->axis == LC_AXIS_LOGICAL) {
        place.start = place.end = lc_trace_lamport(scene->trace, event);
    } else {
        place.start = (double)(lc_trace_cell(scene->trace, process, event, LC_COLUMN_START) - scene->origin);
        place.end = place.start + (double)lc_trace_cell(scene->trace, process, event, LC_COLUMN_DURATION);
    }
    return place;
}

char *lc_scene_format_position(const LcScene *scene, double position, double resolution)
{
    if (scene->axis == LC_AXIS_PHYSICAL)
        return lc_time_format(scene->trace, position, resolution);
    return g_strdup_printf(_("Lamport %'.0f"), position);
}

void lc_scene_limit_filter(const LcScene *scene, double from, double to, LcFilter *filter)
{
    gint64 first = scene->origin + (gint64)ceil(CLAMP(from, scene->first, scene->last + 1));
    gint64 last = scene->origin + (gint64)floor(CLAMP(to, scene->first - 1, scene->last));

    if (scene->axis == LC_AXIS_LOGICAL)
        filter->lamport = (LcRange){TRUE, first, last};
    else
        filter->time =
            (LcRange){TRUE, lc_time_to_output(scene->trace, first), lc_time_to_output(scene->trace, last)};
}
