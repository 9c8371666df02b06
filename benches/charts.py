#!/usr/bin/env python3
"""Times `ht chart`, with tau, ht and node from the PATH.

usage: charts.py NODE_MODULES [list] [start] [widget]    where NODE_MODULES holds the pinned engine
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

CHART = """import { chart, final, script } from "@surprisal/hyperchart";
const step = (next: string) =>
  ({ kind: "state", action: script("sleep", ["%s"]), transitions: { DONE: next } }) as const;
export default chart({ kind: "chart", id: "bench", initial: "s0", states: { %s, s%d: final() } });
"""

# What the original host's runner does at each launch. It leaves out loading pi, which that runner also does.
ORIGINAL = """import * as runtime from "@surprisal/hyperchart/runtime";
const [chartPath, workDir] = process.argv.slice(1);
const runDir = await runtime.createRunDir(workDir, "bench", { rootDir: `${workDir}/original` });
const config = { runId: runDir.split("/").pop(), runDir, chartPath, workDir, chartId: "bench", branchId: "main" };
await runtime.runHyperchartRunner(config, () => ({ dispose: async () => {} }));
"""

home = Path(tempfile.mkdtemp()).resolve()
charts = home / ".pi/agent/hypercharts"
engine = home / ".local/share/tau/chart/engine-0.6.0"
env = {"HOME": str(home), "PATH": os.environ["PATH"], "HT_SOCKET_PATH": str(home / "socket"), "SHELL": "/bin/sh"}


def run(*command: str, cwd: Path = home) -> str:
    return subprocess.run(command, env=env, cwd=cwd, check=True, capture_output=True, text=True).stdout


def timed(count: int, work: Callable[[], object]) -> float:
    times = []
    for _ in range(count):
        began = time.perf_counter()
        work()
        times.append((time.perf_counter() - began) * 1000)
    return median(times)


def write_chart(name: str, steps: int, seconds: float) -> Path:
    path = charts / f"{name}.chart.ts"
    path.write_text(CHART % (seconds, ", ".join(f's{n}: step("s{n + 1}")' for n in range(steps)), steps))
    return path


def time_list() -> None:
    write_chart("listed", 1, 0)
    first = json.loads(run("ht", "chart", "run", "listed", "--wait", "--json"))["runDir"]
    for number in range(199):
        shutil.copytree(first, charts / f"runs/copy-{number}")
    for verb in ("list", "runs"):
        print(f"ht chart {verb}, 200 runs: {timed(50, lambda: run('ht', 'chart', verb)):.1f} ms")


def time_start() -> None:
    path = write_chart("short", 1, 0)
    print(f"first run: {timed(1, lambda: run('ht', 'chart', 'run', 'short', '--wait')):.0f} ms")
    again = timed(3, lambda: run("ht", "chart", "run", "short", "--wait"))
    original = timed(3, lambda: run("node", "--input-type=module", "-e", ORIGINAL, str(path), str(home), cwd=engine))
    print(f"unchanged: {again:.0f} ms; checked at each launch: {original:.0f} ms; {original / again:.1f} times faster")


def time_widget() -> None:
    write_chart("long", 30, 0.1)
    run("tau", "start")
    with socket.socket(socket.AF_UNIX) as events:
        events.connect(env["HT_SOCKET_PATH"])
        stream = events.makefile("rw")

        def send(method: str, params: dict[str, object]) -> None:
            print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=stream, flush=True)

        send("events.subscribe", {"kinds": ["widget.changed", "widget.removed"]})
        run("ht", "chart", "run", "long")
        delays: dict[str, float] = {}
        for line in stream:
            if "widget.removed" in line:
                break
            message = json.loads(line)
            if message.get("method") == "event":
                send("widget.list", {})
            elif isinstance(message.get("result"), list):
                for row in [row for widget in message["result"] for row in widget["rows"][1:]]:
                    delays.setdefault(row["title"], time.time() * 1000 - row["started_at"])
    run("tau", "stop")
    times = delays.values()
    print(f"record to widget, {len(times)} steps: median {median(times):.0f} ms, worst {max(times):.0f} ms")


try:
    charts.mkdir(parents=True)
    engine.mkdir(parents=True)
    (engine / "node_modules").symlink_to(Path(sys.argv[1]).resolve())
    for part in sys.argv[2:] or ["list", "start", "widget"]:
        {"list": time_list, "start": time_start, "widget": time_widget}[part]()
finally:
    shutil.rmtree(home, ignore_errors=True)
