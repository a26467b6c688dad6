/*
 * Plays one puzzle of Simon Tatham's collection, in place of its own "mid-end".
 *
 * The mid-end is where Solve, New Game, game ids, saved games and preferences live, so none of them
 * is in this program. There is no clock and no animation: a frame depends on the moves alone.
 * The drawing functions that a puzzle calls are imports, which site/canvas.js supplies.
 */
#include <stdarg.h>
#include <string.h>

#include "puzzles.h"
#include "frontend.h"

static game_params *params;
static game_ui *ui;
static game_drawstate *drawstate;
static game_state **history;
static char *description, *aux;
static int moves, tilesize, width, height;

/* Some puzzles take a null pointer to mean that there is no screen. */
static char handle;
#define SCREEN ((drawing *)&handle)

/* What the collection expects of its host. */

void fatal(const char *format, ...) { abort(); }
char *getenv(const char *name) { return NULL; }
void frontend_default_colour(frontend *fe, float *rgb) { rgb[0] = rgb[1] = rgb[2] = 0.9F; }
char *text_fallback(drawing *dr, const char *const *texts, int n) { return dupstr(texts[0]); }

/* Only Net asks, for its shuffling key, which never reaches it. */
void get_random_seed(void **seed, int *size) { *seed = dupstr(""), *size = 0; }

/* Each frame is painted whole, so nothing needs saving from under a dragged piece. */
blitter *blitter_new(drawing *dr, int w, int h) { return (blitter *)&handle; }
void blitter_free(drawing *dr, blitter *bl) {}
void blitter_save(drawing *dr, blitter *bl, int x, int y) {}
void blitter_load(drawing *dr, blitter *bl, int x, int y) {}
void draw_update(drawing *dr, int x, int y, int w, int h) {}

/* Chance. The build renames the collection's own function. */

bool hiding;
int open_draws;
unsigned long seeded_upto(random_state *rs, unsigned long limit);

unsigned long random_upto(random_state *rs, unsigned long limit)
{
    return hiding && open_draws-- <= 0 ? page_secret() * limit : seeded_upto(rs, limit);
}

/* Presets, as one flat list. */

void page_preset(const char *title, const char *code, bool is_default);

struct preset_menu *preset_menu_new(void) { return NULL; }
struct preset_menu *preset_menu_add_submenu(struct preset_menu *menu, char *title) { return NULL; }

void preset_menu_add_preset(struct preset_menu *menu, char *title, game_params *preset)
{
    char *code = thegame.encode_params(preset, true);
    page_preset(title, code, !strcmp(code, thegame.encode_params(thegame.default_params(), true)));
}

EXPORT(presets) void list_presets(void)
{
    char *title;
    game_params *preset;
    if (!thegame.fetch_preset)
        thegame.preset_menu();
    else
        for (int i = 0; thegame.fetch_preset(i, &title, &preset); i++)
            preset_menu_add_preset(NULL, title, preset);
}

/* Dealing and drawing. */

static void measure(int size)
{
    /* The collection added the `ui` parameter in April 2023. */
    typedef void (*without_ui)(const game_params *, int, int *, int *);
    typedef void (*with_ui)(const game_params *, int, const game_ui *, int *, int *);
    if (_Generic(thegame.compute_size, without_ui: true, with_ui: false))
        ((without_ui)thegame.compute_size)(params, size, &width, &height);
    else
        ((with_ui)thegame.compute_size)(params, size, ui, &width, &height);
}

EXPORT(allocate) void *allocate(int size) { return smalloc(size); }
EXPORT(width) int get_width(void) { return width; }
EXPORT(height) int get_height(void) { return height; }
EXPORT(description) const char *get_description(void) { return description; }
EXPORT(moves) int get_moves(void) { return moves; }
EXPORT(outcome) int get_outcome(void) { return insight_outcome(history[moves]); }
EXPORT(hidden) void report_hidden(void) { insight_hidden(history[0]); }
EXPORT(revealed) void report_revealed(void) { insight_revealed(history[moves]); }

EXPORT(colours) float *get_colours(void)
{
    int count;
    return thegame.colours(NULL, &count);
}

EXPORT(deal) void deal(const char *preset, const char *seed, int side)
{
    params = thegame.default_params();
    thegame.decode_params(params, preset);
    description = insight_deal(params, random_new(seed, strlen(seed)), &aux);
    hiding = false;
    moves = 0;
    history = snew(game_state *);
    history[0] = thegame.new_game(NULL, params, description);
    ui = thegame.new_ui(history[0]);
    tilesize = side;
    do
        measure(--tilesize);
    while (width > side || height > side);
}

EXPORT(paint) void paint(void)
{
    if (drawstate)
        thegame.free_drawstate(SCREEN, drawstate);
    drawstate = thegame.new_drawstate(SCREEN, history[0]);
    thegame.set_size(SCREEN, drawstate, params, tilesize);
    draw_rect(SCREEN, 0, 0, width, height, 0);
    thegame.redraw(SCREEN, drawstate, NULL, history[moves], +1, ui, 0, 0);
    insight_mark(SCREEN, drawstate, history[moves]);
}

/* Input. Each function says whether the picture may have changed. */

static bool feed(int x, int y, int button)
{
    if (get_outcome())
        return false;
    char *move = thegame.interpret_move(history[moves], ui, drawstate, x, y, button);
    /* An empty move is a constant, which says that at most a cursor or a selection changed. */
    if (!move || !*move)
        return move != NULL;
    game_state *next = thegame.execute_move(history[moves], move);
    sfree(move);
    if (next && next != history[moves]) {
        history = sresize(history, moves + 2, game_state *);
        history[++moves] = next;
        thegame.changed_state(ui, history[moves - 1], next);
    }
    return true;
}

/* `phase` is 0 to press, 1 to drag and 2 to release. `button` is as in a MouseEvent. */
static int mouse_code(int phase, int button)
{
    return (int[]){LEFT_BUTTON, LEFT_DRAG, LEFT_RELEASE}[phase] + button;
}

EXPORT(mouse) bool mouse(int x, int y, int phase, int button)
{
    return feed(x, y, mouse_code(phase, button));
}

EXPORT(character) bool character(int code, bool on_keypad)
{
    return feed(-1, -1, code | (on_keypad ? MOD_NUM_KEYPAD : 0));
}

EXPORT(cursor) bool cursor(int index)
{
    int codes[] = {CURSOR_UP, CURSOR_DOWN, CURSOR_LEFT, CURSOR_RIGHT, CURSOR_SELECT};
    return feed(-1, -1, codes[index]);
}

EXPORT(undo) bool undo(void)
{
    if (!moves || get_outcome())
        return false;
    thegame.changed_state(ui, history[moves], history[moves - 1]);
    thegame.free_game(history[moves--]);
    return true;
}

/* For the adapter's solution(). Both look at the puzzle as it was dealt, and change nothing. */

EXPORT(answer) const char *answer(void)
{
    const char *error = NULL;
    return thegame.solve(history[0], history[0], aux, &error);
}

/* The move that a click would make. It lasts until the next call. */
EXPORT(probe) const char *probe(int x, int y, int button)
{
    static char *found;
    game_ui *scratch = thegame.new_ui(history[0]);
    sfree(found);
    found = NULL;
    for (int phase = 0; phase <= 2 && !found; phase += 2) {
        int code = mouse_code(phase, button);
        char *move = thegame.interpret_move(history[0], scratch, drawstate, x, y, code);
        found = move && *move ? move : NULL;
    }
    thegame.free_ui(scratch);
    return found ? found : "";
}
