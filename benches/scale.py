#!/usr/bin/env python3
"""Time each command, format and processor on one DAG, on many small ones and on one huge one, and
`rewrite` on a million instructions.

Prints CPU seconds and peak memory on one thread, and exits 1 if a target is missed.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

PROCESSORS = ["gfx600", "gfx803", "gfx900", "gfx906", "gfx90a", "gfx942", "gfx1030", "gfx1100"]
INPUTS = 8
EXAMPLE = Path(__file__).parent.parent / "examples" / "sha256.s"
Operation = tuple[str, str, str, str]  # name, operator, operands


def operations(count: int, seed: int, prefix: str) -> Iterator[Operation]:
    """Integer work in which each value is read by the next, and by some of the dozen after that."""
    rng = random.Random(seed)
    names = [f"{prefix}a{number}" for number in range(INPUTS)]
    for number in range(count):
        operator = rng.choice(["add", "add", "xor", "xor", "sub", "mul", "or", "and", "shl", "lshr"])
        other = rng.choice(names[-12:-1] + names[:INPUTS])
        if operator in ("shl", "lshr"):
            other = str(rng.randint(1, 3))
        elif operator in ("or", "and"):
            bit = 1 << rng.randrange(31)
            other = str(bit if operator == "or" else ~bit)
        yield f"{prefix}t{number}", operator, names[-1], other
        names.append(f"{prefix}t{number}")


def sexpr(name: str, count: int, seed: int) -> str:
    inputs = " ".join(f"(a{number} i32)" for number in range(INPUTS))
    lets = "".join(f" (let {value} ({op} {a} {b}))\n" for value, op, a, b in operations(count, seed, ""))
    return f"(dag {name} (in {inputs})\n{lets} (out t{count - 1}))\n"


def llvm(name: str, count: int, seed: int) -> str:
    inputs = ", ".join(f"i32 %a{number}" for number in range(INPUTS))
    body = "".join(f"  {value} = {op} i32 {a}, {b}\n" for value, op, a, b in operations(count, seed, "%"))
    return f"define i32 @{name}({inputs}) {{\n{body}  ret i32 %t{count - 1}\n}}\n"


def kernel(path: Path, instructions: int, each: int) -> Path:
    """The example's loop, over and over: in a row within functions of about `each` instructions."""
    text = EXAMPLE.read_text()
    loop = text[text.index(".LBB0_1:") : text.index("\ts_cbranch_scc1")].splitlines(keepends=True)[1:]
    body = "".join(loop) * (each // len(loop))
    with path.open("w") as file:
        file.write(text.splitlines(keepends=True)[0])
        for number in range(instructions // each):
            file.write(f"\t.type f{number},@function\nf{number}:\n{body}\ts_setpc_b64 s[30:31]\n")
    return path


@dataclass(frozen=True)
class Usage:
    seconds: float
    wall: float
    megabytes: float


def measure(*command: str | Path) -> Usage:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Usage(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024)


def write(path: Path, dag: Callable[[str, int, int], str], dags: int, size: int) -> Path:
    with path.open("w") as file:
        file.writelines(dag(f"f{number}", size, number) for number in range(dags))
    return path


def table(binary: str, files: dict[str, list[Path]]) -> None:
    jobs = [["opt", "--emit", form] for form in ("asm", "sexpr", "json", "llvm", "inline-asm")]
    jobs += [["opt", "--mcpu", processor] for processor in PROCESSORS if processor != "gfx900"]
    jobs += [["opt", "--effort", "fast"], ["compare", "--extractor", "tree,greedy"], ["rules", "stats"]]
    rows = [(job, "dag") for job in jobs] + [(["opt"], "ll")]
    print(f"{'':40}{'1 x 20':>18}{'100,000 x 8':>18}{'1 x 100,000':>18}")
    for job, kind in rows:
        usages = [measure(binary, *job, "-j", "1", path) for path in files[kind]]
        cells = "".join(f"{usage.seconds:8.3f} s{usage.megabytes:5.0f} MB" for usage in usages)
        print(f"{' '.join(job) + ' .' + kind:40}{cells}", flush=True)


def targets(binary: str, llc: str, folder: Path, files: list[Path]) -> bool:
    def opt(path: Path, threads: int = 1) -> Usage:
        return measure(binary, "opt", "-j", str(threads), path)

    def rewrite(path: Path) -> Usage:
        return measure(binary, "rewrite", "-j", "1", "--report", os.devnull, path)

    def least(*command: str) -> float:
        return min(measure(*command).seconds for _ in range(20))

    many, huge = opt(files[1]), opt(files[2])
    large = opt(write(folder / "large.dag", sexpr, 1, 10_000))
    million = opt(write(folder / "million.dag", sexpr, 1_000_000, 3))
    start_up = least(binary, "opt", "-e", "(add a b)") / least(llc, "-mtriple=amdgcn", "-o", "-", os.devnull)
    checks = [
        ("100,000 operations, seconds", huge.seconds, 10.0),
        ("100,000 operations, MB", huge.megabytes, 1024.0),
        ("100,000 operations over 10,000", huge.seconds / large.seconds, 15.0),
        ("memory for a million DAGs over 100,000", million.megabytes / many.megabytes, 2.0),
        ("time on two threads over one", opt(files[1], 2).wall / many.wall, 1 / 1.7),
        ("one expression over llc's start-up", start_up, 1 / 3),
    ]
    for shape, each in (("1,000 functions", 1_000), ("one function", 1_000_000)):
        tenth = rewrite(kernel(folder / "tenth.s", 100_000, min(each, 100_000)))
        whole = rewrite(kernel(folder / "whole.s", 1_000_000, each))
        checks += [
            (f"a million instructions in {shape}, seconds", whole.seconds, 60.0),
            ("  MB", whole.megabytes, 1024.0),
            ("  time over that for a tenth", whole.seconds / tenth.seconds, 15.0),
        ]
    for name, value, limit in checks:
        print(f"{name:52}{value:10.2f}   at most {limit:<8.2f}{'' if value <= limit else 'MISSED'}")
    return all(value <= limit for _, value, limit in checks)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", default="target/release/gcnsat")
    parser.add_argument("--llc", default="llc-22")
    parser.add_argument("--targets-only", action="store_true", help="skip the table")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, shapes = Path(scratch), [(1, 20), (100_000, 8), (1, 100_000)]
        files = {
            kind: [write(folder / f"{dags}x{size}.{kind}", dag, dags, size) for dags, size in shapes]
            for kind, dag in (("dag", sexpr), ("ll", llvm))
        }
        if not arguments.targets_only:
            table(arguments.bin, files)
        return not targets(arguments.bin, arguments.llc, folder, files["dag"])


if __name__ == "__main__":
    sys.exit(main())
