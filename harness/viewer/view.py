"""The viewer from Python. The command line calls this too."""

from collections.abc import Callable
from pathlib import Path

from harness.viewer.address import Address
from harness.viewer.folder import Folder


def view(path: str | Path, on_ready: Callable[[str], None], *, port: int = 0) -> None:
    """Serves a folder until interrupted. `on_ready` is given the address to open."""
    folder, address = Folder.open(path), Address.open(port)
    with address.listener:
        on_ready(address.url)
        # Loaded while the user reaches for the link.
        import asyncio

        from harness.base.blocking import run_to_end
        from harness.viewer.pages import Pages
        from harness.viewer.server import serving

        async def serve() -> None:
            async with serving(address, Pages(folder).routes()):
                await asyncio.Event().wait()

        run_to_end(serve())
