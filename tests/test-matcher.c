/* The MPI matcher against a plain model of an MPI library, with its two queues per rank. */
#include "support/lc-mpi-testing.h"

#include "base/lc-map.h"
#include "trace/lc-mpi.h"
#include "trace/lc-process-writer.h"

#define MOST_RANKS 4
#define ANY (-1)

typedef struct {
    LcNodeRef place;
    LcEvent event;
    gboolean is_unrecorded;
} Message;

typedef struct {
    LcNodeRef place;
    LcEvent event;
    Message *message; /* once it has one */
} Posting;

typedef struct {
    LcProcessWriter *writer;
    GPtrArray *arrived; /* messages that no receive has taken */
    GPtrArray *posted;  /* in order; with a message, they await completion */
} Rank;

typedef struct {
    GRand *random;
    LcMpi *mpi;
    Rank ranks[MOST_RANKS];
    gint32 n_ranks;
    LcStringId communicators[2];
    gboolean hides_patterns;
    gboolean loses_sends;
    GPtrArray *owned;
    LcMap truth; /* a receive → 1 + its send, both as process × 2^32 + index */
} World;

static gint32 draw(const World *world, gint32 count)
{
    gint32 number = g_rand_int_range(world->random, 0, count);

    g_assert_true(number >= 0 && number < count);
    return number;
}

static guint64 key_of(LcNodeRef place)
{
    return (guint64)place.process << 32 | place.index;
}

static LcNodeRef add(const Rank *rank, LcEvent event)
{
    LcNodeRef place = lc_process_writer_next(rank->writer);

    lc_process_writer_add(rank->writer, &event);
    return place;
}

static gboolean fits(const LcEvent *pattern, const Message *message)
{
    return pattern->communicator == message->event.communicator &&
           (pattern->wanted_partner == ANY || (guint32)pattern->wanted_partner == message->place.process) &&
           (pattern->wanted_tag == ANY || pattern->wanted_tag == message->event.tag);
}

static void send(World *world, const Rank *rank)
{
    Message *message = g_new0(Message, 1);

    g_ptr_array_add(world->owned, message);
    message->event = (LcEvent){.kind = LC_KIND_SEND,
                               .flags = LC_HAS_MESSAGE | LC_IS_BLOCKING,
                               .partner = draw(world, world->n_ranks),
                               .tag = draw(world, 2),
                               .communicator = world->communicators[draw(world, 2)]};
    message->is_unrecorded = world->loses_sends && draw(world, 10) == 0;
    message->place =
        message->is_unrecorded ? lc_process_writer_next(rank->writer) : add(rank, message->event);
    if (message->is_unrecorded)
        lc_mpi_note_gap(world->mpi, message->place);

    const Rank *receiver = &world->ranks[message->event.partner];
    for (guint i = 0; i < receiver->posted->len; i++) {
        Posting *posting = receiver->posted->pdata[i];

        if (posting->message == NULL && fits(&posting->event, message)) {
            posting->message = message;
            return;
        }
    }
    g_ptr_array_add(receiver->arrived, message);
}

static void complete(World *world, const Rank *rank, const Message *message, const Posting *posting)
{
    LcEvent event = message->event;

    event.kind = LC_KIND_RECV;
    event.partner = (gint32)message->place.process;
    event.posted = posting ? lc_posted_at(posting->place, lc_process_writer_next(rank->writer)) : 0;
    lc_map_set(&world->truth, key_of(add(rank, event)),
               message->is_unrecorded ? G_MAXUINT64 : key_of(message->place) + 1);
}

/* Blocking if a message is there and the dice say so. */
static void receive(World *world, const Rank *rank)
{
    Posting *posting = g_new0(Posting, 1);
    LcEvent *pattern = &posting->event;

    g_ptr_array_add(world->owned, posting);
    *pattern = (LcEvent){.kind = LC_KIND_OTHER,
                         .partner = LC_NO_PARTNER,
                         .wanted_partner = draw(world, world->n_ranks + 1) - 1,
                         .wanted_tag = draw(world, 3) - 1,
                         .communicator = world->communicators[draw(world, 2)]};
    pattern->flags = LC_IS_POSTING | (world->hides_patterns ? 0U : LC_HAS_WANTED) |
                     (pattern->wanted_partner == ANY ? LC_IS_ANY_SOURCE : 0U) |
                     (pattern->wanted_tag == ANY ? LC_IS_ANY_TAG : 0U);
    for (guint i = 0; i < rank->arrived->len && posting->message == NULL; i++) {
        if (fits(pattern, rank->arrived->pdata[i]))
            posting->message = g_ptr_array_remove_index(rank->arrived, i);
    }
    if (posting->message != NULL && draw(world, 2) == 0) {
        complete(world, rank, posting->message, NULL);
    } else {
        posting->place = add(rank, *pattern);
        g_ptr_array_add(rank->posted, posting);
    }
}

