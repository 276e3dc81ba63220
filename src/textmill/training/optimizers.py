"""Update rules. They call TensorFlow's fused kernels, which trace and run faster than Keras's."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable

from textmill.training.backend import fastest_precision, tf
from textmill.training.network import Tensor
from textmill.training.settings import LoopSettings

Tensors = dict[str, Tensor]

# Each step is x <- (a + b g + c g^2) x, with g = x x'. The steep first ones lift small values.
_NEWTON_SCHULZ = (
    (4.0848, -6.8946, 2.9270),
    (3.9505, -6.3029, 2.6377),
    (3.7418, -5.5913, 2.3037),
    (2.8769, -3.1427, 1.2046),
)


def learning_rate(settings: LoopSettings, step: int, steps: int) -> float:
    """The rate of update `step`, counted from 1: up, level, then down towards 0."""
    rising = step / max(settings.warmup_steps, 1)
    falling = (steps - step + 1) / max(settings.decay_share * steps, 1)
    return settings.learning_rate * min(1.0, rising, falling)


class Optimizer:
    def __init__(
        self, weights: Tensors, is_hidden_matrix: Callable[[str], bool], settings: LoopSettings
    ) -> None:
        self._weights, self._clip_norm = weights, settings.clip_norm
        self._decay = settings.weight_decay if settings.optimizer in ("muon", "adamw") else 0.0
        self._rules: list[_Rule] = []
        by_shape: dict[tuple[int, ...], Tensors] = defaultdict(dict)
        others = {}
        for name, weight in weights.items():
            if settings.optimizer == "muon" and is_hidden_matrix(name):
                by_shape[tuple(sorted(weight.shape))][name] = weight
            else:
                others[name] = weight
        self._rules += [_Muon(group) for group in by_shape.values()]
        if settings.optimizer == "rmsprop":
            self._rules.append(_RMSprop(others))
        else:
            # Under Muon the gradients change fast, so Adam's memory is kept short.
            betas = (0.8, 0.98) if settings.optimizer == "muon" else (0.9, 0.999)
            self._rules.append(_Adam(others, betas))

    @property
    def state(self) -> Tensors:
        return {name: slot for rule in self._rules for name, slot in rule.slots.items()}

    def apply(self, gradients: Tensors, rate: Tensor, step: Tensor) -> None:
        if self._clip_norm:
            clipped, _ = tf.clip_by_global_norm(list(gradients.values()), self._clip_norm)
            gradients = dict(zip(gradients, clipped, strict=True))
        if self._decay:
            kept = 1 - rate * self._decay
            for weight in self._weights.values():
                if weight.shape.rank > 1:
                    weight.assign(weight * kept, read_value=False)
        for rule in self._rules:
            rule.apply(gradients, rate, step)


class _Rule(ABC):
    def __init__(self, weights: Tensors) -> None:
        self.weights = weights
        self.slots: Tensors = {}

    def add_slot(self, name: str, shape: list[int]) -> Tensor:
        self.slots[name] = tf.Variable(tf.zeros(shape), trainable=False)
        return self.slots[name]

    def slot_for_each_weight(self, kind: str) -> Tensors:
        return {name: self.add_slot(f"{kind}/{name}", w.shape) for name, w in self.weights.items()}

    @abstractmethod
    def apply(self, gradients: Tensors, rate: Tensor, step: Tensor) -> None: ...


class _Adam(_Rule):
    def __init__(self, weights: Tensors, betas: tuple[float, float]) -> None:
        super().__init__(weights)
        self._betas = betas
        self._means = self.slot_for_each_weight("mean")
        self._squares = self.slot_for_each_weight("square")

    def apply(self, gradients: Tensors, rate: Tensor, step: Tensor) -> None:
        beta1, beta2, epsilon = (tf.constant(value) for value in (*self._betas, 1e-8))
        beta1_power, beta2_power = beta1**step, beta2**step
        for name, weight in self.weights.items():
            tf.raw_ops.ResourceApplyAdam(
                var=weight.handle,
                m=self._means[name].handle,
                v=self._squares[name].handle,
                beta1_power=beta1_power,
                beta2_power=beta2_power,
                lr=rate,
                beta1=beta1,
                beta2=beta2,
                epsilon=epsilon,
                grad=gradients[name],
            )


class _RMSprop(_Rule):
    """Keras's constants."""

    def __init__(self, weights: Tensors) -> None:
        super().__init__(weights)
        self._squares = self.slot_for_each_weight("square")
        self._last_moves = self.slot_for_each_weight("move")

    def apply(self, gradients: Tensors, rate: Tensor, step: Tensor) -> None:
        for name, weight in self.weights.items():
            tf.raw_ops.ResourceApplyRMSProp(
                var=weight.handle,
                ms=self._squares[name].handle,
                mom=self._last_moves[name].handle,
                lr=rate,
                rho=0.9,
                momentum=0.0,
                epsilon=1e-7,
                grad=gradients[name],
            )


class _Muon(_Rule):
    """Nesterov momentum, made nearly orthogonal, for matrices of one shape or its transpose."""

    _MOMENTUM = 0.9

    def __init__(self, weights: Tensors) -> None:
        super().__init__(weights)
        short, long = sorted(next(iter(weights.values())).shape)
        self._tall = {name for name, weight in weights.items() if weight.shape[0] != short}
        self._velocity = self.add_slot(f"velocity/{short}x{long}", [len(weights), short, long])
        # Gives an update the size of Adam's, so that one learning rate serves both.
        self._scale = 0.2 * long**0.5

    def apply(self, gradients: Tensors, rate: Tensor, step: Tensor) -> None:
        stacked = tf.stack([self._turned(name, gradients[name]) for name in self.weights])
        velocity = self._MOMENTUM * self._velocity + stacked
        self._velocity.assign(velocity, read_value=False)
        moves = orthogonalized(stacked + self._MOMENTUM * velocity) * (rate * self._scale)
        for (name, weight), move in zip(self.weights.items(), tf.unstack(moves), strict=True):
            weight.assign_sub(self._turned(name, move), read_value=False)

    def _turned(self, name: str, matrix: Tensor) -> Tensor:
        return tf.transpose(matrix) if name in self._tall else matrix


def orthogonalized(matrices: Tensor) -> Tensor:
    """[count, short, long] with singular values near 1, by Newton-Schulz steps."""
    norms = tf.sqrt(tf.reduce_sum(tf.square(matrices), axis=[1, 2], keepdims=True))
    x = tf.cast(matrices * (1 / (norms + 1e-12)), fastest_precision())
    identity = tf.eye(matrices.shape[1], dtype=x.dtype)
    for number, (a, b, c) in enumerate(_NEWTON_SCHULZ):
        gram = tf.matmul(x, x, transpose_b=True)
        if number == 0:
            # Turbo-Muon's scaling leaves singular values under 1 but near it, which saves a step.
            scales = tf.math.rsqrt(tf.reduce_sum(tf.abs(gram), axis=2, keepdims=True) + 1e-12)
            x *= scales
            gram *= scales * tf.transpose(scales, [0, 2, 1])
        x = tf.matmul(tf.matmul(gram, c * gram + b * identity) + a * identity, x)
    return tf.cast(x, tf.float32)
