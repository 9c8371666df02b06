#!/usr/bin/env python3
"""Times `ht transcript` on generated sessions, and `pi --export` on the same files.

Usage: benches/transcript.py HT PI [MEGABYTES...]
"""

import fcntl
import json
import os
import pty
import random
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

RUNS = 3
SOURCES = sorted(Path(__file__).parent.parent.glob("mux/src/**/*.rs"))
PROSE = sorted(Path(__file__).parent.parent.glob("docs/*.md"))


def append(path: Path, number: int, message: dict[str, object]) -> None:
    record = {"type": "message", "id": f"{number:08x}", "parentId": f"{number - 1:08x}" if number else None}
    with path.open("a") as file:
        timestamp = {"timestamp": "2027-01-01T00:00:00.000Z"}
        print(json.dumps(record | timestamp | {"message": message | {"timestamp": number}}), file=file)


def generate(path: Path, size: float) -> int:
    """Turns of a prompt, three reads of this project's source and an answer from its docs. Gives the next number."""
    pick, number = random.Random(1), 0
    usage = {"input": 9, "output": 9, "cacheRead": 0, "cacheWrite": 0, "totalTokens": 18, "cost": {"total": 0.001}}
    reply = {"role": "assistant", "provider": "p", "model": "m", "usage": usage}
    path.write_text(json.dumps({"type": "session", "version": 3, "id": "s", "cwd": str(path.parent)}) + "\n")
    while path.stat().st_size < size:
        turn: list[dict[str, object]] = [{"role": "user", "content": pick.choice(PROSE).read_text()[:200]}]
        for source in pick.sample(SOURCES, 3):
            call = {"type": "toolCall", "id": source.name, "name": "read", "arguments": {"path": source.name}}
            content = [{"type": "text", "text": source.read_text()}]
            turn.append(reply | {"content": [call], "stopReason": "toolUse"})
            turn.append({"role": "toolResult", "toolCallId": source.name, "toolName": "read", "content": content})
        turn.append(reply | {"content": [{"type": "text", "text": pick.choice(PROSE).read_text()[:1500]}]})
        for message in turn:
            append(path, number, message)
            number += 1
    return number


def run(command: list[str], env: dict[str, str]) -> tuple[float, float]:
    """Milliseconds, and the peak memory in megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return (time.perf_counter() - start) * 1000, usage.ru_maxrss / 1024


def view(ht: str, path: Path, number: int, env: dict[str, str]) -> tuple[float, float]:
    """Milliseconds until the last entry shows, and until one that is appended does."""
    master, terminal = pty.openpty()
    fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack("HHHH", 45, 120, 0, 0))

    def until(word: str, start: float) -> float:
        seen = b""
        while word.encode() not in seen:
            seen += os.read(master, 65536)
        return (time.perf_counter() - start) * 1000

    append(path, number, {"role": "user", "content": "§" * 9})
    start = time.perf_counter()
    process = subprocess.Popen([ht, "transcript", "view", path], env=env, preexec_fn=lambda: os.login_tty(terminal))
    shown = until("§" * 9, start)
    time.sleep(0.1)
    start = time.perf_counter()
    append(path, number + 1, {"role": "user", "content": "¶" * 9})
    appended = until("¶" * 9, start)
    process.terminate()
    process.wait()
    return shown, appended


def main(ht: str, pi: str, *sizes: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "PATH": os.environ["PATH"], "HT_SOCKET_PATH": f"{home}/none"}
        env |= {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1"}
        path, page = Path(home, "session.jsonl"), Path(home, "page.html")
        for size in sizes or ("0.02", "5", "50"):
            number, runs = generate(path, float(size) * 1e6), []
            for again in range(RUNS):
                ours = run([ht, "transcript", "export", str(path), "--output", str(page)], env)
                page.unlink()
                theirs = run([pi, "--export", str(path), str(page)], env)
                page.unlink()
                runs.append(ours + theirs + view(ht, path, number + 2 * again, env))
            line = "export {:.1f} ms, {:.0f} MB; pi {:.0f} ms, {:.0f} MB; end shown {:.1f} ms; append {:.1f} ms"
            print(f"{path.stat().st_size / 1e6:.2f} MB:", line.format(*map(statistics.median, zip(*runs))))


main(*sys.argv[1:])
