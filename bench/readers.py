"""Opening the files of other tools: megabytes a second for all of `dogfish info`, and its memory."""

import gzip
import random
import statistics
from dataclasses import dataclass
from typing import Callable, Iterator

from measure import Bench, Figure, megabytes

FILE_BYTES = 200_000_000
GOAL_BYTES_PER_SECOND = 100_000_000
FUNCTIONS = 20_000
STACKS = 100_000

Stack = tuple[int, ...]  # numbers of functions, from the root


def function_name(number: int) -> str:
    return f"engine::stage{number % 97}::{'update' if number % 3 else 'visit_children'}_{number}"


def make_stacks() -> list[Stack]:
    """Each leaves an earlier one near its leaf, as in a real program. They are about 25 deep."""
    chance = random.Random(1)
    stacks: list[Stack] = [tuple(range(12))]
    while len(stacks) < STACKS:
        kept = chance.choice(stacks)[: -chance.randint(1, 4)]
        stacks.append(kept + tuple(chance.randrange(FUNCTIONS) for _ in range(chance.randint(2, 5))))
    return stacks


def endless(stacks: list[Stack]) -> Iterator[Stack]:
    """In no order, which is the worst for a reader."""
    chance = random.Random(2)
    while True:
        yield chance.choice(stacks)


def folded(stacks: list[Stack]) -> Iterator[bytes]:
    names = [function_name(number) for number in range(FUNCTIONS)]
    for index, stack in enumerate(endless(stacks)):
        yield f"{';'.join(names[number] for number in stack)} {index % 50 + 1}\n".encode()


def perf_script(stacks: list[Stack]) -> Iterator[bytes]:
    frames = [
        f"\t{0x401000 + 64 * number:16x} {function_name(number)}+{number % 64:#x} (/opt/app/bin/engine)\n"
        for number in range(FUNCTIONS)
    ]
    for index, stack in enumerate(endless(stacks)):
        head = f"engine {4000 + index % 8:5} [{index % 4:03}] {9000 + index / 4000:12.6f}:     250000 cpu-clock: \n"
        yield (head + "".join(frames[number] for number in reversed(stack)) + "\n").encode()


def flat_perf_script(stacks: list[Stack]) -> Iterator[bytes]:
    for index, stack in enumerate(endless(stacks)):
        yield (
            f"          engine {4000 + index % 8:5} {9000 + index / 4000:12.6f}:     250000 cpu-clock: "
            f" {0x401000 + 64 * stack[-1]:16x} {function_name(stack[-1])}+0x1c (/opt/app/bin/engine)\n"
        ).encode()


def trace_events(stacks: list[Stack], are_whole: bool) -> Iterator[bytes]:
    """Eight threads go from stack to stack. Whole slices are written as they end, as clang does."""
    names = [function_name(number) for number in range(FUNCTIONS)]
    threads: list[list[tuple[int, float]]] = [[] for _ in range(8)]
    time_us = 1e9
    yield b"[\n"
    for index, stack in enumerate(endless(stacks)):
        calls, events = threads[index % 8], []
        head = f'{{"cat":"engine","pid":4000,"tid":{4000 + index % 8}'
        while tuple(number for number, _ in calls) != stack[: len(calls)]:
            (number, start_us), time_us = calls.pop(), time_us + 1.25
            rest = f'"X","ts":{start_us},"dur":{time_us - start_us}' if are_whole else f'"E","ts":{time_us}'
            events.append(f'{head},"name":"{names[number]}","ph":{rest}}},\n')
        for number in stack[len(calls) :]:
            calls.append((number, time_us := time_us + 1.25))
            if not are_whole:
                events.append(f'{head},"name":"{names[number]}","ph":"B","ts":{time_us},"args":{{"n":{index}}}}},\n')
        yield "".join(events).encode()


def utf16_folded(stacks: list[Stack]) -> Iterator[bytes]:
    return (line.decode().encode("utf-16-le") for line in folded(stacks))


def varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def sized(field: int, *parts: bytes) -> bytes:
    """A field of a protocol buffer that holds a message, a string or packed numbers."""
    return varint(field << 3 | 2) + varint(sum(map(len, parts))) + b"".join(parts)


def pprof(stacks: list[Stack]) -> Iterator[bytes]:
    yield sized(1, b"\x08\x01\x10\x02") + sized(6) + sized(6, b"samples") + sized(6, b"count")
    for number in range(FUNCTIONS):
        identity = b"\x08" + varint(number + 1)
        yield sized(6, function_name(number).encode())
        yield sized(5, identity, b"\x10", varint(number + 3)) + sized(4, identity, sized(4, identity))
    samples = {
        stack: sized(2, sized(1, *(varint(number + 1) for number in reversed(stack))), b"\x10\x01")
        for stack in stacks
    }
    yield from (samples[stack] for stack in endless(stacks))


@dataclass(frozen=True)
class Format:
    name: str
    # Its pieces are written until they end or the file is large enough.
    generate: Callable[[list[Stack]], Iterator[bytes]]
    has_goal: bool = True
    is_gzipped: bool = False


FORMATS = [
    Format("folded stacks", folded),
    Format("folded stacks in UTF-16", utf16_folded),
    Format("`perf script` text with call chains", perf_script),
    Format("`perf script` text with call chains, gzipped", perf_script, is_gzipped=True),
    Format("`perf script` text without call chains", flat_perf_script),
    Format("trace-event JSON with whole slices", lambda stacks: trace_events(stacks, True)),
    Format("trace-event JSON with beginnings and ends", lambda stacks: trace_events(stacks, False)),
    Format("pprof, at 2 bytes a frame, whose stacks repeat", pprof, has_goal=False),
]


def measure(bench: Bench, format: Format, stacks: list[Stack]) -> Figure:
    path = bench.scratch / "theirs"
    size = 0
    with gzip.open(path, "wb", compresslevel=6) if format.is_gzipped else open(path, "wb") as file:
        for piece in format.generate(stacks):
            size += file.write(piece)
            if size >= FILE_BYTES:
                break
    runs = [bench.run_for_peak(bench.dogfish, "info", path) for _ in range(3)]
    if "cannot be read" in runs[0].output:
        raise RuntimeError(f"the generator of {format.name} is wrong:\n{runs[0].output}")
    speed = size / statistics.median(run.seconds for run in runs)
    return Figure(
        f"opening {megabytes(size)} of {format.name}",
        f"{megabytes(speed)} a second, in {megabytes(runs[0].peak_bytes)} of memory",
        f"{megabytes(GOAL_BYTES_PER_SECOND)} a second" if format.has_goal else "",
        speed >= GOAL_BYTES_PER_SECOND,
    )


def readers(bench: Bench) -> Iterator[Figure]:
    stacks = make_stacks()
    for format in FORMATS:
        yield measure(bench, format, stacks)


BENCHMARKS = [readers]
