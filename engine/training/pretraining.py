"""Starting vectors for KBGAT and FSRL."""

import torch

from ..graph.graph import Numbers
from ..models.embeddings import Embeddings
from .descent import Stage
from .loop import Trainer
from .sampling import batches, rivals, step_budget

BATCH_SIZE = 4096
RIVALS = 512
EPOCHS = 150
LEARNING_RATE = 0.03


def pretrain(embeddings: Embeddings, facts: Numbers, steps: int, trainer: Trainer, ends_at: float) -> None:
    """Fit the vectors to directed facts."""
    device = trainer.device
    embeddings.to(device)
    table = torch.as_tensor(facts, device=device)
    batch = batches(len(facts), trainer.peers.share(BATCH_SIZE), device)
    stage = Stage(
        f"{type(embeddings).__name__} vectors",
        step_budget(steps, len(facts), BATCH_SIZE, EPOCHS),
        lambda _: embeddings(table[next(batch)], rivals(len(embeddings.entities), RIVALS, device)),
        ends_at,
        learning_rate=LEARNING_RATE,
        divided=True,
    )
    trainer.run(embeddings, stage)
