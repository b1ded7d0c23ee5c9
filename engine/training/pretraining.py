"""Starting vectors for KBGAT and FSRL."""

import torch
from torch import Tensor

from ..graph.graph import Numbers
from ..nn.embeddings import Embeddings
from .sampling import batches, negatives, step_budget
from .stage import Stage
from .trainer import Trainer

NEGATIVES = 512
EPOCHS = 150
LEARNING_RATE = 0.03


def pretrain(embeddings: Embeddings, facts: Numbers, trainer: Trainer, ends_at: float) -> None:
    """Fit the vectors to directed facts."""
    device, settings = trainer.device, trainer.settings
    embeddings.to(device)
    table = torch.as_tensor(facts, device=device)
    batch = batches(len(facts), trainer.processes.share(settings.pretraining_batch_size), device)

    def loss(_: int) -> Tensor:
        with trainer.quick_products():
            return embeddings(table[next(batch)], negatives(len(embeddings.entities), NEGATIVES, device))

    stage = Stage(
        f"{type(embeddings).__name__} vectors",
        step_budget(settings.pretraining_steps, len(facts), settings.pretraining_batch_size, EPOCHS),
        loss,
        ends_at,
        learning_rate=LEARNING_RATE,
        divided=True,
    )
    trainer.run(embeddings, stage)
