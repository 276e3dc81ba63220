"""Between variables and NumPy arrays."""

from collections.abc import Mapping

from textmill.training.checkpoints import Arrays
from textmill.training.network import Network, Variable


def read_variables(variables: Mapping[str, Variable]) -> Arrays:
    return {name: variable.numpy() for name, variable in variables.items()}


def assign_variables(variables: Mapping[str, Variable], arrays: Arrays) -> None:
    for name, variable in variables.items():
        variable.assign(arrays[name])


def assign_weights(network: Network, arrays: Arrays) -> None:
    assign_variables(network.named_weights(), arrays)
