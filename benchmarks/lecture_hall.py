"""Sixty visitors on one server, each changing a setting about every ten seconds.

python -m benchmarks.lecture_hall [--page em_2d] [--minutes 3]

One of them uploads and fits a new 100,000-row file every half minute. The lone visitor makes the
same kinds of change on a fresh server of their own.
"""

import argparse
import asyncio
import io
import random
import time

import numpy as np
import psutil
from streamlit.proto.WidgetStates_pb2 import WidgetState

from benchmarks.client import Client, visiting
from benchmarks.harness import Server, print_table, serving

VISITORS = 60
PAUSE = 10  # seconds, on average
UPLOAD_EVERY = 30
LONE_CHANGES = 200


def a_change(client: Client, rng: random.Random) -> WidgetState:
    """Other data, covariance type or start method; a K from 2 to 5; a new start or a new seed."""
    names = ("data", "covariance", "start", "k", "another", "seed")
    name = rng.choice([name for name in names if name in client.widgets])
    widget = client.widgets[name]
    if name == "another":
        return WidgetState(id=widget.id, trigger_value=True)
    if name in ("k", "seed"):
        value = rng.randint(2, 5) if name == "k" else rng.randrange(100_000)
        return WidgetState(id=widget.id, double_value=value)
    return WidgetState(id=widget.id, string_value=rng.choice(widget.options))


def a_file(seed: int) -> bytes:
    rng, text = np.random.default_rng(seed), io.BytesIO()
    X = rng.normal(size=(100_000, 5)) + rng.normal(0, 3, (4, 5))[rng.integers(4, size=100_000)]
    np.savetxt(text, X, "%.4f", ",", header="a,b,c,d,e", comments="")
    return text.getvalue()


class Hall:
    def __init__(self, server: Server, page: str, seconds: float) -> None:
        self.server, self.page, self.seconds = server, page, seconds
        self.files = [a_file(seed) for seed in range(int(seconds // UPLOAD_EVERY))]
        self.responses: list[float] = []
        self.fits: list[float] = []
        self.megabytes: list[float] = []
        self.errors: list[str] = []

    async def alone(self) -> None:
        """As many students as in the hall would take too long, so a few take turns."""
        for seed in range(LONE_CHANGES // 20):
            rng = random.Random(seed)
            async with visiting(self.server.url, self.page) as client:
                await client.run()
                self.responses += [await client.run(a_change(client, rng)) for _ in range(20)]
                self.errors += client.errors

    async def full(self) -> None:
        for page in (self.page, "your_data"):  # the lecturer was here first
            async with visiting(self.server.url, page) as client:
                await client.run()
        self.end = time.monotonic() + self.seconds
        await asyncio.gather(self.watch(), self.uploader(), *map(self.student, range(VISITORS - 1)))

    async def student(self, seed: int) -> None:
        rng = random.Random(seed)
        await asyncio.sleep(rng.uniform(0, PAUSE))
        async with visiting(self.server.url, self.page) as client:
            await client.run()
            while time.monotonic() + (pause := rng.uniform(0.5, 1.5) * PAUSE) < self.end:
                await asyncio.sleep(pause)
                self.responses.append(await client.run(a_change(client, rng)))
            self.errors += client.errors
            await asyncio.sleep(self.end - time.monotonic())

    async def uploader(self) -> None:
        async with visiting(self.server.url, "your_data") as client:
            await client.run()
            await asyncio.sleep(PAUSE)
            for i, file in enumerate(self.files):
                self.fits.append(await client.run(await client.upload(f"{i}.csv", file)))
                await asyncio.sleep(min(UPLOAD_EVERY - self.fits[-1], self.end - time.monotonic()))
            self.errors += client.errors

    async def watch(self) -> None:
        process = psutil.Process(self.server.pid)
        while time.monotonic() < self.end:
            family = [process, *process.children(recursive=True)]
            self.megabytes.append(sum(p.memory_info().rss for p in family) / 2**20)
            await asyncio.sleep(1)


async def abandon(server: Server) -> tuple[float, float]:
    """Processor seconds of a long fit: when it is waited for, and after its visitor has left."""

    def used() -> float:
        return float(sum(psutil.Process(server.pid).cpu_times()[:2]))

    query, before = "points=100000&k=10&start_seed={}", used()
    async with visiting(server.url, "em_2d") as client:
        await client.run(query=query.format(1))
    whole = used() - before
    async with visiting(server.url, "em_2d") as client:
        await client.start(query=query.format(2))
        await asyncio.sleep(0.5)
    before = used()
    await asyncio.sleep(5)
    return whole, used() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--page", default="em_2d")
    parser.add_argument("--minutes", type=int, default=3, choices=range(1, 11))
    options = parser.parse_args()
    with serving() as server:
        asyncio.run((lone := Hall(server, options.page, 0)).alone())
        whole, wasted = asyncio.run(abandon(server))
    with serving() as server:
        asyncio.run((hall := Hall(server, options.page, 60 * options.minutes)).full())

    unit = np.median(lone.responses)

    def row(name: str, run: Hall) -> list[object]:
        times = np.quantile(run.responses, [0.5, 0.95])
        return [
            name,
            len(run.responses),
            *(f"{1000 * t:.0f} ms ({t / unit:.1f}×)" for t in times),
            len(run.errors),
        ]

    print_table(
        ["", "Changes", "Median", "95th percentile", "Errors"],
        [row("Alone", lone), row("In the hall", hall)],
    )
    peaks = [
        f"{part.max():.0f}"
        for part in np.array_split(np.array(hall.megabytes), 2 * options.minutes)
    ]
    print(f"\nPeak memory in each half minute, MB: {', '.join(peaks)}")
    print(f"Each upload's fit, seconds: {', '.join(f'{t:.1f}' for t in hall.fits)}")
    print(f"A fit of {whole:.1f} processor seconds used {wasted:.2f} after its visitor left.")
    print(*lone.errors, *hall.errors, sep="\n")


if __name__ == "__main__":
    main()
