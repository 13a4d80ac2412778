/* The search for races against an exhaustive search of what small random programs can do. */
#include "support/lc-mpi-testing.h"

#include "analysis/lc-races.h"
#include "trace/lc-mpi.h"
#include "trace/lc-process-writer.h"

#define N_RANKS 3
#define MOST_STEPS 16
#define N_STEPS (N_RANKS * MOST_STEPS)
#define ANY (-1)
#define NONE (-1)

typedef enum { END, SEND, POST, WAIT } Action;

/* Steps are numbered rank × MOST_STEPS + position. */
typedef struct {
    Action action;
    int peer;
    int tag;
    int request; /* of a WAIT */
    gboolean is_synchronous;
} Step;

typedef struct {
    gint8 positions[N_RANKS];
    gint8 partners[N_STEPS];
} State;

typedef struct {
    Step steps[N_STEPS];
    State recorded;
    LcEventId events[N_STEPS];
    guint64 expected[N_STEPS]; /* by POST, a bit for each rival */
    guint64 found[N_STEPS];
} Program;

static gboolean is_open(const Program *program, const State *state, int step, Action action)
{
    return program->steps[step].action == action && step % MOST_STEPS < state->positions[step / MOST_STEPS] &&
           state->partners[step] == NONE;
}

static gboolean can_meet(const Program *program, const State *state, int post, int send)
{
    const Step *pattern = &program->steps[post];

    return is_open(program, state, post, POST) && is_open(program, state, send, SEND) &&
           program->steps[send].peer == post / MOST_STEPS &&
           (pattern->peer == ANY || pattern->peer == send / MOST_STEPS) &&
           (pattern->tag == ANY || pattern->tag == program->steps[send].tag);
}

/* Neither messages nor receives overtake. */
static gboolean can_match(const Program *program, const State *state, int post, int send)
{
    gboolean can = can_meet(program, state, post, send);

    for (int earlier = post - post % MOST_STEPS; can && earlier < post; earlier++)
        can = !can_meet(program, state, earlier, send);
    for (int earlier = send - send % MOST_STEPS; can && earlier < send; earlier++)
        can = !can_meet(program, state, post, earlier);
    return can;
}

/* With `recorded`, only its matches are made. */
static GArray *list_successors(const Program *program, const State *state, const State *recorded)
{
    GArray *successors = g_array_new(FALSE, FALSE, sizeof(State));

    for (int rank = 0; rank < N_RANKS; rank++) {
        const Step *step = &program->steps[rank * MOST_STEPS + state->positions[rank]];
        State next = *state;

        next.positions[rank]++;
        if (step->action != END &&
            (step->action != WAIT || state->partners[step->request] != NONE ||
             (program->steps[step->request].action == SEND && !program->steps[step->request].is_synchronous)))
            g_array_append_val(successors, next);
    }
    for (int post = 0; post < N_STEPS; post++) {
        for (int send = 0; send < N_STEPS && is_open(program, state, post, POST); send++) {
            if ((recorded == NULL || recorded->partners[post] == send) &&
                can_match(program, state, post, send)) {
                State next = *state;

                next.partners[post] = (gint8)send;
                next.partners[send] = (gint8)post;
                g_array_append_val(successors, next);
            }
        }
    }
    return successors;
}

static State first_state(void)
{
    State state = {0};

    memset(state.partners, NONE, sizeof state.partners);
    return state;
}

static int add_step(Program *program, int *lengths, int rank, Step step)
{
    program->steps[rank * MOST_STEPS + lengths[rank]] = step;
    return rank * MOST_STEPS + lengths[rank]++;
}

/* Returns whether one random run of it got to its end. */
static gboolean make_program(Program *program, GRand *random)
{
    int lengths[N_RANKS] = {0};
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(int));

    for (int left = g_rand_int_range(random, 3, 8); left > 0 || open->len > 0;) {
        if (open->len > 0 && (left == 0 || g_rand_int_range(random, 0, 3) > 0)) {
            guint position = (guint)g_rand_int_range(random, 0, (gint32)open->len);
            int request = g_array_index(open, int, position);

            add_step(program, lengths, request / MOST_STEPS, (Step){.action = WAIT, .request = request});
            g_array_remove_index(open, position);
            continue;
        }

        int to = g_rand_boolean(random) ? 0 : g_rand_int_range(random, 0, N_RANKS);
        int from = (to + g_rand_int_range(random, 1, N_RANKS)) % N_RANKS;
        Step send = {SEND, to, g_rand_int_range(random, 0, 2), 0, g_rand_int_range(random, 0, 3) == 0};
        Step post = {POST, g_rand_int_range(random, 0, 3) > 0 ? ANY : from,
                     g_rand_boolean(random) ? ANY : send.tag, 0, FALSE};
        int requests[] = {add_step(program, lengths, to, post), add_step(program, lengths, from, send)};

        g_array_append_vals(open, requests, 2);
        left--;
    }
    for (program->recorded = first_state();;) {
        g_autoptr(GArray) successors = list_successors(program, &program->recorded, NULL);

        if (successors->len == 0)
            break;
        program->recorded =
            g_array_index(successors, State, g_rand_int_range(random, 0, (gint32)successors->len));
    }
    for (int rank = 0; rank < N_RANKS; rank++) {
        if (program->recorded.positions[rank] < lengths[rank])
            return FALSE;
    }
    return TRUE;
}

