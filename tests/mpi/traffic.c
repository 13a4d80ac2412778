/* Random point-to-point traffic in every mode. All ranks draw the same plan from a seed. A payload
 * says which send it is, and each rank writes what it received, in order, to truth.RANK. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define ROUNDS 70
#define MESSAGES 24
#define WORDS 2
#define N_COMMS 5

typedef struct {
    MPI_Comm comm;
    int peers[64]; /* by world rank: its rank for us, or -1 */
} Team;

typedef struct {
    int from;
    int to;
    int tag;
    int mode;
} Message;

static unsigned long long state;
static int rank;
static int size;
static int n_sent;
static FILE *truth;

static int draw(int count)
{
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (int)((state >> 33) % (unsigned)count);
}

static void note(const int *payload)
{
    (void)fprintf(truth, "%d %d\n", payload[0], payload[1]);
}

static Team team_of(MPI_Comm comm)
{
    Team team = {comm, {0}};
    MPI_Group world;
    MPI_Group group;
    int is_inter;

    MPI_Comm_test_inter(comm, &is_inter);
    (is_inter ? MPI_Comm_remote_group : MPI_Comm_group)(comm, &group);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    for (int r = 0; r < size; r++)
        MPI_Group_translate_ranks(world, 1, &r, group, &team.peers[r]);
    return team;
}

/* The world, a copy, the world backwards, the even and the odd ranks, and between those. */
static void make_teams(Team *teams)
{
    MPI_Comm comms[N_COMMS] = {MPI_COMM_WORLD};

    MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comms[2]);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &comms[3]);
    MPI_Intercomm_create(comms[3], 0, MPI_COMM_WORLD, 1 - rank % 2, 99, &comms[4]);
    for (int i = 0; i < N_COMMS; i++)
        teams[i] = team_of(comms[i]);
}

static void send(const Team *team, const Message *message, int is_posted, int *payload, MPI_Request *request)
{
    typedef int Blocking(const void *, int, MPI_Datatype, int, int, MPI_Comm);
    typedef int Later(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);
    static Later *const later[] = {MPI_Isend,      MPI_Issend,     MPI_Ibsend, MPI_Send_init,
                                   MPI_Ssend_init, MPI_Bsend_init, MPI_Irsend, MPI_Rsend_init};
    static Blocking *const blocking[] = {MPI_Bsend, MPI_Send, MPI_Ssend, MPI_Rsend};
    int mode = message->mode % (is_posted ? 12 : 6);
    int peer = team->peers[message->to];

    payload[0] = rank;
    payload[1] = n_sent++;
    *request = MPI_REQUEST_NULL;
    if (mode >= 8)
        blocking[mode - 8](payload, WORDS, MPI_INT, peer, message->tag, team->comm);
    else
        later[mode](payload, WORDS, MPI_INT, peer, message->tag, team->comm, request);
    if ((mode >= 3 && mode <= 5) || mode == 7)
        MPI_Start(request);
}

/* Returns how many have completed, with their indices. */
static int complete_some(int way, int count, MPI_Request *requests, const int *is_open, int *indices)
{
    MPI_Status statuses[MESSAGES];
    int n_done = 0;
    int flag = 0;
    int last = count - 1;

    while (!is_open[last])
        last--;
    indices[0] = last;
    if (way == 0)
        MPI_Wait(&requests[last], MPI_STATUS_IGNORE);
    else if (way == 1)
        MPI_Test(&requests[last], &flag, statuses);
    else if (way == 2)
        MPI_Waitany(count, requests, indices, statuses);
    else if (way == 3)
        MPI_Testany(count, requests, indices, &flag, MPI_STATUS_IGNORE);
    else if (way == 4)
        MPI_Waitsome(count, requests, &n_done, indices, MPI_STATUSES_IGNORE);
    else if (way == 5)
        MPI_Testsome(count, requests, &n_done, indices, statuses);
    else if (way == 6)
        flag = MPI_Waitall(count, requests, MPI_STATUSES_IGNORE) == MPI_SUCCESS;
    else if (way == 7)
        MPI_Testall(count, requests, &flag, statuses);
    else
        MPI_Request_get_status(requests[last], &flag, statuses);
    for (int i = 0; (way == 6 || way == 7) && flag && i < count; i++) {
        indices[n_done] = i;
        n_done += is_open[i];
    }
    return way >= 4 && way <= 7 ? n_done : way == 0 || way == 2 || flag;
}

