export CODEX_HOME="$PWD/home"
mkdir -p "$CODEX_HOME"
cat > "$CODEX_HOME/config.toml" <<END
model_provider = "fogbox"
[analytics]
enabled = false
[model_providers.fogbox]
name = "fogbox"
base_url = "$OPENAI_BASE_URL"
env_key = "OPENAI_API_KEY"
[mcp_servers.game]
url = "$FOGBOX_MCP_URL"
END
exec installed/bin/codex exec --skip-git-repo-check -- "$FOGBOX_GOAL"