/* In every state on the way to the recorded run, notes the other matches that could be made. */
static void search_all(Program *program)
{
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(State));
    State state = first_state();

    for (g_array_append_val(stack, state); stack->len > 0;) {
        state = g_array_index(stack, State, --stack->len);
        if (!g_hash_table_add(seen, g_bytes_new(&state, sizeof state)))
            continue;
        for (int post = 0; post < N_STEPS; post++) {
            for (int send = 0; send < N_STEPS && is_open(program, &state, post, POST); send++) {
                if (send / MOST_STEPS != program->recorded.partners[post] / MOST_STEPS &&
                    can_match(program, &state, post, send))
                    program->expected[post] |= G_GUINT64_CONSTANT(1) << send;
            }
        }

        g_autoptr(GArray) successors = list_successors(program, &state, &program->recorded);
        g_array_append_vals(stack, successors->data, successors->len);
    }
}

static LcEvent make_event(const Program *program, int number)
{
    const Step *step = &program->steps[number];
    int request = step->action == WAIT ? step->request : number;
    const Step *begun = &program->steps[request];
    int send = (int)program->recorded.partners[request];
    LcEvent event = {.kind = LC_KIND_OTHER,
                     .partner = LC_NO_PARTNER,
                     .posted = number - request,
                     .wanted_partner = begun->peer,
                     .wanted_tag = begun->tag};

    if (begun->action == SEND) {
        event.kind = step == begun ? LC_KIND_SEND : LC_KIND_OTHER;
        event.flags = LC_HAS_MESSAGE | (step != begun           ? LC_ENDS_SEND
                                        : begun->is_synchronous ? LC_IS_SYNCHRONOUS
                                                                : 0U);
        event.partner = begun->peer;
        event.tag = begun->tag;
        return event;
    }
    event.flags = LC_HAS_WANTED | (begun->peer == ANY ? LC_IS_ANY_SOURCE : 0U) |
                  (begun->tag == ANY ? LC_IS_ANY_TAG : 0U) | (step == begun ? LC_IS_POSTING : LC_HAS_MESSAGE);
    if (step != begun) {
        event.kind = LC_KIND_RECV;
        event.partner = send / MOST_STEPS;
        event.tag = program->steps[send].tag;
    }
    return event;
}

static LcTrace *make_trace(Program *program)
{
    g_autoptr(LcBuilder) builder = lc_builder_new("test", NULL);
    LcEventId n_events = 0;

    lc_mpi_new(builder, TRUE);
    memset(program->events, 0xff, sizeof program->events);
    for (int rank = 0; rank < N_RANKS; rank++) {
        LcProcessWriter *writer = lc_process_writer_new(builder);

        lc_process_writer_begin(writer, (guint64)rank, "");
        for (int step = rank * MOST_STEPS; program->steps[step].action != END; step++) {
            LcEvent event = make_event(program, step);

            event.communicator = lc_builder_intern(builder, "world");
            lc_process_writer_add(writer, &event);
            program->events[step] = n_events++;
        }
        lc_process_writer_free(writer);
    }

    LcTrace *trace = lc_builder_finish(builder, NULL);
    g_assert_true(lc_load_finish(trace, NULL, NULL));
    return trace;
}

static int step_of(const Program *program, LcEventId event)
{
    int step = 0;

    while (step < N_STEPS - 1 && program->events[step] != event)
        step++;
    return step;
}

static gboolean note_race(const LcRace *race, gpointer data)
{
    Program *program = data;

    for (guint i = 0; i < race->n_rivals; i++)
        program->found[program->steps[step_of(program, race->event)].request] |=
            G_GUINT64_CONSTANT(1) << step_of(program, race->rivals[i]);
    return TRUE;
}

static void test_against_exhaustive_search(void)
{
    guint n_races = 0;

    for (guint32 seed = 0; seed < (g_test_slow() ? 100000U : 2000U); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        Program program = {0};

        if (!make_program(&program, random))
            continue;

        g_autoptr(LcTrace) trace = make_trace(&program);
        g_autoptr(LcLooseEnds) ends = lc_loose_ends_new(trace);
        search_all(&program);
        g_assert_true(lc_races_find(ends, G_MAXUINT, note_race, &program, NULL, NULL));
        for (int post = 0; post < N_STEPS; post++) {
            n_races += program.expected[post] != 0;
            if (program.found[post] == program.expected[post])
                continue;
            for (int i = 0; i < N_STEPS; i++) {
                const Step *step = &program.steps[i];

                if (step->action != END)
                    g_printerr("%d: %c peer %d tag %d request %d synchronous %d matched %d\n", i,
                               "ESPW"[step->action], step -> peer, step -> tag, step -> request,
                               step -> is_synchronous, program.recorded.partners[i]);
            }
            g_error("seed %u, step %d: found %" G_GINT64_MODIFIER "x, not %" G_GINT64_MODIFIER "x", seed,
                    post, program.found[post], program.expected[post]);
        }
    }
    g_assert_cmpuint(n_races, >, 1000);
}

int main(int argc, char **argv)
{
    lc_test_init(&argc, &argv);
    lc_test_add("/races/against-exhaustive-search", test_against_exhaustive_search);
    return g_test_run();
}
