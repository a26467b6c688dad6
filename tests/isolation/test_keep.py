"""An agent's writable working folder, and the files that it leaves for its record."""

import io
import os

import pytest

from harness.core.limits import SandboxLimits
from harness.isolation import layout
from harness.isolation.ports import Program


@pytest.fixture
def left_by(backend, tmp_path):
    """Runs a script, kills it once it is through, and gives what was kept and what was not."""

    async def run(script, **program):
        command = "sh", "-ec", f"{script}\necho through; sleep 99"
        sandbox = await backend.start(Program(command, keeps=True, **program), SandboxLimits())
        try:
            sandbox.log_to(log := io.BytesIO())
            sandbox.keep_to(kept := tmp_path / "kept")
            assert await sandbox.read_line(100) == b"through", log.getvalue()
        finally:
            await sandbox.destroy()
        assert not any(path.is_symlink() for path in kept.rglob("*"))
        files = (path for path in kept.rglob("*") if not path.is_dir())
        notes = "".join(path.read_text() for path in tmp_path.glob("kept.log"))
        return {str(path.relative_to(kept)): path.read_bytes() for path in files}, notes

    return run


async def test_the_working_folder_is_writable_and_the_agents_own_files_are_not(left_by):
    script = """
        mkdir logs; cat 'a b' lib/c > logs/new; echo $MINE >> logs/new; cp -r logs $FOGBOX_KEEP
        for each in 'a b' lib/c lib/d; do if (echo > "$each"); then exit 1; fi; done
        if head -c 65M /dev/zero > big; then exit 1; fi
    """
    kept = await left_by(script, files={"a b": b"1", "lib/c": b"2"}, env={"MINE": "3"})
    assert kept == ({"logs/new": b"123\n"}, "")


async def test_only_plain_files_are_kept_and_no_link_is_followed(left_by, tmp_path):
    (tmp_path / "private").write_text("private")
    script = f"""
        cd /keep; echo hi > plain; mkfifo pipe; touch "$(printf 'a\\033b')"
        ln -s {tmp_path}/private file; ln -s {tmp_path} folder; ln -s /etc/passwd inner
    """
    kept, notes = await left_by(script)
    assert kept == {"plain": b"hi\n"}
    names = [line.split("'")[1] for line in notes.splitlines()]
    # gVisor keeps a pipe to itself.
    assert names[:4] == ["a\\x1bb", "file", "folder", "inner"]
    assert names[4:] == ["pipe"] * (not os.environ.get("FOGBOX_DOCKER_RUNTIME"))


async def test_kept_files_are_capped_in_size(left_by):
    script = """
        cd /keep; if head -c 33M /dev/zero > full; then exit 1; fi; rm full
        echo > a; dd if=/dev/zero of=sparse bs=1 count=0 seek=1T
    """
    kept, notes = await left_by(script)
    assert list(kept) == ["a"] and "'sparse' and all after it: past the limit of 32 MB" in notes


async def test_kept_files_are_capped_in_count(left_by):
    kept, notes = await left_by("cd /keep; seq 1100 | xargs touch")
    assert len(kept) == layout.KEEP_FILES and "limit of 1000 files" in notes


async def test_files_outlast_a_program_that_exits(backend, tmp_path):
    program = Program(("sh", "-c", "echo last > /keep/words; exit 3"), keeps=True)
    sandbox = await backend.start(program, SandboxLimits())
    sandbox.keep_to(tmp_path / "kept")
    assert (await sandbox.finish(20)).code == 3
    await sandbox.destroy()
    assert (tmp_path / "kept/words").read_text() == "last\n"
