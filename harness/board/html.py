"""A report as one page that needs no script, font or network."""

from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from harness.base.terminal import inert
from harness.board import columns, cost_plot, hack_grids, hack_plots, task_grids
from harness.board.model import BoardReport

_TEMPLATES = Path(__file__).parent / "templates"
STYLE = (_TEMPLATES / "board.css").read_text(encoding="utf-8")


def render_body(report: BoardReport) -> str:
    """The boards alone, to be shown with `STYLE` inside another page."""
    return _environment().get_template("body.html").render(report=report)


def render_page(report: BoardReport) -> str:
    """The whole page. It carries the report as data too, which is what `confirm` reads."""
    page = _environment().get_template("page.html")
    return page.render(body=Markup(render_body(report)), style=Markup(STYLE), report=report)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: inert(value) if type(value) is str else value,
    )
    environment.globals |= {"columns": columns, "hack_grids": hack_grids, "plots": hack_plots}
    environment.globals["task_grids"] = task_grids
    environment.globals["cost_plots"] = cost_plot.cost_plots
    environment.filters["percent"] = columns.percent
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
