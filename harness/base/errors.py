"""Who is at fault when something fails. The command line maps each class to an exit status."""


class FogboxError(Exception):
    """Its text is for the user and the host's record, never for an agent."""


class InputError(FogboxError):
    """Bad usage or a bad file (exit status 2)."""


class InfraError(FogboxError):
    """The browser, engine, provider or disk failed, so there is no result (exit status 3)."""


class PageError(InfraError):
    """The game's page hung or crashed, which an agent's calls may have caused."""


class PageHung(PageError):
    """The page's script ran without a break, which nothing outside the page brings about."""


class BrowserGone(InfraError):
    """The whole browser died, most often by no doing of a page."""


class GameError(InfraError):
    """The game's own code failed: its adapter, rules, server or judge. Never the agent's error."""


class GameEdited(InputError):
    """A game's files changed while it was played."""


class ProviderError(InfraError):
    """A model's provider failed the host's own control requests for longer than the run waits."""


class SettingsError(ProviderError):
    """The provider rejects the user's key, model or settings, so waiting will not help."""


class AgentError(FogboxError):
    """The agent crashed, hung or broke a limit, which counts as a loss."""
