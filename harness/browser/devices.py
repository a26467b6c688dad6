"""A page's keyboard and mouse. Events gather in a batch, and `flush` sends them together."""

import asyncio
from typing import TYPE_CHECKING, Any

from harness.browser.keys import MODIFIER_BITS, Key, find_key

if TYPE_CHECKING:
    from harness.browser.tab import Tab

_BUTTON_BITS = {"none": 0, "left": 1, "right": 2, "middle": 4}
_SHIFT = MODIFIER_BITS["Shift"]
# The browser holds these back until a frame comes, or until another kind of event follows.
_WAIT_FOR_FRAME = ("mouseMoved", "mouseWheel")
_FRAME_RETRY_SECONDS = 0.005
_BATCH = 64


class Devices:
    def __init__(self, tab: "Tab") -> None:
        self.x = self.y = 0.0
        self._tab = tab
        self._keys: list[Key] = []
        self._button = "none"
        self._batch: list[tuple[str, dict[str, Any]]] = []
        self._dragged: dict[str, Any] | None = None
        self._has_entered = False
        tab.on("Input.dragIntercepted", self._begin_native_drag)

    @property
    def event_details(self) -> dict[str, Any]:
        """The buttons and modifiers held, as a DOM mouse event has them."""
        held = {key.key for key in self._keys}
        names = {"Alt": "altKey", "Control": "ctrlKey", "Meta": "metaKey", "Shift": "shiftKey"}
        place = {"clientX": self.x, "clientY": self.y, "buttons": _BUTTON_BITS[self._button]}
        return place | {flag: name in held for name, flag in names.items()}

    def key_down(self, name: str) -> None:
        key = find_key(name)
        if key.shifted and self._modifiers & _SHIFT:
            key = find_key(key.shifted)
        self._keys.append(key)
        text = "" if self._modifiers & ~_SHIFT else key.text
        self._key_event("keyDown" if text else "rawKeyDown", key, text=text, unmodifiedText=text)

    def release_keys(self) -> None:
        while self._keys:
            self._key_event("keyUp", self._keys.pop())

    def type(self, character: str) -> None:
        if ord(character) > 0xFFFF:
            self._batch.append(("Input.insertText", {"text": character}))
        else:
            self.key_down(character)
            self.release_keys()

    def move(self, x: float, y: float) -> None:
        width, height = self._tab.viewport
        self.x, self.y = min(max(x, 0), width - 1), min(max(y, 0), height - 1)
        if self._dragged:
            self._drag_event("dragOver")
        else:
            self._mouse_event("mouseMoved", button=self._button)

    def button_down(self, button: str, count: int = 1) -> None:
        self._button = button
        self._mouse_event("mousePressed", button=button, clickCount=count)

    def button_up(self, count: int = 1) -> None:
        button, self._button = self._button, "none"
        if self._dragged:
            self._drag_event("dragOver")
            self._drag_event("drop")
            self._dragged = None
        else:
            self._mouse_event("mouseReleased", button=button, clickCount=count)

    def wheel(self, dx: float, dy: float) -> None:
        self._mouse_event("mouseWheel", deltaX=dx, deltaY=dy)

    async def flush(self) -> None:
        """Send the batch, and wait until the page has handled every event."""
        while self._batch:
            batch, self._batch = self._batch[:_BATCH], self._batch[_BATCH:]
            handled = asyncio.gather(*(self._tab.send(*call) for call in batch))
            try:
                if any(params.get("type") == "mouseWheel" for _, params in batch) or (
                    batch[-1][1].get("type") in _WAIT_FOR_FRAME
                ):
                    await self._draw_until(handled)
                await handled
            finally:
                if not handled.cancel() and not handled.cancelled():
                    handled.exception()

    async def _draw_until(self, handled: asyncio.Future[Any]) -> None:
        await asyncio.sleep(0)  # The events go first.
        if self._tab.process.controls_frames:
            # A frame would overtake them, unless a call has been to the page and back first.
            await self._tab.send("Runtime.evaluate", {"expression": "0"})
        while self._tab.process.controls_frames and not handled.done():
            await self._tab.draw()
            await asyncio.wait([handled], timeout=_FRAME_RETRY_SECONDS)

    @property
    def _modifiers(self) -> int:
        return sum({MODIFIER_BITS.get(key.key, 0) for key in self._keys})

    def _key_event(self, kind: str, key: Key, **more: str) -> None:
        params = {
            "type": kind,
            "key": key.key,
            "code": key.code,
            "windowsVirtualKeyCode": key.number,
            "location": int(key.key in MODIFIER_BITS),
            "modifiers": self._modifiers | (_SHIFT if key.needs_shift else 0),
        }
        self._batch.append(("Input.dispatchKeyEvent", params | more))

    def _mouse_event(self, kind: str, **more: object) -> None:
        params = self._pointer(kind) | {"buttons": _BUTTON_BITS[self._button]}
        self._batch.append(("Input.dispatchMouseEvent", params | more))

    def _drag_event(self, kind: str) -> None:
        if not self._has_entered:
            self._has_entered = True
            self._drag_event("dragEnter")
        params = self._pointer(kind) | {"data": self._dragged}
        self._batch.append(("Input.dispatchDragEvent", params))

    def _pointer(self, kind: str) -> dict[str, Any]:
        return {"type": kind, "x": self.x, "y": self.y, "modifiers": self._modifiers}

    def _begin_native_drag(self, event: dict[str, Any]) -> None:
        # Files stay out: dropping one would hand the page a file of the host.
        self._dragged = event["data"] | {"files": []}
        self._has_entered = False
