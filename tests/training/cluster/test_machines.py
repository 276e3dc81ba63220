import pytest

from textmill.errors import UserError
from textmill.training.cluster.machines import Machine, Share, share_of_each


def cluster(*sizes):
    return [Machine(str(n), f"host{n}", cpus, gpus) for n, (cpus, gpus) in enumerate(sizes)]


@pytest.mark.parametrize(
    ("workers", "sizes", "share"),
    [
        (2, [(8, 0), (8, 0)], Share(8, 0)),
        (3, [(8, 0), (8, 0)], Share(4, 0)),
        (2, [(32, 0), (2, 0)], Share(16, 0)),
        (4, [(16, 4), (64, 0)], Share(4, 1)),
        (2, [(8, 1), (8, 0)], Share(8, 0)),
    ],
)
def test_each_worker_gets_as_much_as_all_can_have(workers, sizes, share):
    assert share_of_each(workers, cluster(*sizes)) == share


def test_more_workers_than_cores_are_refused():
    with pytest.raises(UserError, match="3 cores, too few for 4 workers"):
        share_of_each(4, cluster((1, 0), (2, 0)))
