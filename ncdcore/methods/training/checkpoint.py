"""A run's state at the end of an epoch, in one safetensors file."""

from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from ncdcore.errors import CuratorError

FILE_NAME = "checkpoint.safetensors"


def save_checkpoint(
    folder: Path, model: nn.Module, optimiser: torch.optim.Optimizer, epochs: int
) -> None:
    """Replace the checkpoint in one step, so that a killed run leaves the earlier one whole."""
    tensors = {f"model.{name}": value for name, value in model.state_dict().items()}
    for name, parameter in model.named_parameters():
        for kind, value in optimiser.state.get(parameter, {}).items():
            tensors[f"optimiser.{name}/{kind}"] = value
    partial = folder / f"{FILE_NAME}.partial"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        on_host = {name: value.cpu().contiguous() for name, value in tensors.items()}
        save_file(on_host, partial, {"epochs": str(epochs)})
        partial.replace(folder / FILE_NAME)
    except (OSError, SafetensorError) as error:
        raise CuratorError(
            f"Cannot save the state of the training in {folder} ({error}). "
            "Free some disk space and start it again."
        ) from error


def load_checkpoint(folder: Path, model: nn.Module, optimiser: torch.optim.Optimizer) -> int:
    """Restore the state and count its epochs; 0, and no change, if no checkpoint fits."""
    try:
        with safe_open(folder / FILE_NAME, "pt") as file:
            epochs = int(file.metadata()["epochs"])
            tensors = {name: file.get_tensor(name) for name in file.offset_keys()}
    except (OSError, SafetensorError):
        return 0
    state = {name[6:]: value for name, value in tensors.items() if name.startswith("model.")}
    if _shapes(state) != _shapes(model.state_dict()):
        return 0
    model.load_state_dict(state)
    for key in filter(lambda key: key.startswith("optimiser."), tensors):
        name, _, kind = key.removeprefix("optimiser.").partition("/")
        parameter, value = model.get_parameter(name), tensors[key]
        # In the parameter's own layout, or the optimiser leaves its fast path.
        like = torch.empty_like(parameter) if value.ndim else parameter.new_empty(())
        optimiser.state[parameter][kind] = like.copy_(value)
    return epochs


def discard_checkpoint(folder: Path) -> None:
    (folder / FILE_NAME).unlink(missing_ok=True)


def _shapes(state: dict[str, Tensor]) -> dict[str, torch.Size]:
    return {name: value.shape for name, value in state.items()}