/* Completes a request, or cancels it if it has no message. */
static void end_request(World *world, const Rank *rank, guint position)
{
    const Posting *posting = g_ptr_array_remove_index(rank->posted, position);

    if (posting->message != NULL)
        complete(world, rank, posting->message, posting);
    else
        add(rank, (LcEvent){.kind = LC_KIND_OTHER,
                            .flags = LC_IS_CANCELLED,
                            .partner = LC_NO_PARTNER,
                            .posted = lc_posted_at(posting->place, lc_process_writer_next(rank->writer))});
}

static LcTrace *simulate(World *world, gboolean ends_all)
{
    g_autoptr(LcBuilder) builder = lc_builder_new("test", NULL);

    world->mpi = lc_mpi_new(builder, TRUE);
    world->n_ranks = 1 + draw(world, MOST_RANKS);
    world->communicators[0] = lc_builder_intern(builder, "first");
    world->communicators[1] = lc_builder_intern(builder, "second");
    for (gint32 r = 0; r < MOST_RANKS; r++) {
        world->ranks[r] = (Rank){lc_process_writer_new(builder), g_ptr_array_new(), g_ptr_array_new()};
        lc_process_writer_begin(world->ranks[r].writer, (guint64)r, "");
    }
    for (int steps = draw(world, 20) == 0 ? 6000 : draw(world, 200); steps > 0; steps--) {
        const Rank *rank = &world->ranks[draw(world, world->n_ranks)];
        int action = draw(world, 3);

        if (action == 0)
            send(world, rank);
        else if (action == 1)
            receive(world, rank);
        else if (rank->posted->len > 2)
            end_request(world, rank, (guint)draw(world, (gint32)rank->posted->len));
    }
    for (Rank *rank = world->ranks; rank < world->ranks + MOST_RANKS; rank++) {
        while (ends_all && rank->posted->len > 0)
            end_request(world, rank, rank->posted->len - 1);
        lc_process_writer_free(rank->writer);
        g_ptr_array_unref(rank->arrived);
        g_ptr_array_unref(rank->posted);
    }

    LcTrace *trace = lc_builder_finish(builder, NULL);
    g_assert_true(lc_load_finish(trace, NULL, NULL));
    return trace;
}

/* No message may be wrong unless it is marked. Returns how many are missing. */
static guint64 check(const World *world, const LcTrace *trace)
{
    guint64 n_missing = 0;

    for (gsize i = 0; i < world->truth.n_slots; i++) {
        LcMapSlot slot = world->truth.slots[i];

        if (slot.value == 0)
            continue;

        LcEventId receive = trace->processes[slot.key >> 32].first_event + (guint32)slot.key;
        LcLinks links = lc_trace_links(trace, receive, LC_PAST);
        n_missing += links.count == 0;
        if (links.count > 0 && !lc_trace_is_uncertain(trace, receive)) {
            g_assert_cmpuint(slot.value, !=, G_MAXUINT64);
            g_assert_cmpuint(links.single, ==,
                             trace->processes[(slot.value - 1) >> 32].first_event +
                                 (guint32)(slot.value - 1));
        }
    }
    g_assert_cmpuint(trace->totals->n_unmatched_receives, ==, n_missing);
    g_assert_cmpuint(trace->totals->n_messages + n_missing, ==, world->truth.count);
    return n_missing;
}

typedef enum { WHOLE, OPEN_RECEIVES, UNKNOWN_PATTERNS, LOST_SENDS } Flaw;

static void test_against_queues(gconstpointer data)
{
    Flaw flaw = GPOINTER_TO_UINT(data);
    guint64 n_found = 0;
    guint64 n_missing = 0;

    for (guint32 seed = 0; seed < 300; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
        World world = {.random = random,
                       .hides_patterns = flaw == UNKNOWN_PATTERNS,
                       .loses_sends = flaw == LOST_SENDS,
                       .owned = owned};
        g_autoptr(LcTrace) trace = simulate(&world, flaw == WHOLE);

        n_missing += check(&world, trace);
        n_found += trace->totals->n_messages;
        if (flaw == WHOLE)
            lc_test_assert_warnings(trace, "");
        lc_map_clear(&world.truth, NULL);
    }
    g_assert_cmpuint(n_found, >, 3000);
    g_assert_cmpint(n_missing == 0, ==, flaw == WHOLE);
}

