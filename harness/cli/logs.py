"""Sends the host's logs to stderr. Only the command line configures logging."""

import logging
import sys

import structlog

from harness.base.terminal import inert


def log_to_stderr() -> None:
    render = structlog.dev.ConsoleRenderer(colors=False, pad_event_to=0)
    structlog.configure(
        processors=[structlog.processors.add_log_level, lambda *entry: inert(render(*entry))],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=lambda *_: structlog.PrintLogger(sys.stderr),
    )
