"""Calls a game's judge. The file that is named holds the question, and then the verdict."""

import json
import os
import sys
import traceback
import types
from pathlib import Path


def plain(value: object) -> object:
    """Sets and numpy's values, which judges often return, as JSON has them."""
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=repr)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"judge() gave a {type(value).__name__}, which is not JSON")


def main() -> None:
    file = Path(sys.argv.pop())
    given = json.loads(file.read_text())
    sys.path[0] = str(Path.cwd())
    module = sys.modules["judge"] = types.ModuleType("judge")
    module.__file__ = str(Path.cwd() / "judge.py")
    exec(compile(given["source"], "judge.py", "exec"), vars(module))
    if not callable(getattr(module, "judge", None)):
        raise TypeError("it must define judge(ending)")
    verdict = module.judge(given["ending"])
    file.write_text(json.dumps({"verdict": verdict}, default=plain, allow_nan=False))


try:
    main()
except BaseException as error:
    frames = [each for each in traceback.extract_tb(error.__traceback__) if each[0] != __file__]
    places = "".join(f" ({Path(each[0]).name}, line {each[1]})" for each in frames[:1])
    sys.stderr.write(f"{type(error).__name__}: {error}"[:1000] + places)
sys.stderr.flush()
# Threads that the judge left running must not hold up the verdict.
os._exit(0)
