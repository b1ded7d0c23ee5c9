"""Models: import a graph, train on it, and see how each model does beside its baseline."""

from linklens.app.ui.models import comparing, importing, library, training, updating
from linklens.app.ui.widgets import pickers, text, url
from linklens.engine.api.workspace import is_read_only

VIEWS = {"checkpoints": ("Checkpoints", library.tab), "compare": ("Compare", comparing.tab)}
if not is_read_only():
    VIEWS |= {
        "import": ("Import a graph", importing.tab),
        "train": ("Train", training.tab),
        "update": ("Update", updating.tab),
    }

MRR = "MRR is the mean of 1 / rank of the right answer, on facts held out of training. 1 is perfect."
IMPORT = "Upload your data, check what is read from it, and go on to train a model."

text.title("Models", IMPORT if url.get("view") == "import" and "import" in VIEWS else MRR)
view, place = pickers.tab({name: title for name, (title, _) in VIEWS.items()})
with place:
    VIEWS[view][1]()
