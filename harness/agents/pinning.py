"""Fixes what an agent names only loosely: its image's tag, and its requirements' versions."""

from dataclasses import replace

from harness.agents.load import Agent
from harness.isolation.cache import digest_of


def pinned(agent: Agent) -> Agent:
    """The agent with the image or versions that its names mean now, which join its hash."""
    program = agent.program
    if program.image:
        from harness.isolation.images import image_id

        program = replace(program, image=image_id(program.image))
    elif program.requirements:
        from harness.isolation.wheels import exact_versions

        program = replace(program, requirements=exact_versions(program.requirements))
    else:
        return agent
    runs_on = (program.image,) if program.image else program.requirements
    digest = f"sha256:{digest_of([agent.hash, *runs_on])}"
    return replace(agent, program=program, hash=digest, runs_on=runs_on, unpinned_hash=agent.hash)
