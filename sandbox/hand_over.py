"""python hand_over.py SOCKET FOLDER PREFIX COMMAND ...

Gives the host a descriptor of a folder in memory, which then outlives the sandbox, and becomes the
agent. The agent's variables arrive under a prefix, so that none of them can change what runs here.
"""

import os
import signal
import socket
import sys


def main() -> None:
    number, folder, prefix, *command = sys.argv[1:]
    with socket.socket(fileno=int(number)) as host:
        socket.send_fds(host, [b"\n"], [os.open(folder, os.O_RDONLY | os.O_DIRECTORY)])
    # Python ignores these two, and the agent would inherit that.
    for each in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(each, signal.SIG_DFL)
    for name in [name for name in os.environ if name.startswith(prefix)]:
        os.environ[name.removeprefix(prefix)] = os.environ.pop(name)
    os.execv(command[0], command)


if __name__ == "__main__":
    main()
