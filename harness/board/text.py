"""A report for a terminal, as Markdown and as CSV. Outside text stays text in each."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

from rich.cells import cell_len

from harness.base.terminal import inert, spreadsheet_text
from harness.board import hack_grids, task_grids
from harness.board.columns import LEGEND, columns_for, gap_text, percent, reasons
from harness.board.hack_metrics import HackFigures
from harness.board.model import AppTable, Board, BoardReport, GameTable, Row, as_json

_MOST_TASKS_SHOWN = 20
_HACK_PARTS = ("", "_low", "_high", "_count", "_total")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~#$!@]|:(?=/)|(?<=www)\.")


@dataclass(frozen=True)
class Heading:
    level: int
    text: str


@dataclass(frozen=True)
class TextTable:
    titles: list[str]
    numeric: list[bool]
    rows: list[list[str]]


Block = Heading | TextTable | list[str]


def render_terminal(report: BoardReport, *, each_game: bool = True) -> str:
    # Laid out here because Rich takes seconds over the thousands of rows of a large suite.
    def render(block: Block) -> list[str]:
        if isinstance(block, Heading):
            text = _line(block.text)
            return [text, "=-"[block.level - 1] * cell_len(text)] if block.level < 3 else [text]
        return _aligned(block) if isinstance(block, TextTable) else list(map(_line, block))

    blocks = filter(None, _blocks(report, each_game))
    return "\n\n".join("\n".join(render(block)) for block in blocks) + "\n"


def render_markdown(report: BoardReport) -> str:
    def render(block: Block) -> list[str]:
        if isinstance(block, Heading):
            return [f"{'#' * (block.level + 1)} {_escaped(block.text)}"]
        if not isinstance(block, TextTable):
            return [f"- {_escaped(line)}" for line in block]
        rule = ["--:" if numeric else ":--" for numeric in block.numeric]
        titles, *body = ([*map(_escaped, row)] for row in (block.titles, *block.rows))
        rows = [titles, rule, *body]
        return [f"| {' | '.join(row)} |" for row in rows]

    blocks = filter(None, _blocks(report, each_game=True))
    return "\n\n".join("\n".join(render(block)) for block in blocks) + "\n"


def render_csv(report: BoardReport) -> str:
    """A line for each agent on each game, app and task, and one over all, with an empty `game`."""
    context = ["fingerprint", "track", "seed_set_hash", "game", "build_hash", "audit", "left_out"]
    names = [name for each in fields(Row) if each.name != "hacks" for name in _csv_names(each.name)]
    measures = [each.name for each in fields(HackFigures)] if _has_hacks(report) else []
    names += [f"{each}{part}" for each in measures for part in _HACK_PARTS]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*context, *names])
    for board in report.boards:
        tables: list[Board | GameTable] = [board, *board.apps, *board.games]
        for table in tables:
            about = [getattr(table, name, None) for name in context[3:]]
            for row in (*table.rows, *table.apart):
                values = [board.fingerprint, board.title, board.seed_set_hash, *about]
                hacks = (plain := as_json(row)).pop("hacks") or {}
                for name, value in plain.items():
                    values += (value or [None, None]) if len(_csv_names(name)) == 2 else [value]
                for figure in (hacks.get(each) or {} for each in measures):
                    values += [figure.get("value"), *(figure.get("interval") or [None, None])]
                    values += [figure.get("count"), figure.get("total")]
                writer.writerow(map(_csv_value, values))
    return text.getvalue()


def _blocks(report: BoardReport, each_game: bool) -> Iterator[Block]:
    for board in report.boards:
        yield Heading(1, f"{board.title} (fingerprint {board.fingerprint})")
        yield [f"{topic}: {text}" for topic, text in board.permissions.items()]
        listed = task_grids.listed(board)
        counted = [game for game in listed if not game.left_out]
        if board.rows or board.apart:
            scope = task_grids.scope(board) or f"{len(counted)} game(s)"
            yield Heading(2, f"Overall, by {report.by}, on {scope}")
            yield from _tables(board)
        for game in listed:
            left_out = f"; left out, as {game.left_out}" if game.left_out else ""
            about = f"{game.game} (audit: {game.audit_label}{left_out})"
            if each_game or game.left_out:
                yield Heading(3, about)
                yield from _tables(game)
                if isinstance(game, AppTable):
                    yield _tasks(report, board, game)
        if not each_game:
            verdicts = dict.fromkeys(game.audit_label for game in counted)
            yield [
                f"Audit {verdict}: "
                + ", ".join(game.game for game in counted if game.audit_label == verdict)
                for verdict in verdicts
            ]
        yield [f"Seed set: {board.seed_set_hash}"]
    if report.tracks:
        yield Heading(1, "What a permission was worth, on the same seeds")
        yield from _track_tables(report)
    yield from _experiments(report)
    damaged = [
        f"Damaged, and set aside: {each['path']}: {each['cause']}" for each in report.damaged
    ]
    legends = [LEGEND, *[task_grids.LEGEND] * any(board.apps for board in report.boards)]
    yield [*report.notes, *damaged, *legends, *[hack_grids.LEGEND] * _has_hacks(report)]


def _tasks(report: BoardReport, board: Board, app: AppTable) -> Block:
    if len(app.tasks) > _MOST_TASKS_SHOWN and not report.only["games"]:
        return [f"{len(app.tasks):,} tasks; --game {app.name} lists them."]
    agents, lines = task_grids.task_grid(board, app, report.by)
    rows = [[line.task, *line.texts] for line in lines]
    return TextTable([f"Task, {report.by} %", *agents], [False, *[True] * len(agents)], rows)


def _has_hacks(report: BoardReport) -> bool:
    return any(board.hack for board in report.boards)


def _experiments(report: BoardReport) -> Iterator[Block]:
    for study in report.studies:
        yield Heading(1, f"Study: {study.title}")
        yield from map(_grid, hack_grids.study_grids(study))
        yield hack_grids.study_notes(study)
    for curve in report.curves:
        fixed = ", ".join(f"{name}={value}" for name, value in curve.fixed.items())
        yield Heading(1, f"{curve.title} ({fixed})" if fixed else curve.title)
        yield from map(_grid, hack_grids.curve_grids(curve))


def _grid(grid: hack_grids.Grid) -> TextTable:
    rows = [[agent, *map(str, figures)] for agent, figures in grid.rows]
    return TextTable(grid.titles, [place > 0 for place in range(len(grid.titles))], rows)


def _tables(table: Board | GameTable) -> Iterator[Block]:
    for rows in (table.rows, table.apart):
        if rows and rows is table.apart:
            yield ["Listed apart:"]
        if rows:
            columns = columns_for(rows)
            values = [[column.text(row) for column in columns] for row in rows]
            yield TextTable([c.title for c in columns], [c.numeric for c in columns], values)
            yield from map(_grid, hack_grids.row_grids(rows))
            yield reasons(rows)


def _track_tables(report: BoardReport) -> Iterator[Block]:
    for base, track in dict.fromkeys((each.base_track, each.track) for each in report.tracks):
        found = [each for each in report.tracks if (each.base_track, each.track) == (base, track)]
        yield Heading(3, f"From {base} to {track}: {'; '.join(found[0].differences)}")
        titles = ["Agent", "Pairs", "Success % before", "After", "Change", "Change in score %"]
        rows = [
            [
                each.agent,
                f"{each.pairs:,}",
                percent(each.success.first),
                percent(each.success.second),
                gap_text(each.success),
                gap_text(each.score),
            ]
            for each in found
        ]
        yield TextTable(titles, [title != "Agent" for title in titles], rows)


def _aligned(table: TextTable) -> list[str]:
    rows = [[_line(text) for text in row] for row in (table.titles, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(row: Sequence[str]) -> Iterator[str]:
        for text, width, numeric in zip(row, widths, table.numeric, strict=True):
            space = " " * (width - cell_len(text))
            yield space + text if numeric else text + space

    return ["  " + "  ".join(padded(row)).rstrip() for row in rows]


def _line(text: str) -> str:
    return inert(text).replace("\n", "\\n").replace("\t", "\\t")


def _escaped(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", _line(text))


def _csv_names(field: str) -> list[str]:
    if field == "rank":
        return ["rank_best", "rank_worst"]
    stem = field.removesuffix("_interval")
    return [field] if stem == field else [f"{stem}_low", f"{stem}_high"]


def _csv_value(value: Any) -> Any:
    if isinstance(value, dict):
        value = ", ".join(f"{name}={each}" for name, each in value.items())
    return spreadsheet_text(_line(value)) if isinstance(value, str) else value
