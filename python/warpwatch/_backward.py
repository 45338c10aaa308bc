"""The backward pass of a PyTorch function, apart from its forward pass."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ._reference import is_tensor, mapped


def _tensors_in(value: object) -> Iterator[Any]:
    if is_tensor(value):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _tensors_in(item)


def _leaves_of(outputs: Sequence[Any]) -> list[Any]:
    """The tensors that get a gradient: arguments and parameters alike."""
    waiting = [output.grad_fn for output in outputs]
    seen = set()
    while waiting:
        if (node := waiting.pop()) is not None and node not in seen:
            seen.add(node)
            waiting += [earlier for earlier, _ in node.next_functions]
    return [node.variable for node in seen if hasattr(node, "variable")]


class Backward:
    def __init__(
        self,
        function: Callable[..., object],
        args: Sequence[Any],
        reset: Callable[..., object] | None,
    ) -> None:
        import torch

        self._torch = torch
        self._function, self._reset = function, reset
        # Whatever made the arguments is no part of the pass.
        self._inputs: list[Any] = []
        self._args = mapped(args, self._as_input)
        self._outputs: list[Any] = []
        self._seeds: list[Any] = []
        self._leaves: list[Any] = []

    def _as_input(self, value: Any) -> Any:
        if not is_tensor(value):
            return value
        self._inputs.append(value.detach().requires_grad_(value.requires_grad))
        return self._inputs[-1]

    def forward(self) -> None:
        """Builds a fresh graph, and drops the old gradients, which would otherwise be added to."""
        self._outputs = []
        if self._reset:
            self._reset(*self._args)
        result = self._function(*self._args)
        self._outputs = [output for output in _tensors_in(result) if output.requires_grad]
        if not self._outputs:
            raise ValueError("there is no backward pass: no result of the function requires grad")
        if not self._seeds:
            self._leaves = _leaves_of(self._outputs)
            self._seeds = [self._seed(output) for output in self._outputs]
        for leaf in self._leaves:
            leaf.grad = None

    def run(self) -> object:
        """Gives the outputs and the arguments' gradients, for a check."""
        self._torch.autograd.backward(self._outputs, self._seeds)
        return self._outputs, [tensor.grad for tensor in self._inputs]

    def once(self) -> object:
        self.forward()
        return self.run()

    def _seed(self, output: Any) -> Any:
        """Random, and the same for a function and its reference."""
        generator = self._torch.Generator(output.device).manual_seed(0)
        values = self._torch.randn(output.shape, generator=generator, device=output.device)
        return values.to(output.dtype)
