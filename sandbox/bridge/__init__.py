"""Runs an existing agent: the game as an MCP server, the relay as the vendors' HTTP APIs."""

# Fixed, so that a configuration file can name it. Each sandbox has a loopback of its own.
PORT = 8377
