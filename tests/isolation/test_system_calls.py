"""The list of system calls is right, ordinary programs run under it, and the rest is denied."""

import ctypes.util
import io

import pytest

from harness.core.limits import SandboxLimits
from harness.isolation.ports import Program
from harness.isolation.seccomp import system_calls

ORDINARY = """
import asyncio, getpass, multiprocessing, os, pty, shutil, socket, sqlite3, subprocess, uuid
from concurrent.futures import ThreadPoolExecutor
import numpy

database = sqlite3.connect("/tmp/a.db")
database.executescript("pragma journal_mode=wal; create table t(a); insert into t values (1)")
shutil.copy2("/tmp/a.db", "/tmp/b.db")
assert list(ThreadPoolExecutor(2).map(abs, [-1, -2])) == [1, 2]
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(abs, [-3]) == [3]
script = "cd /tmp; mkfifo f; ls -l | sort >/dev/null; cp -a a.db c; timeout 9 sleep 0; id -u"
assert subprocess.check_output(["bash", "-ec", script]) == b"65534\\n"

async def serve():
    server = await asyncio.start_server(lambda _, out: out.write(b"hi"), "127.0.0.1")
    reader, _ = await asyncio.open_connection("localhost", server.sockets[0].getsockname()[1])
    assert await reader.read(2) == b"hi"
    assert await (await asyncio.create_subprocess_exec("true")).wait() == 0

asyncio.run(serve())
pty.openpty(), uuid.uuid4(), getpass.getuser(), numpy.linalg.inv(numpy.eye(3))
"""
RESTRICTED = """
import errno, socket
for family in socket.AF_VSOCK, socket.AF_ALG:
    try:
        socket.socket(family)
    except OSError as error:
        assert error.errno in (errno.ENOSYS, errno.EPERM), error
    else:
        raise SystemExit(family)
"""


@pytest.mark.parametrize("source", [ORDINARY, RESTRICTED], ids=["ordinary", "restricted"])
async def test_ordinary_programs_run_and_other_socket_families_are_denied(backend, source):
    sandbox = await backend.start(Program(("python", "-c", source)), SandboxLimits())
    try:
        sandbox.log_to(log := io.BytesIO())
        assert (await sandbox.finish(60)).code == 0, log.getvalue().decode()
    finally:
        await sandbox.destroy()


def test_the_numbers_are_those_of_libseccomp():
    if not (found := ctypes.util.find_library("seccomp")):
        pytest.skip("libseccomp is not installed")
    resolve = ctypes.CDLL(found).seccomp_syscall_resolve_name_arch
    listed = [each for table in system_calls().values() for each in table.items()]
    assert len(dict(listed)) == len(listed)
    for name, entry in listed:
        known = [resolve(ctypes.c_uint32(each), name.encode()) for each in (0xC000003E, 0xC00000B7)]
        numbers = entry["numbers"] if isinstance(entry, dict) else entry
        # The library may be older than a call. Since Linux 5.1, all architectures share numbers.
        is_newer = known == [-1, -1] and numbers[0] == numbers[1] > 423
        assert is_newer or numbers == [max(each, -1) for each in known], name
