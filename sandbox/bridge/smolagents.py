"""smolagents keeps only the first part of a tool's result, and so would never see a screenshot."""

import json

from sandbox.bridge import wire
from sandbox.describe import Json


def is_its_request(request: Json) -> bool:
    """By two words that the system prompts of both its agents hold."""
    first = request["messages"][0] if request.get("messages") else {}
    prompt = json.dumps(first.get("content")) if first.get("role") == "system" else ""
    return "final_answer" in prompt and "Observation:" in prompt


def with_screenshot(request: Json, screenshot: str | None) -> Json | None:
    """Its request with the latest frame at the end, or None where there is nothing to add."""
    if not screenshot or not is_its_request(request):
        return None
    contents = (message.get("content") for message in request["messages"])
    parts = (part for content in contents if isinstance(content, list) for part in content)
    if any(part["type"] == "image_url" for part in parts):
        return None
    frame = [wire.text("The screen now:"), wire.image(f"data:image/png;base64,{screenshot}")]
    return request | {"messages": [*request["messages"], {"role": "user", "content": frame}]}
