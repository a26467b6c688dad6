"""The limits that a manifest sets on each sandbox."""

from pydantic import Field

from harness.base.declared import StrictModel


class SandboxLimits(StrictModel):
    memory_mb: int = Field(512, ge=32, le=262_144)
    processes: int = Field(64, ge=4, le=32_768, description="Processes and threads together.")
    disk_mb: int = Field(64, ge=1, le=65_536, description="The size of /tmp.")
    cpus: float = Field(1.0, ge=0.1, le=256)
    log_bytes: int = Field(1_048_576, ge=0, le=2**30, description="How much of stderr is kept.")
    stderr_bytes: int = Field(
        67_108_864, ge=0, le=2**36, description="More stderr than this ends the run."
    )
