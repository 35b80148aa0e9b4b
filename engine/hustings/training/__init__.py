"""Training a network by self-play. It needs PyTorch: `pip install 'hustings[train]'`."""

try:
    import torch
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"{error}; run pip install 'hustings[train]'", name=error.name) from None

from hustings.training.run import Plan, Run

__all__ = ["Plan", "Run", "use_one_thread"]


def use_one_thread() -> None:
    """Keep PyTorch to one thread in this process. The batches are too small to share, and play needs the other core."""
    torch.set_num_threads(1)
