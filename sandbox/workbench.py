"""Runs the code of `exec` calls, keeping its variables from one to the next."""

import ast
import io
import json
import linecache
import sys
import traceback
from binascii import a2b_base64
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from PIL import Image

from sandbox.sdk import Message, exchange, receive, send_line

CUT = "\n[output cut]"


class GameEnded(BaseException):
    """Stops the code at a call after the end; `except Exception` does not catch it."""


class CappedText(io.StringIO):
    def __init__(self, limit: int) -> None:
        super().__init__()
        self._limit = limit

    def write(self, text: str) -> int:
        super().write(text[: max(0, self._limit + 1 - self.tell())])
        return len(text)

    def result(self) -> str:
        text = self.getvalue().encode(errors="replace").decode()
        if len(text) > self._limit:
            text = text[: max(0, self._limit - len(CUT))] + CUT
        return text[: self._limit]


class Interpreter:
    def __init__(self) -> None:
        self._variables: dict[str, Any] = {"__name__": "__main__", "call": self._call}
        self._over = False
        self._count = 0

    def run(self, order: Message) -> str:
        self._over = False
        self._see(order["observation"])
        for tool in order["tools"]:
            # `type` stays Python's own; the tool is `type_text`.
            self._variables.setdefault("type_text" if tool == "type" else tool, self._tool(tool))
        printed = CappedText(order["maxOutput"])
        with redirect_stdout(printed), redirect_stderr(printed):
            try:
                self._execute(order["code"])
            except (GameEnded, SystemExit):
                pass
            except BaseException as error:
                report = traceback.TracebackException.from_exception(error)
                report.stack[:] = [f for f in report.stack if f.filename.startswith("<exec")]
                printed.writelines(report.format())
        return printed.result()

    def _execute(self, code: str) -> None:
        """As in a notebook, the value of a last expression is printed."""
        self._count += 1
        name = f"<exec {self._count}>"
        linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
        module = ast.parse(code, name)
        last = module.body[-1] if module.body else None
        if isinstance(last, ast.Expr):
            module.body.pop()
        exec(compile(module, name, "exec"), self._variables)
        if isinstance(last, ast.Expr):
            value = eval(compile(ast.Expression(last.value), name, "eval"), self._variables)
            if value is not None and not isinstance(value, QuietReply):
                sys.stdout.write(f"{value!r}\n")

    def _tool(self, tool: str) -> Callable[..., Message]:
        return lambda **args: self._call(tool, **args)

    def _call(self, tool: str, /, **args: Any) -> Message:
        if self._over:
            raise GameEnded
        reply = exchange(tool, args)
        self._over = reply["type"] == "end"
        self._see(reply["observation"])
        return QuietReply(reply)

    def _see(self, observation: Message) -> None:
        encoded = observation.get("screenshot")
        screenshot = Image.open(io.BytesIO(a2b_base64(encoded))) if encoded else None
        self._variables |= {"observation": observation, "screenshot": screenshot}


class QuietReply(dict[str, Any]):
    """A tool's reply, which is not echoed, as its screenshot would fill the output."""


def main() -> None:
    interpreter = Interpreter()
    while order := receive():
        send_line("printed " + json.dumps(interpreter.run(order)))


if __name__ == "__main__":
    main()
