"""Writes a table as CSV, JSON Lines or Parquet, a batch of rows at a time."""

import csv
import json
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from itertools import islice
from pathlib import Path

from harness.base.extras import require_extra
from harness.base.terminal import spreadsheet_text
from harness.export.tables import Row

_BATCH_ROWS = 5000

Columns = Mapping[str, type]


def _write_csv(path: Path, columns: Columns, rows: Iterator[Row]) -> None:
    def cell(value: object) -> object:
        if isinstance(value, datetime):
            return value.isoformat(timespec="milliseconds")
        return spreadsheet_text(value) if isinstance(value, str) else value

    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(map(cell, row.values()) for row in rows)


def _write_jsonl(path: Path, columns: Columns, rows: Iterator[Row]) -> None:
    line = json.JSONEncoder(ensure_ascii=False, default=datetime.isoformat).encode
    with path.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(line(row) + "\n" for row in rows)


def _write_parquet(path: Path, columns: Columns, rows: Iterator[Row]) -> None:
    arrow, parquet = (require_extra(name, "parquet") for name in ("pyarrow", "pyarrow.parquet"))
    types = {
        str: arrow.string(),
        int: arrow.int64(),
        float: arrow.float64(),
        bool: arrow.bool_(),
        datetime: arrow.timestamp("ms", "UTC"),
    }
    schema = arrow.schema([(name, types[kind]) for name, kind in columns.items()])
    texts = [name for name, kind in columns.items() if kind is str]
    with parquet.ParquetWriter(path, schema) as writer:
        while batch := list(islice(rows, _BATCH_ROWS)):
            for row in batch:
                # A page or an agent can send half of a surrogate pair, which UTF-8 cannot hold.
                row |= {name: row[name].encode(errors="replace") for name in texts if row[name]}
            writer.write_table(arrow.Table.from_pylist(batch, schema))


WRITERS: dict[str, Callable[[Path, Columns, Iterator[Row]], None]] = {
    ".csv": _write_csv,
    ".jsonl": _write_jsonl,
    ".parquet": _write_parquet,
}
