/* What frontend.c and insight.c share. The collection's puzzles.h comes first. */

#define EXPORT(name) __attribute__((export_name(#name)))

/* Supplied by the page. */
double page_secret(void);
void page_report(int value);

/* A description of a new puzzle. What it hides is drawn while `hiding` is set. */
char *insight_deal(const game_params *params, random_state *rs, char **aux);
extern bool hiding;
extern int open_draws;

/* 1 if won, -1 if lost, otherwise 0. */
int insight_outcome(const game_state *state);

/* These report numbers to the page: what is hidden, and what the player has learnt of it. */
void insight_hidden(const game_state *state);
void insight_revealed(const game_state *state);

/* Paints Fogbox's own marks over the puzzle. */
void insight_mark(drawing *dr, const game_drawstate *ds, const game_state *state);
