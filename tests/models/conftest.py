import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from harness.models import inquiry
from tests.models.provider import KEY, Provider


@pytest.fixture
async def provider(monkeypatch):
    """Every SDK is pointed at this one loopback server."""
    scripted = Provider()
    app = web.Application(client_max_size=2**26)
    app.router.add_post("/{path:.*}", scripted.handle)
    async with TestServer(app, host="127.0.0.1") as server:
        address = f"http://127.0.0.1:{server.port}"
        monkeypatch.setenv("OPENAI_BASE_URL", f"{address}/v1")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", address)
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", address)
        monkeypatch.delenv("GOOGLE_API_KEY", raising=False)
        for vendor in ("OPENAI", "ANTHROPIC", "GEMINI"):
            monkeypatch.setenv(f"{vendor}_API_KEY", KEY)
        monkeypatch.setattr(inquiry, "FIRST_DELAY_SECONDS", 0.001)
        monkeypatch.setattr(inquiry, "MAX_DELAY_SECONDS", 0.02)
        monkeypatch.setattr(inquiry, "WINDOW_SECONDS", 0.3)
        yield scripted
