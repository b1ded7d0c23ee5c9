"""Models: import a graph, train on it, and see how each model does beside its baseline."""

from linklens.app.access import is_read_only
from linklens.app.components import pickers, text
from linklens.app.components.models import comparing, importing, library, training

VIEWS = {"checkpoints": ("Checkpoints", library.tab), "compare": ("Compare", comparing.tab)}
if not is_read_only():
    VIEWS |= {"import": ("Import a graph", importing.tab), "train": ("Train", training.tab)}

text.title(
    "Models", "MRR is the mean of 1 / rank of the right answer, on facts held out of training. 1 is perfect."
)
view, place = pickers.tab({name: title for name, (title, _) in VIEWS.items()})
with place:
    VIEWS[view][1]()
