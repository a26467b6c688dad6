"""A program that joins a process's network and hands out sockets of it, one for each byte read.

A socket stays in the network where it was made, so the host can listen there with no relay. Only
a process with one thread may join, which the host is not. Standard library only.
"""

import ctypes
import fcntl
import os
import socket
import sys

_NS_GET_USERNS = 0xB701


def serve(pid: str) -> None:
    network = os.open(f"/proc/{pid}/ns/net", os.O_RDONLY)
    libc = ctypes.CDLL(None, use_errno=True)
    for namespace in (fcntl.ioctl(network, _NS_GET_USERNS), network):
        if libc.setns(namespace, 0):
            sys.exit(f"Cannot join the browser's network: {os.strerror(ctypes.get_errno())}")
    with socket.socket(fileno=0) as host:
        while host.recv(1):
            with socket.socket() as made:
                socket.send_fds(host, [b"!"], [made.fileno()])


if __name__ == "__main__":
    serve(sys.argv[1])