static void finish(int count, MPI_Request *requests)
{
    MPI_Status statuses[MESSAGES];

    MPI_Waitall(count, requests, statuses);
    for (int i = 0; i < count; i++) {
        if (requests[i] != MPI_REQUEST_NULL)
            MPI_Request_free(&requests[i]);
    }
}

static void receive_at_once(int way, int source, int tag, MPI_Comm comm)
{
    int payload[WORDS];
    int flag = 0;
    MPI_Status status = {.MPI_SOURCE = source, .MPI_TAG = tag};
    MPI_Message message;
    MPI_Request request;

    if (way == 1)
        MPI_Probe(source, tag, comm, &status);
    while (way == 2 && !flag)
        MPI_Iprobe(source, tag, comm, &flag, &status);
    if (way == 3)
        MPI_Mprobe(source, tag, comm, &message, MPI_STATUS_IGNORE);
    while (way == 4 && !flag)
        MPI_Improbe(source, tag, comm, &flag, &message, &status);
    if (way <= 2) {
        MPI_Recv(payload, WORDS, MPI_INT, status.MPI_SOURCE, status.MPI_TAG, comm, MPI_STATUS_IGNORE);
    } else if (way == 3) {
        MPI_Mrecv(payload, WORDS, MPI_INT, &message, &status);
    } else if (way == 4) {
        MPI_Imrecv(payload, WORDS, MPI_INT, &message, &request);
        MPI_Wait(&request, &status);
    } else {
        MPI_Sendrecv_replace(payload, WORDS, MPI_INT, MPI_PROC_NULL, 0, source, tag, comm, &status);
        n_sent++;
    }
    note(payload);
}

static void draw_plan(int team, Message *plan)
{
    for (Message *message = plan; message < plan + MESSAGES; message++) {
        message->from = draw(size);
        do
            message->to = draw(size);
        while (team >= 3 && (message->from + message->to) % 2 != team - 3);
        message->tag = draw(2);
        message->mode = draw(12);
    }
}

/* All receives of a round have the same wildcards, so that none can starve another. */
static void run_round(const Team *teams)
{
    int number = draw(N_COMMS);
    const Team *team = &teams[number];
    int wildcards = draw(4);
    int is_posted = draw(3) > 0;
    int way = draw(is_posted ? 9 : 6);
    Message plan[MESSAGES];
    MPI_Request sends[MESSAGES];
    MPI_Request receives[MESSAGES];
    int outgoing[MESSAGES][WORDS];
    int incoming[MESSAGES][WORDS];
    int patterns[MESSAGES][2];
    int is_open[MESSAGES];
    int n_sends = 0;
    int count = 0;

    draw_plan(number, plan);
    for (const Message *message = plan + MESSAGES; message-- > plan;) {
        if (message->to != rank)
            continue;
        patterns[count][0] = wildcards & 1 ? MPI_ANY_SOURCE : team->peers[message->from];
        patterns[count][1] = wildcards & 2 ? MPI_ANY_TAG : message->tag;
        if (is_posted)
            (message->mode % 3 ? MPI_Irecv : MPI_Recv_init)(incoming[count], WORDS, MPI_INT,
                                                            patterns[count][0], patterns[count][1],
                                                            team->comm, &receives[count]);
        if (is_posted && message->mode % 3 == 0)
            MPI_Startall(1, &receives[count]);
        is_open[count++] = 1;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    for (const Message *message = plan; message < plan + MESSAGES; message++) {
        if (message->from == rank) {
            send(team, message, is_posted, outgoing[n_sends], &sends[n_sends]);
            n_sends++;
        }
    }
    for (int i = 0; !is_posted && i < count; i++)
        receive_at_once(way, patterns[i][0], patterns[i][1], team->comm);
    for (int left = is_posted ? count : 0; left > 0;) {
        int indices[MESSAGES];
        int n_done = complete_some(way, count, receives, is_open, indices);

        for (int i = 0; i < n_done; i++, left--) {
            note(incoming[indices[i]]);
            is_open[indices[i]] = 0;
        }
    }
    finish(is_posted ? count : 0, receives);
    finish(n_sends, sends);
}

int main(int argc, char **argv)
{
    static char buffer[1 << 20];
    Team teams[N_COMMS];
    char name[32];

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Buffer_attach(buffer, sizeof buffer);
    state = strtoull(argv[1], NULL, 10);
    (void)snprintf(name, sizeof name, "truth.%d", rank);
    truth = fopen(name, "w");
    make_teams(teams);
    for (int round = 0; round < ROUNDS; round++)
        run_round(teams);
    MPI_Finalize();
    return fclose(truth);
}
