"""What runs in each worker: a copy of the network, which adds its gradients to the others'."""

import zlib
from collections.abc import Callable, Sequence

import ray

from textmill.processes import free_port
from textmill.training.backend import keras, tf
from textmill.training.checkpoints import Arrays
from textmill.training.network import Batch, Network
from textmill.training.optimizers import Tensors
from textmill.training.settings import LoopSettings
from textmill.training.step import Stepper

_PACK_BYTES = 32 << 20  # small gradients travel together, and a large model is not copied whole


class Replica:
    def __init__(self, threads: int) -> None:
        tf.config.threading.set_intra_op_parallelism_threads(threads)

    def address(self) -> str:
        host = ray.util.get_node_ip_address()
        return f"[{host}]:{free_port()}" if ":" in host else f"{host}:{free_port()}"

    def join(self, addresses: list[str], rank: int) -> None:
        """Returns once all have called it. TensorFlow allows it only before its first operation."""
        resolver = tf.distribute.cluster_resolver.SimpleClusterResolver(
            tf.train.ClusterSpec({"worker": addresses}),
            task_type="worker",
            task_id=rank,
            num_accelerators={"GPU": len(tf.config.list_physical_devices("GPU"))},
            rpc_layer="grpc",
        )
        options = tf.distribute.experimental.CommunicationOptions(bytes_per_pack=_PACK_BYTES)
        self._strategy = tf.distribute.MultiWorkerMirroredStrategy(resolver, options)

    def build(self, build: Callable[[], Network], settings: LoopSettings) -> None:
        keras.utils.set_random_seed(settings.seed)
        self._stepper = Stepper(build(), settings, combine=self._summed_over_workers)

    def update(self, batches: Sequence[Batch], rate: float, step: int, tokens: int) -> float:
        try:
            return self._stepper.update(batches, rate, step, tokens)
        except (tf.errors.UnavailableError, tf.errors.AbortedError, tf.errors.CancelledError) as e:
            raise ConnectionError(e.message) from None

    def loss(self, batches: Sequence[Batch]) -> float:
        return self._stepper.loss(batches)

    def weights(self) -> Arrays:
        return self._stepper.weights()

    def state(self) -> Arrays:
        return self._stepper.state()

    def restore(self, arrays: Arrays) -> None:
        self._stepper.restore(arrays)

    def checksum(self) -> list[int]:
        return [zlib.crc32(array.tobytes()) for array in self.weights().values()]

    def _summed_over_workers(self, gradients: Tensors) -> Tensors:
        def summed() -> Tensors:
            placed = tf.nest.map_structure(tf.identity, gradients)  # on this replica's device
            return dict(tf.distribute.get_replica_context().all_reduce("SUM", placed))

        return dict(self._strategy.run(summed))
