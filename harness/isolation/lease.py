"""What one sandbox holds on the host, written down first so that a crash cannot lose it."""

import os
import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from harness.isolation.cache import cache_folder
from harness.isolation.cgroups import remove_group
from harness.isolation.owner import is_dead, owner_of


@dataclass(frozen=True)
class Lease:
    """A file `NAME.OWNER` that lists control groups."""

    file: Path

    @classmethod
    def take(cls) -> "Lease":
        file = cache_folder("live") / f"{secrets.token_hex(8)}.{owner_of(os.getpid())}"
        file.touch(0o600, exist_ok=False)
        return cls(file)

    @property
    def name(self) -> str:
        return f"fogbox-{self.file.stem}"

    def add_group(self, group: Path) -> None:
        with self.file.open("a") as file:
            file.write(f"{group}\n")

    def release(self) -> None:
        with suppress(FileNotFoundError):
            groups = [Path(line) for line in self.file.read_text().splitlines()]
            removed = [remove_group(group) for group in groups if group.name == self.name]
            if all(removed):
                self.file.unlink()


def release_orphans() -> list[str]:
    leases = [Lease(file) for file in cache_folder("live").glob("*.*")]
    orphans = [lease for lease in leases if is_dead(lease.file.suffix[1:])]
    for lease in orphans:
        lease.release()
    return [lease.name for lease in orphans]
