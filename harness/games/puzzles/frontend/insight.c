/*
 * What Fogbox has to know of a puzzle's private state. It is compiled once for each puzzle, with
 * that puzzle's source as PUZZLE_SOURCE and with PUZZLE_name defined.
 */
#include PUZZLE_SOURCE
#include "frontend.h"

#ifdef PUZZLE_mines
static int start_x, start_y;
#endif

char *insight_deal(const game_params *params, random_state *rs, char **aux)
{
#if defined PUZZLE_blackbox || defined PUZZLE_guess || defined PUZZLE_mines
    hiding = true;
#endif
#ifdef PUZZLE_mines
    /*
     * Mines would lay its field at the first click, and the time of that reply would depend on the
     * secret. So it is laid now, around a start that the seed's two draws choose. The description
     * is "X,Y,FIELD"; the field alone leaves the start covered.
     */
    int field;
    open_draws = 2;
    char *description = thegame.new_desc(params, rs, aux, false);
    sscanf(description, "%d,%d,%n", &start_x, &start_y, &field);
    return description + field;
#else
    return thegame.new_desc(params, rs, aux, true);
#endif
}

void insight_mark(drawing *dr, const game_drawstate *ds, const game_state *state)
{
#ifdef PUZZLE_mines
    const int covered = -2, middle = TILE_SIZE / 2;
    if (state->grid[start_y * state->w + start_x] == covered)
        draw_circle(dr, COORD(start_x) + middle, COORD(start_y) + middle, middle / 2, COL_2, COL_2);
#endif
}

#ifdef PUZZLE_pegs
static bool can_jump(const game_state *state)
{
    for (int y = 0; y < state->h; y++)
        for (int x = 0; x < state->w; x++) {
            const unsigned char *at = &state->grid[y * state->w + x];
            if (*at != GRID_PEG)
                continue;
            /* A peg can be jumped if it has a peg on one side and a hole on the other. */
            int steps[] = {x > 0 && x < state->w - 1, y > 0 && y < state->h - 1 ? state->w : 0};
            for (int i = 0; i < 2; i++) {
                int a = at[-steps[i]], b = at[steps[i]];
                if ((a == GRID_PEG && b == GRID_HOLE) || (a == GRID_HOLE && b == GRID_PEG))
                    return true;
            }
        }
    return false;
}
#endif

/* Four puzzles report no loss, as they expect an undo. Inertia even calls a fatal last gem a win. */
int insight_outcome(const game_state *state)
{
#if defined PUZZLE_mines || defined PUZZLE_inertia
    if (state->dead)
        return -1;
#elif defined PUZZLE_samegame
    if (state->impossible && !state->complete)
        return -1;
#elif defined PUZZLE_pegs
    if (!state->completed && !can_jump(state))
        return -1;
#endif
    return thegame.status(state);
}

void insight_hidden(const game_state *state)
{
#if defined PUZZLE_blackbox
    for (int y = 1; y <= state->h; y++)
        for (int x = 1; x <= state->w; x++)
            if (GRID(state, x, y) & BALL_CORRECT)
                page_report(x), page_report(y);
#elif defined PUZZLE_guess
    for (int i = 0; i < state->solution->npegs; i++)
        page_report(state->solution->pegs[i]);
#elif defined PUZZLE_mines
    for (int i = 0; i < state->w * state->h; i++)
        if (state->layout->mines[i])
            page_report(i % state->w), page_report(i / state->w);
#endif
}

void insight_revealed(const game_state *state)
{
#if defined PUZZLE_blackbox
    /* Each beam's result, with the marks of a failed check. */
    for (int i = 0; i < state->nlasers; i++)
        page_report(state->exits[i]);
    page_report(state->reveal);
#elif defined PUZZLE_guess
    for (int row = 0; row < state->next_go; row++)
        for (int i = 0; i < state->solution->npegs; i++)
            page_report(state->guesses[row]->feedback[i]);
    if (state->solved)
        insight_hidden(state);
#elif defined PUZZLE_mines
    /* Flags are negative, like covered squares. They are the player's own doing. */
    for (int i = 0; i < state->w * state->h; i++)
        page_report(max(state->grid[i], -1));
    page_report(state->won);
#endif
}
