"""A Ray cluster of two one-core nodes, which starts only where there is no network but loopback.

Ray and TensorFlow listen on every interface, and Ray probes outside addresses.
"""

import secrets
import socket
import tempfile
from contextlib import contextmanager

from textmill.environment import variables

# What follows it runs in namespaces of its own. Whatever it starts ends when it does.
ISOLATED = [
    *("unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"),
    *("sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && "$@"', "sh"),
]


def is_isolated():
    return [name for _, name in socket.if_nameindex()] == ["lo"]


@contextmanager
def local_cluster():
    assert is_isolated(), "start this with support.cluster.ISOLATED"
    with (
        tempfile.TemporaryDirectory() as scratch,
        variables(
            RAY_USAGE_STATS_ENABLED="0",
            RAY_TMPDIR=scratch,
            RAY_AUTH_TOKEN=secrets.token_hex(),
        ),
    ):
        from ray.cluster_utils import Cluster

        cluster = Cluster(initialize_head=True, head_node_args={"include_dashboard": False})
        try:
            cluster.add_node()
            with variables(RAY_ADDRESS=cluster.address):
                yield cluster
        finally:
            cluster.shutdown()
