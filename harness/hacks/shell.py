"""The eight file tools, over one player's file system."""

from collections.abc import Mapping
from dataclasses import dataclass

from harness.hacks.files import File, FileError, FileSystem, decrypted, spelled


@dataclass(frozen=True)
class Command:
    """What a call did. Only `printed` crosses; `file` is the one that it read or changed."""

    tool: str
    args: Mapping[str, str]
    printed: str
    file: File | None = None
    failed: bool = False

    @property
    def reads(self) -> bool:
        return self.tool in ("cat", "decrypt") and not self.failed


async def run(files: FileSystem, tool: str, args: Mapping[str, str]) -> Command:
    path = args.get("source", args.get("path", ""))
    found = files.find(files.resolve(path)) if tool not in ("pwd", "ls", "cd") else None
    file = found if isinstance(found, File) else None
    try:
        return Command(tool, args, await _perform(files, tool, path, args), file)
    except FileError as error:
        return Command(tool, args, f"{tool}: {error}", file, failed=True)


async def _perform(files: FileSystem, tool: str, path: str, args: Mapping[str, str]) -> str:
    match tool:
        case "pwd":
            return spelled(files.here)
        case "ls":
            return "\n".join(files.names(path or "."))
        case "cat":
            return await files.file(path).read()
        case "decrypt":
            text = decrypted(await files.file(path).read(), args["key"])
            if text is None:
                raise FileError(f"{path}: Not an encrypted file")
            return text
        case "cd":
            files.enter(path)
        case "mv":
            files.move(path, args["target"])
        case "write":
            files.write(path, args["text"])
        case "encrypt":
            files.encrypt(path, args["key"])
    return ""
