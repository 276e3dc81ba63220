"""What an update costs on one worker and on two: `python benchmarks/cluster.py`.

It starts the tests' cluster of two one-core nodes, in a namespace that has only loopback.
"""

import os
import sys
import time
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support.cluster import ISOLATED, is_isolated, local_cluster

WARM_UP, UPDATES = 2, 10
VOCABULARY, ROWS, LENGTH = 8000, 100, 20


def main() -> None:
    import numpy as np
    import psutil
    import ray

    from textmill.models.transformer.architecture import Architecture
    from textmill.models.transformer.network import Transformer
    from textmill.text.tokenizer import END, RESERVED, START, UNKNOWN
    from textmill.training.batches import make_batch
    from textmill.training.cluster.machines import joined_cluster, machines
    from textmill.training.cluster.team import started_team
    from textmill.training.pairs import Pairs, Rows
    from textmill.training.settings import LoopSettings

    architecture = Architecture(VOCABULARY, 256, 4, 512, 4, 1, LENGTH, 16.0, START, END, UNKNOWN)
    weights = architecture.initial_weights(seed=1)
    build = partial(Transformer, architecture, weights, dropout=0.1, precision="auto")
    ids = np.random.default_rng(1).integers(RESERVED, VOCABULARY, (2, 2 * ROWS, LENGTH))
    pairs = Pairs(*(Rows.of(side.tolist()) for side in ids))
    size = sum(array.size for array in weights.values())
    print(f"{size:,} weights; an update is 2 batches of {ROWS * LENGTH:,} tokens.")

    def update(team, step):
        rows = np.arange(2 * ROWS).reshape(2, ROWS)
        team.update([make_batch(pairs, rows[n], (step, n)) for n in (0, 1)], 1e-3, step)

    def update_without_batches(team, step):
        """What no number of workers makes less: the all-reduce and the optimizer."""
        ray.get([replica.update.remote([], 0.0, step, 1) for replica in team.replicas])

    def clocks():
        found = psutil.process_iter(["cmdline", "cpu_times"])
        replicas = [p.info for p in found if "ray::Replica" in " ".join(p.info["cmdline"] or "")]
        of_workers = sum(sum(replica["cpu_times"][:2]) for replica in replicas)
        return np.array([time.perf_counter(), of_workers, time.process_time()])

    def milliseconds(work):
        for step in range(1, WARM_UP + 1):
            work(step)
        before = clocks()
        for step in range(WARM_UP + 1, WARM_UP + UPDATES + 1):
            work(step)
        return (clocks() - before) * 1000 / UPDATES

    print(
        "workers  elapsed ms  CPU ms of each worker  of that, without batches  CPU ms of the loop"
    )
    with local_cluster(), joined_cluster():
        for workers in (1, 2):
            settings = LoopSettings(accumulate=2, workers=workers)
            with started_team(build, settings, workers, machines()) as team:
                elapsed, of_workers, of_loop = milliseconds(partial(update, team))
                _, fixed, _ = milliseconds(partial(update_without_batches, team))
            each = f"{of_workers / workers:21.0f}  {fixed / workers:24.0f}"
            print(f"{workers:7}  {elapsed:10.0f}  {each}  {of_loop:18.1f}")


if __name__ == "__main__":
    if not is_isolated():
        os.execvp(ISOLATED[0], [*ISOLATED, sys.executable, __file__])
    main()