/* One collective, which each of `n_ranks` enters with these flows in turn. */
static LcTrace *gather_round(guint32 n_ranks, LcFlow flow, LcFlow last_flow)
{
    g_autoptr(LcBuilder) builder = lc_builder_new("test", NULL);
    LcMpiGroup world = {lc_builder_intern(builder, "world"), n_ranks, 0, g_new(guint32, n_ranks)};
    LcProcessWriter *writer = lc_process_writer_new(builder);

    for (guint32 rank = 0; rank < n_ranks; rank++) {
        LcEvent event = {.kind = LC_KIND_ENTER,
                         .flags = lc_flow_to_flags(rank + 1 < n_ranks ? flow : last_flow),
                         .communicator = world.name};

        world.ranks[rank] = rank;
        lc_process_writer_begin(writer, rank, "");
        lc_process_writer_add(writer, &event);
        event.kind = LC_KIND_LEAVE;
        event.posted = 1;
        lc_process_writer_add(writer, &event);
    }
    lc_process_writer_free(writer);
    lc_mpi_define_group(lc_mpi_new(builder, TRUE), world);

    LcTrace *trace = lc_builder_finish(builder, NULL);
    g_assert_true(lc_load_finish(trace, NULL, NULL));
    return trace;
}

static void test_collectives_stay_linear(void)
{
    const guint32 n_ranks = 5000;

    for (LcFlow flow = LC_FLOW_ALL_TO_ALL; flow <= LC_FLOW_SCAN; flow++) {
        g_autoptr(LcTrace) trace = gather_round(n_ranks, flow, flow);
        guint64 n_edges = 0;

        for (guint32 node = 0; node < lc_trace_n_nodes(trace); node++)
            n_edges += lc_trace_links(trace, node, LC_PAST).count;
        g_assert_cmpuint(n_edges, >=, n_ranks);
        g_assert_cmpuint(n_edges, <=, (guint64)3 * n_ranks);
        g_assert_cmpuint(trace->totals->n_collectives, ==, 1);
        g_assert_cmpuint(trace->totals->n_messages, ==, 0);
        g_assert_cmpuint(trace->totals->max_lamport, ==, 2);
    }
}

static void test_mismatched_collective(void)
{
    g_autoptr(LcTrace) trace = gather_round(3, LC_FLOW_FROM_ROOT, LC_FLOW_TO_ROOT);
    g_autofree char *flow = lc_test_describe_flow(trace, 0);

    lc_test_assert_warnings(trace, "mismatched-collective ");
    g_assert_cmpstr(flow, ==, ",,");
}

static void test_map(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint64 plain[300] = {0};
    LcMap map = {0};

    for (guint64 step = 1; step < 100000; step++) {
        guint64 key = (guint64)g_rand_int_range(random, 0, G_N_ELEMENTS(plain));

        g_assert_cmpuint(g_rand_boolean(random) ? lc_map_get(&map, key << 31) : plain[key], ==, plain[key]);
        if (g_rand_boolean(random)) {
            lc_map_set(&map, key << 31, plain[key] = step);
        } else {
            g_assert_cmpuint(lc_map_take(&map, key << 31), ==, plain[key]);
            plain[key] = 0;
        }
    }
    lc_map_clear(&map, NULL);
}

int main(int argc, char **argv)
{
    lc_test_init(&argc, &argv);
    lc_test_add_with("/matcher/whole-runs", GUINT_TO_POINTER(WHOLE), test_against_queues);
    lc_test_add_with("/matcher/open-receives", GUINT_TO_POINTER(OPEN_RECEIVES), test_against_queues);
    lc_test_add_with("/matcher/unknown-patterns", GUINT_TO_POINTER(UNKNOWN_PATTERNS), test_against_queues);
    lc_test_add_with("/matcher/lost-sends", GUINT_TO_POINTER(LOST_SENDS), test_against_queues);
    lc_test_add("/matcher/collectives-stay-linear", test_collectives_stay_linear);
    lc_test_add("/matcher/mismatched-collective", test_mismatched_collective);
    lc_test_add("/matcher/map", test_map);
    return g_test_run();
}
