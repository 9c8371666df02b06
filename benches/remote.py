#!/usr/bin/env python3
"""Times a key's echo and counts a flood's bytes, for `tau --remote` and for tmux, through one sshd on loopback.

Takes tau, tmux, ssh, sshd and ssh-keygen from PATH. Usage: benches/remote.py [MEGABYTES]
"""

import contextlib
import fcntl
import os
import pty
import random
import select
import shlex
import shutil
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator
from pathlib import Path

COLS, ROWS = 200, 50
KEYS = 150
PATIENCE = 60
# Each key is a character that is in nothing else on the screen.
LETTERS = "αβγδεζηθ"
PANE = """#!/bin/sh
echo ready; cat; cat "$HOME/flood"; printf '\\n\\n★\\n'; exec cat
"""


class Terminal:
    """A program on a PTY that answers only the query for device attributes."""

    def __init__(self, words: list[str], env: dict[str, str]) -> None:
        self.pid, self.master = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLS, 0, 0))
            os.execvpe(words[0], words, env)

    def read(self, seconds: float) -> bytes:
        data = os.read(self.master, 1 << 16) if select.select([self.master], [], [], seconds)[0] else b""
        if b"\x1b[c" in data:
            os.write(self.master, b"\x1b[?62;22c")
        return data

    def until(self, text: str) -> int:
        """Gives how many bytes came."""
        count, recent = 0, b""
        while text.encode() not in recent:
            data = self.read(PATIENCE)
            if not data:
                sys.exit(f"{text} did not appear")
            count, recent = count + len(data), recent[-16:] + data
        return count

    def settle(self, seconds: float) -> None:
        while self.read(seconds):
            pass

    def echo(self, key: str) -> float:
        began = time.perf_counter()
        os.write(self.master, key.encode())
        self.until(key)
        return (time.perf_counter() - began) * 1000


@contextlib.contextmanager
def machine(home: Path) -> Iterator[dict[str, str]]:
    """Runs an sshd, and gives an environment in which `ssh far` reaches it."""
    for name in ("key", "host"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / name], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    env = {"HOME": str(home), "PATH": f"{home}:{os.environ['PATH']}", "LANG": "C.UTF-8", "HT_SOCKET_PATH": f"{home}/tau.socket"}
    variables = shlex.join(f"{name}={value}" for name, value in {**env, "SHELL": f"{home}/pane"}.items())
    files = {
        "sshd_config": f"ListenAddress 127.0.0.1:{port}\nHostKey {home}/host\nAuthorizedKeysFile {home}/key.pub\n"
        f"StrictModes no\nPidFile none\nSetEnv {variables}\n",
        # By default ssh sends keys on a 20 ms clock, which would hide all that is measured here.
        "ssh_config": f"HostName 127.0.0.1\nPort {port}\nIdentityFile {home}/key\nUserKnownHostsFile {home}/known\n"
        "IgnoreUnknown ObscureKeystrokeTiming\nObscureKeystrokeTiming no\n",
        "known": f"[127.0.0.1]:{port} {(home / 'host.pub').read_text()}",
        "ssh": f'#!/bin/sh\nexec {shutil.which("ssh")} -F {home}/ssh_config -o ControlPersist=1 "$@"\n',
        "pane": PANE,
    }
    for name, text in files.items():
        (home / name).write_text(text)
        (home / name).chmod(0o700)
    sshd = subprocess.Popen([Path(shutil.which("sshd") or "sshd").resolve(), "-D", "-f", home / "sshd_config"])
    try:
        while subprocess.run(["ssh", "-q", "far", "true"], env=env, stdin=subprocess.DEVNULL).returncode:
            if sshd.poll() is not None:
                sys.exit("sshd did not start")
        yield {**env, "TERM": "xterm-256color"}
    finally:
        for stop in (["tau", "stop"], ["tmux", "-S", f"{home}/tmux.socket", "kill-server"]):
            subprocess.run(stop, env=env, capture_output=True)
        sshd.terminate()


def main() -> None:
    megabytes = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    words = [f"{random.getrandbits(random.randint(8, 40)):x}" for _ in range(5000)]
    lines = "".join(" ".join(random.choices(words, k=random.randint(3, 20))) + "\n" for _ in range(20_000))
    with tempfile.TemporaryDirectory(prefix="tau-bench", dir="/tmp") as folder, machine(Path(folder)) as env:
        Path(folder, "flood").write_text((lines * megabytes)[: megabytes * 10**6])
        # A shared connection, as tau's is.
        ssh = ["ssh", "-t", "-o", "ControlMaster=auto", "-S"]
        commands = {
            "bare": [*ssh, f"{folder}/bare.link", "far", "pane"],
            "tau": ["tau", "--remote", "far"],
            "tmux": [*ssh, f"{folder}/tmux.link", "far", f"tmux -f /dev/null -S {folder}/tmux.socket"],
        }
        terminals = {name: Terminal(command, env) for name, command in commands.items()}
        for terminal in terminals.values():
            terminal.until("ready")
            terminal.settle(0.7)
        echoes: dict[str, list[float]] = {name: [] for name in terminals}
        for number in range(KEYS):
            for name, terminal in terminals.items():
                echoes[name].append(terminal.echo(LETTERS[number % len(LETTERS)]))
                terminal.settle(0.015)
        print("| | Echo p50, ms | Echo p95, ms | The flood's bytes, kB | Its time, s |\n|---|--:|--:|--:|--:|")
        for name, terminal in terminals.items():
            began = time.perf_counter()
            os.write(terminal.master, b"\r\x04")
            count, seconds = terminal.until("★"), time.perf_counter() - began
            cuts = statistics.quantiles(echoes[name], n=20)
            print(f"| {name} | {cuts[9]:.2f} | {cuts[18]:.2f} | {count / 1000:,.0f} | {seconds:.2f} |")
            os.close(terminal.master)


main()
