"""TensorFlow and Keras, imported quietly and set up for repeatable training."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from textmill.machine import multiplies_bfloat16


@contextmanager
def _muted_stderr() -> Iterator[None]:
    """TensorFlow's C++ code writes its greetings before it reads its log level."""
    saved = os.dup(2)
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


# The networks call TensorFlow directly, so a user's own choice of backend cannot apply.
os.environ["KERAS_BACKEND"] = "tensorflow"

with _muted_stderr():
    import keras
    import tensorflow as tf

    tf.config.list_physical_devices()

# This pass would merge sums of two into sums of many, which TensorFlow adds up in an order that
# depends on the timing of its threads.
tf.config.optimizer.set_experimental_options({"arithmetic_optimization": False})

# Said of every gradient through `tf.gather`, however small.
warnings.filterwarnings("ignore", "Converting sparse IndexedSlices")


def use_one_thread_an_operation() -> None:
    """For graphs with parallel branches. It is too late once TensorFlow has run anything."""
    with suppress(RuntimeError):
        tf.config.threading.set_intra_op_parallelism_threads(1)


def fastest_precision() -> str:
    native = multiplies_bfloat16() and not tf.config.list_physical_devices("GPU")
    return "bfloat16" if native else "float32"


__all__ = ["fastest_precision", "keras", "tf", "use_one_thread_an_operation"]
