"""What runs in a game's own sandbox, beside its server. It needs only the standard library."""
